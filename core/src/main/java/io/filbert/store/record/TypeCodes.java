package io.filbert.store.record;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;

/**
 * Short codes for the common serialized types, so that a record need not repeat their headers.
 *
 * <p>What a record keeps of a key or value is its <em>body</em>, always a suffix of the serialized form:
 *
 * <pre>
 * | partition hash | type id | inner length | bytes ...
 *                  ^ raw     ^ known type   ^ known type whose inner length covers the rest
 * </pre>
 */
final class TypeCodes {
    /** Keys use only the first four codes, which saves a bit in every record. */
    static final int KEY_CODES = 4;

    private static final int RAW = 0;
    private static final int STRING = 1;
    private static final int LONG = 2;
    private static final int INT = 3;
    private static final int BYTE_ARRAY = 4;
    private static final int JSON = 5;
    private static final int COMPACT = 6;
    private static final int JAVA_SERIALIZABLE = 7;

    private static final int COUNTED_BYTES = Data.HEADER_BYTES + Integer.BYTES;
    private static final int[] TYPES = {
        0,
        TypeId.STRING,
        TypeId.LONG,
        TypeId.INT,
        TypeId.BYTE_ARRAY,
        TypeId.JSON,
        TypeId.COMPACT,
        TypeId.JAVA_SERIALIZABLE
    };

    private TypeCodes() {}

    static int ofKey(ByteBuffer buffer, int offset, int length) {
        int typeCode = ofValue(buffer, offset, length);
        return typeCode < KEY_CODES ? typeCode : RAW;
    }

    static int ofValue(ByteBuffer buffer, int offset, int length) {
        return switch (Data.type(buffer, offset)) {
            case TypeId.STRING -> isCounted(buffer, offset, length) ? STRING : RAW;
            case TypeId.BYTE_ARRAY -> isCounted(buffer, offset, length) ? BYTE_ARRAY : RAW;
            case TypeId.JSON -> isCounted(buffer, offset, length) ? JSON : RAW;
            case TypeId.LONG -> LONG;
            case TypeId.INT -> INT;
            case TypeId.COMPACT -> COMPACT;
            case TypeId.JAVA_SERIALIZABLE -> JAVA_SERIALIZABLE;
            default -> RAW;
        };
    }

    /** How many bytes of the serialized form come before the body. */
    static int prefixBytes(int typeCode) {
        if (typeCode == STRING || typeCode == BYTE_ARRAY || typeCode == JSON) {
            return COUNTED_BYTES;
        }
        return typeCode == RAW ? Data.TYPE_OFFSET : Data.HEADER_BYTES;
    }

    /** Writes the bytes that come before a body, and returns the position after them. */
    static int writePrefix(int typeCode, int partitionHash, int bodyBytes, ByteBuffer target, int offset) {
        int prefixBytes = prefixBytes(typeCode);
        target.putInt(offset, Integer.reverseBytes(partitionHash));
        if (typeCode != RAW) {
            target.putInt(offset + Data.TYPE_OFFSET, Integer.reverseBytes(TYPES[typeCode]));
        }
        if (prefixBytes == COUNTED_BYTES) {
            target.putInt(offset + Data.HEADER_BYTES, Integer.reverseBytes(bodyBytes));
        }
        return offset + prefixBytes;
    }

    private static boolean isCounted(ByteBuffer buffer, int offset, int length) {
        return length >= COUNTED_BYTES
                && Integer.reverseBytes(buffer.getInt(offset + Data.HEADER_BYTES)) == length - COUNTED_BYTES;
    }
}
