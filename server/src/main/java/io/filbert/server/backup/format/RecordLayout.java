package io.filbert.server.backup.format;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;

/**
 * The records of a backup, little-endian. Keys and values are in their serialized form.
 *
 * <pre>
 * | kind: 1 | key bytes: 4 | value bytes: 4 | extra | key | value |
 *
 * kind       extra                     key    value
 * RESTART    partition: 4
 * OBJECT     partition: 4              type   name
 * PUT                                  key    value
 * TIMED_PUT  meta: 64                  key    value
 * REMOVE                               key
 * STATE      made at: 8 | kind: 4      [key]  the structure's own
 * CLEAR
 * LISTED
 * SETTINGS                                    an ObjectSettings, as the catalog encodes it
 * SCHEMA                                      the request that sends a Compact schema
 *
 * meta: | ttl | max-idle | end of the ttl | deadline | created | updated | last access | hits |
 * </pre>
 *
 * The kinds from {@code PUT} to {@code SETTINGS} are about what the last {@code OBJECT} has named. The partition is -1 for
 * the last two of them. A {@code RESTART} voids all earlier records of its partition, and a {@code CLEAR} those of its
 * object there. The others, made in order, give the state at the cut.
 */
public final class RecordLayout {
    public static final int RESTART = 1;
    public static final int OBJECT = 2;
    public static final int PUT = 3;
    public static final int TIMED_PUT = 4;
    public static final int REMOVE = 5;
    public static final int STATE = 6;
    public static final int CLEAR = 7;
    public static final int LISTED = 8;
    public static final int SETTINGS = 9;
    public static final int SCHEMA = 10;

    public static final int NO_PARTITION = -1;

    static final int KEY_BYTES_OFFSET = 1;
    static final int VALUE_BYTES_OFFSET = 5;
    static final int HEADER_BYTES = 9;

    private RecordLayout() {}

    static int extraBytes(int kind) {
        return switch (kind) {
            case RESTART, OBJECT -> Integer.BYTES;
            case TIMED_PUT -> 8 * Long.BYTES;
            case STATE -> Long.BYTES + Integer.BYTES;
            case PUT, REMOVE, CLEAR, LISTED, SETTINGS, SCHEMA -> 0;
            default -> throw new IllegalArgumentException("a record of the unknown kind " + kind);
        };
    }

    static void writeMeta(ByteBuffer target, int at, EntryMeta meta, long deadline) {
        target.putLong(at, meta.ttlMillis)
                .putLong(at + 8, meta.maxIdleMillis)
                .putLong(at + 16, meta.ttlDeadline)
                .putLong(at + 24, deadline)
                .putLong(at + 32, meta.createdMillis)
                .putLong(at + 40, meta.updatedMillis)
                .putLong(at + 48, meta.lastAccessMillis)
                .putLong(at + 56, meta.hits);
    }

    /** Adds {@code shiftMillis} to the deadlines. */
    static void readMeta(ByteBuffer source, int at, long shiftMillis, EntryMeta meta) {
        meta.ttlMillis = time(source, at);
        meta.maxIdleMillis = time(source, at + 8);
        meta.ttlDeadline = shift(time(source, at + 16), shiftMillis);
        meta.deadline = shift(time(source, at + 24), shiftMillis);
        meta.createdMillis = time(source, at + 32);
        meta.updatedMillis = time(source, at + 40);
        meta.lastAccessMillis = time(source, at + 48);
        meta.hits = (int) Math.min(time(source, at + 56), SlotWords.MAX_COUNT);
        if (meta.maxIdleMillis != 0 && meta.deadline == SlotWords.NEVER) {
            throw new IllegalArgumentException("an entry with a max-idle and no deadline");
        }
    }

    static long time(ByteBuffer source, int at) {
        long millis = source.getLong(at);
        if (millis < 0 || millis > SlotWords.MAX_TIME) {
            throw new IllegalArgumentException("a time out of range");
        }
        return millis;
    }

    static long shift(long time, long millis) {
        return time == SlotWords.NEVER ? time : Math.max(1, Math.min(time + millis, SlotWords.MAX_TIME));
    }
}
