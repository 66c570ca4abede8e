package io.filbert.map;

import static java.util.Objects.requireNonNull;

import io.filbert.map.Releases.Release;
import io.filbert.store.EntryMeta;
import io.filbert.store.EntryRecord;
import io.filbert.store.SlotWords;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongSupplier;

/**
 * An effect as it travels between members, little-endian. Effects delimit themselves, so a copy is a run of them.
 *
 * <pre>
 * | kind: 1 | name bytes: 2 | key bytes: 4 | value bytes: 4 | version: 8 | [meta: 64] | map name | key | value |
 *
 * meta: | ttl | max-idle | ttl remaining | time remaining | created | updated | last access | hits |
 * </pre>
 *
 * Key and value are in their serialized form, and empty where the kind has none. The top bit of the kind says whether
 * there is a meta part. Deadlines travel as the time that remains, so members' clocks need not agree. The value
 * of a lock's effect is a {@link LockState}, and that of an index's an {@link IndexSpec}. A copy begins with its
 * partition's {@link Releases}, which name no map.
 */
public final class EffectFormat {
    static final byte PUT = 1;
    static final byte REMOVE = 2;
    static final byte CLEAR = 3;
    static final byte DESTROY = 4;
    static final byte TOUCH = 5;
    static final byte LOCK = 6;
    static final byte RELEASE = 7;
    static final byte INDEX = 8;
    static final int HAS_META = 0x80;

    static final int NAME_BYTES_OFFSET = 1;
    static final int KEY_BYTES_OFFSET = 3;
    static final int VALUE_BYTES_OFFSET = 7;
    static final int VERSION_OFFSET = 11;
    static final int HEADER_BYTES = 19;
    static final int META_BYTES = 8 * Long.BYTES;

    static final int RELEASE_BYTES = HEADER_BYTES + Release.BYTES;

    private static final long NO_DEADLINE = Long.MIN_VALUE;

    private EffectFormat() {}

    /** The clock is read only for an entry that has a deadline. */
    public static byte[] encode(GridMap map, Effect effect, LongSupplier clock) {
        byte kind = switch (effect.kind) {
            case ADDED, UPDATED, MERGED, RETIMED -> PUT;
            case REMOVED, EVICTED, EXPIRED -> REMOVE;
            case TOUCHED -> TOUCH;
            case LOCK_CHANGED -> LOCK;
            case CLEARED, EVICTED_ALL -> CLEAR;
            case DESTROYED -> DESTROY;
            case INDEXED -> INDEX;
        };
        if (kind == INDEX) {
            return encode(map, requireNonNull(effect.index));
        }
        EntryMeta meta = kind == PUT || kind == TOUCH ? effect.meta : EntryMeta.NONE;
        int keyBytes = effect.kind.hasKey() ? effect.key.length() : 0;
        int valueBytes = kind == PUT ? effect.value.length() : kind == LOCK ? LockState.BYTES : 0;
        byte[] bytes = new byte[headerBytes(map, meta) + keyBytes + valueBytes];
        ByteBuffer target = littleEndian(bytes);
        int at = writeHeader(target, 0, kind, map, keyBytes, valueBytes, kind == PUT ? effect.version : 0, meta, clock);
        if (keyBytes > 0) {
            effect.key.copyTo(target, at);
        }
        if (kind == LOCK) {
            requireNonNull(effect.lock).write(target, at + keyBytes, clock.getAsLong());
        } else if (valueBytes > 0) {
            effect.value.copyTo(target, at + keyBytes);
        }
        return bytes;
    }

    static byte[] encode(GridMap map, IndexSpec index) {
        byte[] value = index.toBytes();
        byte[] bytes = new byte[headerBytes(map, EntryMeta.NONE) + value.length];
        ByteBuffer target = littleEndian(bytes);
        int at = writeHeader(target, 0, INDEX, map, 0, value.length, 0, EntryMeta.NONE, () -> 0);
        target.put(at, value);
        return bytes;
    }

    static int bytesOf(GridMap map, EntryRecord entry, EntryMeta meta) {
        return headerBytes(map, meta) + entry.keyLength() + entry.valueLength();
    }

