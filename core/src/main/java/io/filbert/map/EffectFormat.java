package io.filbert.map;

import io.filbert.store.EntryRecord;
import io.filbert.store.Key;
import io.filbert.store.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * An effect as it travels between members, little-endian. Effects delimit themselves, so a copy is a run of them.
 *
 * <pre>
 * | kind: 1 | name bytes: 2 | key bytes: 4 | value bytes: 4 | version: 8 | map name | key | value |
 * </pre>
 *
 * Key and value are in their serialized form, and empty where the kind has none.
 */
public final class EffectFormat {
    static final byte PUT = 1;
    static final byte REMOVE = 2;
    static final byte CLEAR = 3;
    static final byte DESTROY = 4;

    static final int NAME_BYTES_OFFSET = 1;
    static final int KEY_BYTES_OFFSET = 3;
    static final int VALUE_BYTES_OFFSET = 7;
    static final int VERSION_OFFSET = 11;
    static final int HEADER_BYTES = 19;

    private EffectFormat() {}

    public static byte[] changed(GridMap map, Key key, @Nullable Value value, long version) {
        int valueBytes = value == null ? 0 : value.length();
        byte[] effect = new byte[HEADER_BYTES + map.nameBytes.length + key.length() + valueBytes];
        ByteBuffer target = littleEndian(effect);
        int at = writeHeader(target, 0, value == null ? REMOVE : PUT, map, key.length(), valueBytes, version);
        key.copyTo(target, at);
        if (value != null) {
            value.copyTo(target, at + key.length());
        }
        return effect;
    }

    public static byte[] cleared(GridMap map, boolean destroyed) {
        byte[] effect = new byte[HEADER_BYTES + map.nameBytes.length];
        writeHeader(littleEndian(effect), 0, destroyed ? DESTROY : CLEAR, map, 0, 0, 0);
        return effect;
    }

    static int bytesOf(GridMap map, EntryRecord entry) {
        return HEADER_BYTES + map.nameBytes.length + entry.keyLength() + entry.valueLength();
    }

    /** Writes the effect that would store this entry. */
    static void write(GridMap map, EntryRecord entry, ByteBuffer target, int offset) {
        int at = writeHeader(target, offset, PUT, map, entry.keyLength(), entry.valueLength(), entry.version());
        entry.copyKey(target, at);
        entry.copyValue(target, at + entry.keyLength());
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static int writeHeader(
            ByteBuffer target, int offset, byte kind, GridMap map, int keyBytes, int valueBytes, long version) {
        target.put(offset, kind);
        target.putShort(offset + NAME_BYTES_OFFSET, (short) map.nameBytes.length);
        target.putInt(offset + KEY_BYTES_OFFSET, keyBytes);
        target.putInt(offset + VALUE_BYTES_OFFSET, valueBytes);
        target.putLong(offset + VERSION_OFFSET, version);
        target.put(offset + HEADER_BYTES, map.nameBytes);
        return offset + HEADER_BYTES + map.nameBytes.length;
    }
}
