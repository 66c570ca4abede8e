package io.filbert.server.structure.set;

import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.Items;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.store.Shard;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A set's items, in the order of their hashes. A step copies its items first, so that it can remove them as it goes. */
final class SetItems extends Items {
    private final OwnKeys keys;
    private Iterator<byte[]> step = Collections.emptyIterator();
    private long cursor;
    private byte[] item = {};

    SetItems(Engine engine, Function<Shard, OwnKeys> keys, Request request) {
        super(engine, request);
        this.keys = keys.apply(shard.shard());
    }

    @Override
    public int capacity() {
        return ((StoredSet) object).capacity;
    }

    boolean hasGiven() {
        return find(givenKey()) != null;
    }

    @Override
    public Outcome add() {
        Key key = givenKey();
        EntryRecord old = find(key);
        return old == null || old.isUnknown() ? put(key, keys.noValue, old) : Outcome.SKIPPED;
    }

    /** Follows {@link #admit}. */
    Outcome removeGiven() {
        return remove(givenKey());
    }

    @Override
    public void begin(@Nullable Object position) {
        List<byte[]> items = new ArrayList<>();
        long[] bytes = {0};
        long from = position instanceof Long known ? known : Shard.START;
        cursor = shard.shard().scan(object.keyspace(), partition, from, entry -> {
            items.add(Entries.keyOf(entry));
            bytes[0] += costOf(entry.keyLength());
            return !isEnough(items.size(), bytes[0]);
        });
        step = items.iterator();
    }

    /** The scan has bounded the step. */
    @Override
    public boolean next() {
        return advance();
    }

    @Override
    public boolean isAtEnd() {
        return cursor == Shard.END;
    }

    @Override
    public Object position() {
        return cursor;
    }

    @Override
    public int length() {
        return item.length;
    }

    @Override
    public void remove() {
        remove(keys.end(keys.begin(item.length).put(0, item), item.length, partition));
    }

    @Override
    protected void copyTo(ByteBuffer target, int offset) {
        target.put(offset, item).putInt(offset, 0);
    }

    @Override
    protected boolean advance() {
        boolean hasNext = step.hasNext();
        item = hasNext ? step.next() : item;
        return hasNext;
    }

    @Override
    protected void wantGiven() {
        scanner().want(object.keyspace(), givenKey());
    }

    private Outcome remove(Key key) {
        EntryRecord old = find(key);
        if (old == null) {
            return Outcome.SKIPPED;
        }
        remove(Effect.Kind.REMOVED, key, old);
        return Outcome.APPLIED;
    }

    private Key givenKey() {
        MessageReader in = request.message;
        int length = in.frameLength();
        return keys.end(keys.begin(length).put(0, in.buffer(), in.frameOffset(), length), length, partition);
    }
}