    /** Writes the effect that would store this entry. */
    static void write(
            GridMap map, EntryRecord entry, EntryMeta meta, LongSupplier clock, ByteBuffer target, int offset) {
        int at = writeHeader(
                target, offset, PUT, map, entry.keyLength(), entry.valueLength(), entry.version(), meta, clock);
        entry.copyKey(target, at);
        entry.copyValue(target, at + entry.keyLength());
    }

    static int bytesOf(KeyLock lock) {
        return headerBytes(lock.map, EntryMeta.NONE) + lock.key.length + LockState.BYTES;
    }

    /** Writes the effect that would take this lock. */
    static void write(KeyLock lock, LongSupplier clock, ByteBuffer target, int offset) {
        int at =
                writeHeader(target, offset, LOCK, lock.map, lock.key.length, LockState.BYTES, 0, EntryMeta.NONE, clock);
        target.put(at, lock.key);
        requireNonNull(lock.state).write(target, at + lock.key.length, clock.getAsLong());
    }

    /** The target's bytes are still zero. */
    static void write(Release release, ByteBuffer target, int offset) {
        target.put(offset, RELEASE).putInt(offset + VALUE_BYTES_OFFSET, Release.BYTES);
        release.write(target, offset + HEADER_BYTES);
    }

    static void readMeta(ByteBuffer source, int offset, long nowMillis, EntryMeta meta) {
        meta.ttlMillis = source.getLong(offset);
        meta.maxIdleMillis = source.getLong(offset + 8);
        meta.ttlDeadline = toDeadline(source.getLong(offset + 16), nowMillis);
        meta.deadline = toDeadline(source.getLong(offset + 24), nowMillis);
        meta.createdMillis = source.getLong(offset + 32);
        meta.updatedMillis = source.getLong(offset + 40);
        meta.lastAccessMillis = source.getLong(offset + 48);
        meta.hits = (int) source.getLong(offset + 56);
        Lifetimes.inherit(meta);
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void writeMeta(ByteBuffer target, int offset, long nowMillis, EntryMeta meta) {
        target.putLong(offset, meta.ttlMillis);
        target.putLong(offset + 8, meta.maxIdleMillis);
        target.putLong(offset + 16, toRemaining(meta.ttlDeadline, nowMillis));
        target.putLong(offset + 24, toRemaining(Lifetimes.deadlineForBackups(meta), nowMillis));
        target.putLong(offset + 32, meta.createdMillis);
        target.putLong(offset + 40, meta.updatedMillis);
        target.putLong(offset + 48, meta.lastAccessMillis);
        target.putLong(offset + 56, meta.hits);
    }

    private static int writeHeader(
            ByteBuffer target,
            int offset,
            byte kind,
            GridMap map,
            int keyBytes,
            int valueBytes,
            long version,
            EntryMeta meta,
            LongSupplier clock) {
        target.put(offset, (byte) (travels(meta) ? kind | HAS_META : kind));
        target.putShort(offset + NAME_BYTES_OFFSET, (short) map.nameBytes.length);
        target.putInt(offset + KEY_BYTES_OFFSET, keyBytes);
        target.putInt(offset + VALUE_BYTES_OFFSET, valueBytes);
        target.putLong(offset + VERSION_OFFSET, version);
        if (travels(meta)) {
            writeMeta(target, offset + HEADER_BYTES, clock.getAsLong(), meta);
        }
        int end = offset + headerBytes(map, meta);
        target.put(end - map.nameBytes.length, map.nameBytes);
        return end;
    }

    private static int headerBytes(GridMap map, EntryMeta meta) {
        return HEADER_BYTES + (travels(meta) ? META_BYTES : 0) + map.nameBytes.length;
    }

    private static boolean travels(EntryMeta meta) {
        return meta.deadline != SlotWords.NEVER || meta.hasStatistics();
    }

    private static long toRemaining(long deadline, long nowMillis) {
        return deadline == SlotWords.NEVER ? NO_DEADLINE : deadline - nowMillis;
    }

    /** The extra millisecond covers the part of one that the sender's clock has not shown yet. */
    private static long toDeadline(long remaining, long nowMillis) {
        return remaining == NO_DEADLINE
                ? SlotWords.NEVER
                : Math.max(1, Math.min(nowMillis + remaining + 1, SlotWords.MAX_TIME));
    }
}
