package io.filbert.object;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import io.filbert.failure.JavaHeap;
import io.filbert.store.Shard;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import io.filbert.store.term.TermTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One side of making a learner's partition, which may hold anything at all, equal to its owner's. The two sides take
 * bounded steps in turn and exchange {@link ComparisonNote notes}. Guarded by the partition's lock.
 *
 * <p>Contents are compared rather than changes tracked, so that a write pays nothing, and nothing about the learner's
 * past has to be trusted. The owner's notes travel in one ordered stream with its live effects. An entry that such an
 * effect has reached is therefore right from then on, and any other is the same whenever either side looks at it.
 *
 * <p>Both sides order the entries by <em>place</em>: the object's number in the owner's list, followed by the scan
 * cursor of the key's hash.
 */
public abstract sealed class ComparisonSide permits OwnerComparison, LearnerComparison {
    private static final int CURSOR_BITS = Long.bitCount(TermTable.cursorOf(-1));

    /** Finding an entry takes about as long as hashing this many bytes. */
    private static final int MIN_ENTRY_COST = 256;

    private static final int DIGESTED_HEADER_BYTES = 6 * Long.BYTES;
    private static final int SCRATCH_BYTES = 8 << 10;
    private static final long DEADLINE_COUNT_MASK = 3;

    final ObjectStore objects;
    final int partition;
    final int stepBytes;

    /** The owner's objects that had entries at the start. Null stands for one that the learner did not have. */
    final List<@Nullable StoredObject> listed = new ArrayList<>();

    /** Differs between comparisons, so that a collision does not come back. */
    long salt;

    /** The bytes walked since it was last reset. */
    long work;

    int unreadable;

    private final ByteBuffer scratch = littleEndian(new byte[SCRATCH_BYTES]);
    private final EntryMeta meta = new EntryMeta();

    /** A note for the other side, and effects that the learner has to apply after it. Either may be empty. */
    public static final class Step extends EffectWriter {
        public byte[] note = {};

        /** Whether the learner is level once it has applied this step. */
        public boolean last;

        /** The entries passed over because the disk has lost them. */
        public int unreadable;

        Step(int expectedBytes) {
            super(expectedBytes);
        }
    }

    interface Visitor {
        /** The entry and its meta are valid during the call. */
        void visit(StoredObject object, EntryRecord entry, EntryMeta meta, long place, long digest);
    }

    ComparisonSide(ObjectStore objects, int partition, int stepBytes) {
        this.objects = objects;
        this.partition = partition;
        this.stepBytes = stepBytes;
    }

    /**
     * Does the next step. If it throws {@link OnDisk}, it is to be called again with the same note.
     *
     * @param heard the other side's note. For the owner it is empty if its last step got no answer
     */
    public final Step step(ByteBuffer heard) {
        Step step = next(new ComparisonNote(heard));
        step.unreadable = unreadable;
        unreadable = 0;
        return step;
    }

    abstract Step next(ComparisonNote heard);

    /** How many deadlines an entry has: none, one, or also the end of a time-to-live beside a max-idle. */
    static int deadlinesOf(long digest) {
        return (int) (digest & DEADLINE_COUNT_MASK);
    }

    /** The place after the last entry. */
    final long end() {
        return (long) listed.size() << CURSOR_BITS;
    }

    /** A little more than the owner's sums cover, so that one step nearly always deals with them all. */
    final boolean hasWorkedEnough() {
        return work >= stepBytes + stepBytes / 4;
    }

    final long nameDigest(StoredObject object) {
        byte[] name = object.nameBytes;
        return Bytes.hash(seed() + object.siblings.typeCode, 0, littleEndian(name), 0, name.length);
    }

    /**
     * Visits some of the entries from one place up to another, and returns a later place from which to go on. It stops
     * at the end of an object, after about {@code maxEntries}, or when it has worked enough. If it throws {@link OnDisk},
     * it has visited none.
     */
    final long walk(long from, long to, int maxEntries, Visitor visitor) {
        int number = (int) (from >>> CURSOR_BITS);
        long first = (long) number << CURSOR_BITS;
        long next = Shard.END;
        StoredObject known = listed.get(number);
        // The object may have been destroyed and made again since it was listed.
        StoredObject object = known == null ? null : known.siblings.find(known.nameKey());
        if (object != null) {
            long hashSeed = objects.store().hashSeed();
            int[] count = {0};
            next = objects.store()
                    .shardOf(partition)
                    .scanner()
                    .scan(
                            object.keyspace(),
                            partition,
                            from - first,
                            entry -> {
                                long place = first + TermTable.cursorOf(entry.keyHash(hashSeed));
                                if (place >= to) {
                                    return false;
                                }
                                work += Math.max(MIN_ENTRY_COST, (long) entry.keyLength() + entry.valueLength());
                                visitor.visit(object, entry, meta, place, digestOf(number, entry));
                                return ++count[0] < maxEntries && !hasWorkedEnough();
                            },
                            fault -> unreadable++);
        }
        if (next == Shard.END) {
            work += MIN_ENTRY_COST;
        }
        return Math.min(to, first + (next == Shard.END ? 1L << CURSOR_BITS : next));
    }

    /** Covers all that is the same on every replica, which deadlines and the count of reads are not. */
    private long digestOf(int number, EntryRecord entry) {
        entry.readMeta(meta);
        int valueAt = DIGESTED_HEADER_BYTES + entry.keyLength();
        int length = valueAt + entry.valueLength();
        ByteBuffer bytes = length <= SCRATCH_BYTES ? scratch : littleEndian(JavaHeap.allocate(length));
        bytes.clear()
                .putInt(number)
                .putInt(entry.keyLength())
                .putLong(entry.version())
                .putLong(meta.ttlMillis)
                .putLong(meta.maxIdleMillis)
                .putLong(meta.createdMillis)
                .putLong(meta.updatedMillis);
        entry.copyKey(bytes, DIGESTED_HEADER_BYTES);
        entry.copyValue(bytes, valueAt);
        int deadlines = meta.deadline == SlotWords.NEVER ? 0 : meta.ttlDeadline == SlotWords.NEVER ? 1 : 2;
        return (Bytes.hash(seed(), 0, bytes, 0, length) & ~DEADLINE_COUNT_MASK) | deadlines;
    }

    /** Clients do not know the store's seed, so they cannot make two entries collide. */
    private long seed() {
        return objects.store().hashSeed() ^ salt;
    }
}
