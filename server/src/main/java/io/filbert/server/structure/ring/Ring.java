package io.filbert.server.structure.ring;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.Effect;
import io.filbert.object.Lifetimes;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.server.structure.shared.ItemNumbers;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One call's view of a ringbuffer. It lasts for one hold of the partition's lock.
 *
 * <p>The head is computed, never stored: items that have been overwritten or have expired count as gone before they are
 * removed. So a read writes nothing, and no call waits for ten million removals.
 */
final class Ring {
    final StoredRing stored;

    private final ObjectStore objects;
    private final ObjectShard shard;
    private final int partition;

    Ring(ObjectStore objects, StoredRing stored, int partition) {
        this.objects = objects;
        this.stored = stored;
        this.partition = partition;
        shard = objects.shardOf(partition);
    }

    /** The sequence after the tail. */
    long end() {
        return stored.end(partition);
    }

    /** The oldest sequence that can be read, or {@link #end} if there is none. */
    long head() {
        long first = atOrAfter(oldestThatFits());
        if (stored.ttlMillis == 0 || !isExpired(first)) {
            return first;
        }
        // Deadlines rise with the sequence, so it gallops ahead and then halves the range.
        long expired = first;
        long stride = 1;
        for (; isExpired(atOrAfter(expired + stride)); stride *= 2) {
            expired += stride;
        }
        for (stride /= 2; stride > 0; stride /= 2) {
            expired += isExpired(atOrAfter(expired + stride)) ? stride : 0;
        }
        return atOrAfter(expired + 1);
    }

    /** As in Hazelcast, only a time-to-live protects items from being overwritten. */
    long remainingCapacity() {
        return stored.ttlMillis == 0 ? stored.capacity : stored.capacity - (end() - head());
    }

    /** The first sequence from this one on that has an item, or {@link #end}. Only damage and merges leave gaps. */
    long atOrAfter(long sequence) {
        long found = stored.numbers(partition).after(sequence - 1);
        return found == ItemNumbers.NONE ? end() : found;
    }

    /** Null if the item is lost. May throw {@code OnDisk}. */
    @Nullable
    EntryRecord read(long sequence) {
        EntryRecord item = shard.shard().find(stored.keyspace(), keyOf(sequence, Key.Assumption.UNREADABLE));
        return item == null || item.isUnknown() ? null : item;
    }

    /**
     * Has those of the next items that are on disk read together, by throwing {@code OnDisk}. Returns how many can be looked
     * at now, which is fewer than {@code count} if those on disk reach {@code maxBytes}.
     */
    int fetch(long from, int count, long maxBytes) {
        if (objects.store().disk() == null) {
            return count;
        }
        Scanner scanner = shard.shard().scanner();
        long end = end();
        long bytes = 0;
        int fetched = 0;
        for (long each = atOrAfter(from); each < end && fetched < count && bytes < maxBytes; fetched++) {
            bytes += scanner.want(stored.keyspace(), keyOf(each, Key.Assumption.UNREADABLE));
            each = atOrAfter(each + 1);
        }
        scanner.requireWanted();
        return fetched;
    }

    /** Has to precede changes; see {@link ObjectShard#admit}. */
    Outcome admit(int bytes) {
        return shard.admit(stored, partition, bytes);
    }

    /** Returns false if there is no memory for the item. The oldest one then stays. */
    boolean append(Value value, @Nullable UUID client) {
        EntryMeta meta = EntryMeta.NONE;
        if (stored.ttlMillis > 0) {
            meta = new EntryMeta();
            Lifetimes.start(meta, stored.ttlMillis, 0, objects.nowMillis());
        }
        if (!shard.put(stored, Effect.Kind.ADDED, keyOf(end(), Key.Assumption.UNREADABLE), value, meta, null, client)) {
            return false;
        }
        try {
            removeBefore(oldestThatFits(), 1);
        } catch (OnDisk | NoMemoryException leftToUpkeep) {
            // The item is in, so the call must not run again.
        }
        return true;
    }

    /** Removes at most so many of the items that count as gone, and returns their number. */
    int trim(int limit) {
        long head = head();
        if (atOrAfter(0) >= head || admit(0) != Outcome.APPLIED) {
            return 0;
        }
        try {
            return removeBefore(head, limit);
        } catch (NoMemoryException untilNextTime) {
            return 0;
        }
    }

    void callReaders() {
        stored.callReaders(partition);
    }

    private int removeBefore(long head, int limit) {
        int removed = 0;
        for (long first; removed < limit && (first = atOrAfter(0)) < head; removed++) {
            if (first == stored.numbers(partition).last()) {
                stored.noteEnd(partition, end());
            }
            EntryRecord item = findUnread(first);
            if (item == null) {
                stored.numbers(partition).remove(first);
            } else {
                shard.remove(stored, Effect.Kind.EXPIRED, keyOf(first, Key.Assumption.PRESENT), item, null);
            }
        }
        return removed;
    }

    private long oldestThatFits() {
        return Math.max(0, end() - stored.capacity);
    }

    /** A lost item goes by the next one. If it counted as expired, so would all the items before it. */
    private boolean isExpired(long sequence) {
        for (long each = sequence; each < end(); each = atOrAfter(each + 1)) {
            EntryRecord item = findUnread(each);
            if (item != null) {
                long deadline = item.words().deadline();
                return objects.nowMillis() > (deadline == SlotWords.NEVER ? stored.fallbackDeadline : deadline);
            }
        }
        return false;
    }

    /** Of an item on disk, only what its slot has. */
    private @Nullable EntryRecord findUnread(long sequence) {
        return shard.shard().find(stored.keyspace(), keyOf(sequence, Key.Assumption.PRESENT));
    }

    private Key keyOf(long sequence, Key.Assumption assumption) {
        Key key = stored.keysOf(shard.shard()).of(partition, sequence);
        key.assume(assumption);
        return key;
    }
}
