package io.filbert.object;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;

/**
 * An effect as it travels between members, little-endian. Effects delimit themselves, so a copy is a run of them.
 *
 * <pre>
 * | kind: 1 | type code: 1 | name bytes: 2 | key bytes: 4 | value bytes: 4 | version: 8 | [meta: 64] | name | key | value |
 *
 * meta: | ttl | max-idle | ttl remaining | time remaining | created | updated | last access | hits |
 * </pre>
 *
 * Key and value are in their serialized form, and empty where the kind has none. The top bit of the kind says whether
 * there is a meta part. Deadlines travel as the time that remains, so members' clocks need not agree. The
 * type code names the structure. Kinds from {@link #FIRST_STATE_KIND} on are its own, and so is their value.
 * {@link EffectWriter} writes it, and {@link EffectReader} reads it.
 */
public final class EffectFormat {
    public static final byte PUT = 1;
    public static final byte REMOVE = 2;
    public static final byte CLEAR = 3;
    public static final byte DESTROY = 4;
    public static final byte TOUCH = 5;
    public static final int FIRST_STATE_KIND = 16;
    static final int HAS_META = 0x80;

    static final int TYPE_OFFSET = 1;
    static final int NAME_BYTES_OFFSET = 2;
    static final int KEY_BYTES_OFFSET = 4;
    static final int VALUE_BYTES_OFFSET = 8;
    static final int VERSION_OFFSET = 12;
    static final int HEADER_BYTES = 20;
    static final int META_BYTES = 8 * Long.BYTES;

    private static final long NO_DEADLINE = Long.MIN_VALUE;

    private EffectFormat() {}

    /** One effect in an array of its own. */
    public static byte[] encode(StoredObject object, Effect effect) {
        EffectWriter writer = new EffectWriter(0);
        writer.add(object, effect);
        return writer.effects;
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

    static void writeMeta(ByteBuffer target, int offset, long nowMillis, EntryMeta meta) {
        target.putLong(offset, meta.ttlMillis);
        target.putLong(offset + 8, meta.maxIdleMillis);
        target.putLong(offset + 16, toRemaining(meta.ttlDeadline, nowMillis));
        target.putLong(offset + 24, toRemaining(Lifetimes.deadlineForBackups(meta), nowMillis));
        target.putLong(offset + 32, meta.createdMillis);
        target.putLong(offset + 40, meta.updatedMillis);
        target.putLong(offset + 48, meta.lastAccessMillis);
        target.putLong(offset + 56, meta.hits);
    }

    /** Whether an effect has a meta part for it. */
    public static boolean travels(EntryMeta meta) {
        return meta.deadline != SlotWords.NEVER || meta.hasStatistics();
    }

    private static long toRemaining(long deadline, long nowMillis) {
        return deadline == SlotWords.NEVER ? NO_DEADLINE : deadline - nowMillis;
    }

    /** The extra millisecond covers the part of one that the sender's clock has not shown yet. */
    public static long toDeadline(long remaining, long nowMillis) {
        return remaining == NO_DEADLINE
                ? SlotWords.NEVER
                : Math.max(1, Math.min(nowMillis + remaining + 1, SlotWords.MAX_TIME));
    }
}
