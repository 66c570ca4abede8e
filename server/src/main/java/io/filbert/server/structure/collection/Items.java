package io.filbert.server.structure.collection;

import io.filbert.failure.JavaHeap;
import io.filbert.object.Effect;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call's cursor over a collection. It lasts for one hold of the partition's lock, and bounds the work of that step. The
 * <em>given</em> value is the frame that the request's reader has read last.
 */
public abstract class Items {
    public static final int STEP_ITEMS = 4096;
    static final int STEP_BYTES = 1 << 20;

    /** About what an item takes beside its own bytes, in an effect or in the store. */
    private static final int OVERHEAD_BYTES = 96;

    public final StoredObject object;
    public final Request request;
    protected final int partition;
    protected final ObjectShard shard;
    protected final ObjectStore objects;
    protected final Engine engine;

    private int itemsLeft = STEP_ITEMS;
    private long bytesLeft = STEP_BYTES;
    private boolean atEnd;
    private boolean hasChanged;
    private ByteBuffer copy = Bytes.NONE;

    protected Items(Engine engine, Request request) {
        this.engine = engine;
        objects = engine.objects();
        this.request = request;
        object = request.object(StoredObject.class);
        partition = request.partition;
        shard = objects.shardOf(partition);
    }

    public long size() {
        return object.keyspace().size(partition);
    }

    /** How many more items it may have. A merge or a lower bound can leave it overfull. */
    public final long room() {
        return Math.max(0, capacity() - size());
    }

    public abstract int capacity();

    /**
     * Adds the given value, after {@link #admit}.
     *
     * @return {@link Outcome#SKIPPED} if it takes no second of these
     */
    public abstract Outcome add();

    /** Goes to where an earlier step has ended, or to the start. It has the step's items read from the disk together. */
    public abstract void begin(@Nullable Object position);

    /** Where the next step goes on, once {@link #next} has returned false. */
    public abstract Object position();

    /** The length of the item that the cursor is at, or 0 if the disk has lost it. */
    public abstract int length();

    /** Removes that item, after {@link #admit}. */
    public abstract void remove();

    /** Copies that item, with a partition hash of 0. */
    protected abstract void copyTo(ByteBuffer target, int offset);

    /** Moves to the next item, or returns false at the collection's end. May throw {@link OnDisk}. */
    protected abstract boolean advance();

    /** Names what adding or looking up the given value would read from the disk. */
    protected void wantGiven() {}

    /** Follows the changes of a step. */
    protected void changed() {}

    /** Moves to the next item, or returns false at the end of the step. */
    public boolean next() {
        if (itemsLeft <= 0 || bytesLeft <= 0) {
            return false;
        }
        atEnd = !advance();
        if (!atEnd) {
            itemsLeft--;
            bytesLeft -= costOf(storedLength());
        }
        return !atEnd;
    }

    /** Whether {@link #next} has passed the last item. */
    public boolean isAtEnd() {
        return atEnd;
    }

    /** Ends the step after at most so many more items. */
    public final void limitTo(long count) {
        itemsLeft = (int) Math.min(itemsLeft, count);
    }

    /** Has to precede changes; see {@link ObjectShard#admit}. */
    public final Outcome admit(int bytes) {
        return shard.admit(object, partition, bytes);
    }

    /** Adds the item to a reply. Returns false if there is no buffer for it now. */
    public boolean write(Outbox out) {
        int length = length();
        if (length == 0) {
            throw lost("The call that takes it will remove it");
        }
        if (!out.reserve(length)) {
            return false;
        }
        int at = out.frameOf(length);
        copyTo(out.buffer(), at);
        return true;
    }

    /** Items are equal if their serialized forms are. One that the disk has lost equals none. */
    public final boolean isGiven() {
        MessageReader given = request.message;
        int length = length();
        return length == given.frameLength() && GivenSet.equal(copy(), 0, given.buffer(), given.frameOffset(), length);
    }

    /** Ends a call that has made a single change. */
    public final Outcome served() {
        changed();
        return Outcome.APPLIED;
    }

    /**
     * Makes a step's changes as one {@link EffectGroup}. If it has to wait after some, it ends as unfinished, and its next
     * step meets the obstacle again.
     */
    public final Outcome inOneGroup(Walk walk, Supplier<Outcome> changes) {
        shard.beginGroup();
        try {
            Outcome outcome = changes.get();
            return hasChanged && !outcome.isDone() ? Outcome.UNFINISHED : outcome;
        } catch (OnDisk onDisk) {
            if (!hasChanged) {
                throw onDisk;
            }
            return Outcome.UNFINISHED;
        } finally {
            shard.endGroup();
            if (hasChanged) {
                walk.hasChanged = true;
                changed();
            }
        }
    }

    public final RequestException lost(String consequence) {
        return new RequestException(
                ErrorCode.GENERAL,
                "An item of the " + object.objectName() + " cannot be read from the disk tier, and no backup has it. "
                        + consequence);
    }

    /** What the item that the cursor is at counts for in a step. */
    protected int storedLength() {
        return length();
    }

    protected final Outcome put(Key key, Value value, @Nullable EntryRecord old) {
        if (!shard.put(object, Effect.Kind.UPDATED, key, value, EntryMeta.NONE, old, request.client)) {
            return Outcome.NEEDS_ROOM;
        }
        hasChanged = true;
        return Outcome.APPLIED;
    }

    protected final void remove(Effect.Kind kind, Key key, EntryRecord old) {
        shard.remove(object, kind, key, old, request.client);
        hasChanged = true;
    }

    protected final @Nullable EntryRecord find(Key key) {
        return shard.shard().find(object.keyspace(), key);
    }

    protected final boolean hasDisk() {
        return objects.store().disk() != null;
    }

    protected final Scanner scanner() {
        return shard.shard().scanner();
    }

    /**
     * Has a step's items read from the disk together, by throwing {@link OnDisk}, and ends the step with them.
     *
     * @param wantNext names one item after another to the {@link #scanner}, and returns what that does, or -1 at the end
     */
    protected final void fetch(IntSupplier wantNext) {
        if (!hasDisk()) {
            return;
        }
        int count = 0;
        int onDisk = 0;
        for (long bytes = 0; count < itemsLeft && bytes < bytesLeft && (onDisk = wantNext.getAsInt()) >= 0; count++) {
            bytes += onDisk;
        }
        scanner().requireWanted();
        if (onDisk >= 0) {
            limitTo(count);
        }
    }

    /** What an item of this length counts for in a step. */
    protected final int costOf(int length) {
        return length + OVERHEAD_BYTES + object.nameBytes.length;
    }

    /** Whether a step that has looked at so much has done enough. */
    protected static boolean isEnough(int items, long bytes) {
        return items >= STEP_ITEMS || bytes >= STEP_BYTES;
    }

    /** A copy of the item, from offset 0. It is valid until the next. */
    final ByteBuffer copy() {
        if (copy.capacity() < length()) {
            copy = HeapMessageWriter.littleEndian(JavaHeap.allocate(length()));
        }
        copyTo(copy, 0);
        return copy;
    }

    /** Removes all items at once, without events. */
    public final Outcome clear() {
        return size() == 0 ? Outcome.APPLIED : shard.clear(object, partition, Effect.Kind.CLEARED, request.client);
    }
}
