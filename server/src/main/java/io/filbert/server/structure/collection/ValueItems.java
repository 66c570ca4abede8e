package io.filbert.server.structure.collection;

import static java.util.Objects.requireNonNull;

import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Items that are the values of their entries, whose keys give their order. */
public abstract class ValueItems extends Items {
    private @Nullable EntryRecord entry;

    protected ValueItems(Engine engine, Request request) {
        super(engine, request);
    }

    /** The key of the item that the cursor is at. */
    protected abstract Key key();

    @Override
    public final int length() {
        return entry().isUnknown() ? 0 : entry().valueLength();
    }

    @Override
    public void remove() {
        remove(Effect.Kind.REMOVED, key(), entry());
    }

    /** Replaces the item by the given value, after {@link #admit}. */
    public final Outcome replace() {
        return put(key(), given(), entry());
    }

    @Override
    protected final void copyTo(ByteBuffer target, int offset) {
        entry().copyValue(target, offset);
    }

    /** Finds the entry of {@link #key}. A repair can have discarded it, and left its place in the order. */
    protected final boolean load() {
        entry = find(key());
        return entry != null;
    }

    protected final Value given() {
        MessageReader in = request.message;
        return request.value.wrap(in.buffer(), in.frameOffset(), in.frameLength());
    }

    private EntryRecord entry() {
        return requireNonNull(entry);
    }
}
