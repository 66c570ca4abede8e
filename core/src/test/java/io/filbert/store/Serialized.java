package io.filbert.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;

/** Keys and values as clients serialize them. */
public final class Serialized {
    private static final int[] TYPES = {
        TypeId.STRING,
        TypeId.BYTE_ARRAY,
        TypeId.JSON,
        TypeId.LONG,
        TypeId.INT,
        TypeId.COMPACT,
        TypeId.JAVA_SERIALIZABLE,
        0,
        77
    };

    private Serialized() {}

    public static byte[] string(String text) {
        return counted(TypeId.STRING, text.getBytes(UTF_8));
    }

    public static byte[] number(long number) {
        return of(TypeId.LONG, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    }

    /** A byte array whose content depends on the salt. */
    public static byte[] bytes(int length, long salt) {
        byte[] content = new byte[length];
        for (int i = 0; i < length; i += 61) {
            content[i] = (byte) (((salt + i) * 0x9e3779b97f4a7c15L) >>> 56);
        }
        return counted(TypeId.BYTE_ARRAY, content);
    }

    /** Any type, with or without an inner length, which may be wrong. Short ones often share their bytes. */
    static byte[] any(Random random, int length) {
        byte[] content = new byte[length];
        if (length > 16 || random.nextInt(8) != 0) {
            random.nextBytes(content);
        }
        int type = TYPES[random.nextInt(TYPES.length)];
        if (random.nextInt(3) == 0) {
            return of(type, content);
        }
        byte[] data = counted(type, content);
        if (random.nextInt(8) == 0) {
            ByteBuffer.wrap(data).putInt(Data.HEADER_BYTES, length + (random.nextBoolean() ? 1 : -1));
        }
        return data;
    }

    public static byte[] withPartitionHash(byte[] data, int hash) {
        byte[] copy = data.clone();
        ByteBuffer.wrap(copy).putInt(0, hash);
        return copy;
    }

    public static byte[] keyOf(EntryRecord entry) {
        byte[] key = new byte[entry.keyLength()];
        entry.copyKey(littleEndian(key), 0);
        return key;
    }

    public static byte[] valueOf(EntryRecord entry) {
        byte[] value = new byte[entry.valueLength()];
        entry.copyValue(littleEndian(value), 0);
        return value;
    }

    public static Value asValue(byte[] value) {
        return new Value().wrap(littleEndian(value), 0, value.length);
    }

    public static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] of(int type, byte[] payload) {
        return ByteBuffer.allocate(Data.HEADER_BYTES + payload.length)
                .putInt(0)
                .putInt(type)
                .put(payload)
                .array();
    }

    private static byte[] counted(int type, byte[] content) {
        return ByteBuffer.allocate(Data.HEADER_BYTES + Integer.BYTES + content.length)
                .putInt(0)
                .putInt(type)
                .putInt(content.length)
                .put(content)
                .array();
    }
}
