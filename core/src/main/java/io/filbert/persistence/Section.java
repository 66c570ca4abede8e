package io.filbert.persistence;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.failure.JavaHeap;
import io.filbert.object.EffectFormat;
import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.store.record.EntryMeta;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Records on their way to the log, in the {@link RecordFormat}. They go into a native buffer, and what that cannot take
 * into arrays. Guarded by its shard's lock while it is open, and then the writer's alone.
 */
final class Section {
    private static final int MAX_VARINT_BYTES = 10;
    private static final int MAX_HEAD_BYTES = 16 * MAX_VARINT_BYTES;
    private static final int MIN_ARRAY_BYTES = 16 << 10;
    private static final byte[] NO_BYTES = {};

    /** The partitions whose tickets it stands for. */
    final int[] partitions;

    int partitionCount;
    long number;
    boolean needsSync;

    /** The part of its records that compaction has added. */
    int copiedBytes;

    /** Where the last record's key goes. Its value follows. */
    int keyAt;

    /** The buffer that has the last record. */
    ByteBuffer tail;

    private final ByteBuffer first;
    private final List<ByteBuffer> arrays = new ArrayList<>();
    private final AtomicLong allArrayBytes;
    private final LongSupplier timeOfDay;
    private final IdentityHashMap<StoredObject, Integer> names = new IdentityHashMap<>();
    private @Nullable StoredObject lastObject;
    private int lastObjectNumber;

    /** The fields that come before a record's key. */
    private final byte[] head = new byte[MAX_HEAD_BYTES];

    private int headBytes;
    private int recordAt;
    private int recordBytes;
    private int flags;
    private long startMillis;

    /** {@code allArrayBytes} counts the arrays of all sections. */
    Section(int bufferBytes, int maxPartitions, AtomicLong allArrayBytes, LongSupplier timeOfDay) {
        first = ByteBuffer.allocateDirect(bufferBytes).order(ByteOrder.LITTLE_ENDIAN);
        tail = first.position(RecordFormat.SECTION_HEADER_BYTES);
        partitions = new int[maxPartitions];
        this.allArrayBytes = allArrayBytes;
        this.timeOfDay = timeOfDay;
    }

    /** A whole section without records. */
    static ByteBuffer empty(int flags, long timeOfDayMillis) {
        return littleEndian(new byte[RecordFormat.SECTION_HEADER_BYTES])
                .put(RecordFormat.SECTION_FLAGS_OFFSET, (byte) flags)
                .putLong(RecordFormat.SECTION_TIME_OFFSET, timeOfDayMillis);
    }

    int recordBytes() {
        return recordBytes;
    }

    /**
     * Adds an effect but for its key and value, which the caller copies to {@link #keyAt}.
     *
     * @param kind with or without {@link RecordFormat#IN_STEP}
     * @param deadline in the place of the meta's own
     * @param objects has the clock by which the deadlines go
     * @throws NoMemoryException with nothing added
     */
    void addEffect(
            int kind,
            int partition,
            StoredObject object,
            long version,
            EntryMeta meta,
            long deadline,
            ObjectStore objects,
            int keyBytes,
            int valueBytes) {
        int objectNumber = numberOf(object);
        boolean hasTimes = (kind & RecordFormat.KIND_MASK) == RecordFormat.STATE || EffectFormat.travels(meta);
        headBytes = 0;
        unsigned(objectNumber);
        unsigned(version);
        if (hasTimes) {
            times(meta, deadline, objects.nowMillis());
        }
        unsigned(keyBytes);
        add(hasTimes ? kind | RecordFormat.HAS_TIMES : kind, partition, keyBytes + valueBytes);
        if (RecordFormat.leavesNoEntry(kind & RecordFormat.KIND_MASK)) {
            flags |= RecordFormat.HAS_BOUNDARIES;
        }
    }

    /** Says that the clear which was added last has left no entry. */
    void noteEmptied() {
        tail.put(recordAt, (byte) RecordFormat.EMPTY);
        flags |= RecordFormat.HAS_BOUNDARIES;
    }

    /** Takes the last record back. */
    void cancel() {
        recordBytes -= tail.position() - recordAt;
        tail.position(recordAt);
        if (recordAt == 0) {
            allArrayBytes.addAndGet(-arrays.remove(arrays.size() - 1).capacity());
            tail = arrays.isEmpty() ? first : arrays.get(arrays.size() - 1);
        }
    }

