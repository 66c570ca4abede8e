package io.filbert.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.Lifetimes;
import io.filbert.object.NameKey;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor over the sections and records of a frame in the {@link RecordFormat}, read in place. What breaks the
 * format is answered with an {@link IllegalArgumentException}.
 */
final class RecordReader {
    /** An object as the log names it. */
    record Name(byte typeCode, NameKey key) {}

    // Of the section.
    int flags;
    long sectionMillis;

    // Of the record.
    int kind;
    int partition;
    boolean inStep;

    private final int partitionCount;
    private final List<Name> names = new ArrayList<>();
    private final NameKey scratch = new NameKey();
    private ByteBuffer frame = ByteBuffer.allocate(0);

    /** The bytes of all earlier frames. */
    private long frameStart;

    private int sectionEnd;
    private int recordEnd;
    private int at;
    private boolean hasTimes;

    RecordReader(int partitionCount) {
        this.partitionCount = partitionCount;
    }

    /** Takes the next frame of the log. */
    void wrap(ByteBuffer payload) {
        frameStart += frame.limit();
        frame = payload.slice().order(ByteOrder.LITTLE_ENDIAN);
        sectionEnd = 0;
        recordEnd = 0;
    }

    /** Above 0, and rising from record to record. Readers that are given the same frames agree on it. */
    long place() {
        return frameStart + recordEnd;
    }

    /** No record so far has a higher place, and every later one has. */
    long endOfFrame() {
        return frameStart + frame.limit();
    }

    boolean nextSection() {
        int start = sectionEnd;
        if (start == frame.limit()) {
            return false;
        }
        require(frame.limit() - start >= RecordFormat.SECTION_HEADER_BYTES, "a section is cut short");
        int bytes = frame.getInt(start);
        recordEnd = start + RecordFormat.SECTION_HEADER_BYTES;
        require(bytes >= 0 && bytes <= frame.limit() - recordEnd, "a section has a wrong length");
        flags = frame.get(start + RecordFormat.SECTION_FLAGS_OFFSET);
        sectionMillis = frame.getLong(start + RecordFormat.SECTION_TIME_OFFSET);
        sectionEnd = recordEnd + bytes;
        names.clear();
        return true;
    }

    /** Moves to the section's next record that is no name, or returns false. */
    boolean nextRecord() {
        while (recordEnd < sectionEnd) {
            at = recordEnd;
            recordEnd = sectionEnd;
            int first = nextByte();
            partition = count(partitionCount - 1);
            int bodyBytes = count(Integer.MAX_VALUE);
            require(bodyBytes <= sectionEnd - at, "a record has a wrong length");
            recordEnd = at + bodyBytes;
            kind = first & RecordFormat.KIND_MASK;
            inStep = (first & RecordFormat.IN_STEP) != 0;
            hasTimes = (first & RecordFormat.HAS_TIMES) != 0;
            require(kind >= RecordFormat.NAME && kind <= RecordFormat.COPY_END, "a record is of no known kind");
            if (kind != RecordFormat.NAME) {
                return true;
            }
            byte typeCode = (byte) nextByte();
            require(recordEnd - at <= NameKey.MAX_BYTES, "a name is too long");
            names.add(new Name(typeCode, scratch.set(frame, at, recordEnd - at).freeze()));
        }
        return false;
    }

    /** Reads an effect's first field. Within a section, it gives the same instance for the same object. */
    Name readName() {
        return names.get(count(names.size() - 1));
    }

    /**
     * Reads the rest of an effect.
     *
     * @param timeOfDayMillis the present, as the log counts
     * @param nowMillis the present, as deadlines count
     */
    void readEffect(EffectReader effect, long timeOfDayMillis, long nowMillis) {
        effect.version = unsigned();
        require(effect.version >= 0, "a version is negative");
        effect.meta.clear();
        long ageMillis = hasTimes ? readTimes(effect.meta, timeOfDayMillis, nowMillis) : 0;
        int keyBytes = count(Integer.MAX_VALUE);
        require(keyBytes <= recordEnd - at, "a key has a wrong length");
        effect.show(effectKind(effect.version), frame, at, keyBytes, recordEnd - at - keyBytes, ageMillis);
    }

    ReplicaMark readMark() {
        int epoch = (int) unsigned();
        int index = (int) signed();
        return new ReplicaMark(epoch, signed(), index);
    }

    /** Follows {@link #readMark}. */
    @Nullable
    String readDamage() {
        return at == recordEnd
                ? null
                : UTF_8.decode(frame.slice(at, recordEnd - at)).toString();
    }

    long readPosition() {
        return signed();
    }

    private int effectKind(long version) {
        return switch (kind) {
            case RecordFormat.PUT -> EffectFormat.PUT;
            case RecordFormat.REMOVE -> EffectFormat.REMOVE;
            case RecordFormat.TOUCH -> EffectFormat.TOUCH;
            case RecordFormat.STATE -> {
                require(
                        version >= EffectFormat.FIRST_STATE_KIND && version <= Byte.MAX_VALUE,
                        "a state is of no known kind");
                yield (int) version;
            }
            default -> EffectFormat.CLEAR;
        };
    }

    /** Returns the record's age. One from the future was written by a clock that has been set back since. */
    private long readTimes(EntryMeta meta, long timeOfDayMillis, long nowMillis) {
        int present = nextByte();
        long ageMillis = Math.max(0, timeOfDayMillis - (sectionMillis + signed()));
        long madeAtMillis = nowMillis - ageMillis;
        meta.ttlMillis = time(present & RecordFormat.TTL, 0);
        meta.maxIdleMillis = time(present & RecordFormat.MAX_IDLE, 0);
        meta.ttlDeadline = deadline(present & RecordFormat.TTL_REMAINING, madeAtMillis);
        meta.deadline = deadline(present & RecordFormat.REMAINING, madeAtMillis);
        meta.createdMillis = time(present & RecordFormat.CREATED, sectionMillis);
        meta.updatedMillis = time(present & RecordFormat.UPDATED, sectionMillis);
        meta.lastAccessMillis = time(present & RecordFormat.LAST_ACCESS, sectionMillis);
        meta.hits = (int) Math.min(time(present & RecordFormat.HITS, 0), SlotWords.MAX_COUNT);
        Lifetimes.inherit(meta);
        return ageMillis;
    }

    private long deadline(int present, long madeAtMillis) {
        return present == 0 ? SlotWords.NEVER : EffectFormat.toDeadline(signed(), madeAtMillis);
    }

    private long time(int present, long origin) {
        long time = present == 0 ? 0 : origin + signed();
        require(time >= 0 && time <= SlotWords.MAX_TIME, "a time is out of range");
        return time;
    }

    private int count(int max) {
        long value = unsigned();
        require(value >= 0 && value <= max, "a number is out of range");
        return (int) value;
    }

    private long signed() {
        long value = unsigned();
        return value >>> 1 ^ -(value & 1);
    }

    private long unsigned() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            require(shift < Long.SIZE, "a number is too long");
            int next = nextByte();
            value |= (next & 0x7fL) << shift;
            if (next < 0x80) {
                return value;
            }
        }
    }

    private int nextByte() {
        require(at < recordEnd, "a record is cut short");
        return frame.get(at++) & 0xff;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