    /** Adds a {@link RecordFormat#MARK} or a {@link RecordFormat#COPY_BEGIN}. */
    void addMark(int kind, int partition, ReplicaMark mark, @Nullable String damage) {
        byte[] cause = damage == null ? NO_BYTES : damage.getBytes(UTF_8);
        headBytes = 0;
        unsigned(Integer.toUnsignedLong(mark.epoch()));
        signed(mark.index());
        signed(mark.position());
        add(kind, partition, cause.length);
        tail.put(keyAt, cause);
        flags |= kind == RecordFormat.COPY_BEGIN ? RecordFormat.HAS_BOUNDARIES : 0;
    }

    void addPosition(int partition, long position) {
        headBytes = 0;
        signed(position);
        add(RecordFormat.POSITION, partition, 0);
    }

    void addCopyEnd(int partition) {
        headBytes = 0;
        add(RecordFormat.COPY_END, partition, 0);
        flags |= RecordFormat.HAS_BOUNDARIES;
    }

    /** Adds its bytes to a frame's. They are valid until {@link #reset}. */
    void addTo(List<ByteBuffer> frame) {
        if (recordBytes > 0) {
            first.putInt(0, recordBytes)
                    .put(RecordFormat.SECTION_FLAGS_OFFSET, (byte) flags)
                    .putLong(RecordFormat.SECTION_TIME_OFFSET, startMillis);
            frame.add(first.slice(0, first.position()));
            arrays.forEach(array -> frame.add(array.slice(0, array.position())));
        }
    }

    void reset() {
        for (ByteBuffer array : arrays) {
            allArrayBytes.addAndGet(-array.capacity());
        }
        arrays.clear();
        tail = first.position(RecordFormat.SECTION_HEADER_BYTES);
        names.clear();
        lastObject = null;
        partitionCount = 0;
        needsSync = false;
        copiedBytes = 0;
        recordBytes = 0;
        flags = 0;
    }

    @SuppressWarnings("ReferenceEquality") // An object that is made anew is named anew.
    private int numberOf(StoredObject object) {
        if (object != lastObject) {
            Integer known = names.get(object);
            if (known == null) {
                head[0] = object.typeCode();
                headBytes = 1;
                add(RecordFormat.NAME, 0, object.nameBytes.length);
                tail.put(keyAt, object.nameBytes);
                flags |= RecordFormat.HAS_EFFECTS;
                known = names.size();
                names.put(object, known);
            }
            lastObject = object;
            lastObjectNumber = known;
        }
        return lastObjectNumber;
    }

    private void times(EntryMeta meta, long deadline, long nowMillis) {
        int presentAt = headBytes++;
        signed(timeOfDay.getAsLong() - startMillis);
        int present = optional(RecordFormat.TTL, meta.ttlMillis, 0);
        present |= optional(RecordFormat.MAX_IDLE, meta.maxIdleMillis, 0);
        present |= optional(RecordFormat.TTL_REMAINING, meta.ttlDeadline, nowMillis);
        present |= optional(RecordFormat.REMAINING, deadline, nowMillis);
        present |= optional(RecordFormat.CREATED, meta.createdMillis, startMillis);
        present |= optional(RecordFormat.UPDATED, meta.updatedMillis, startMillis);
        present |= optional(RecordFormat.LAST_ACCESS, meta.lastAccessMillis, startMillis);
        present |= optional(RecordFormat.HITS, meta.hits, 0);
        head[presentAt] = (byte) present;
    }

    private int optional(int bit, long value, long origin) {
        if (value == 0) {
            return 0;
        }
        signed(value - origin);
        return bit;
    }

    /** Adds a record whose body is the head and so many bytes more. */
    private void add(int kind, int partition, int restBytes) {
        int fieldBytes = headBytes;
        head[headBytes++] = (byte) kind;
        unsigned(partition);
        unsigned(fieldBytes + restBytes);
        int bytes = headBytes + restBytes;
        if (tail.remaining() < bytes) {
            tail = littleEndian(JavaHeap.allocate(Math.max(bytes, MIN_ARRAY_BYTES)));
            arrays.add(tail);
            allArrayBytes.addAndGet(tail.capacity());
        }
        if (recordBytes == 0) {
            startMillis = timeOfDay.getAsLong();
        }
        ByteBuffer target = tail;
        recordAt = target.position();
        int at = recordAt;
        for (int i = fieldBytes; i < headBytes; i++) {
            target.put(at++, head[i]);
        }
        for (int i = 0; i < fieldBytes; i++) {
            target.put(at++, head[i]);
        }
        keyAt = at;
        target.position(at + restBytes);
        recordBytes += bytes;
    }

    private void signed(long value) {
        unsigned(value << 1 ^ value >> (Long.SIZE - 1));
    }

    private void unsigned(long value) {
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            head[headBytes++] = (byte) (rest | 0x80);
        }
        head[headBytes++] = (byte) rest;
    }
}
