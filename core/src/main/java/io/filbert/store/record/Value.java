package io.filbert.store.record;

import io.filbert.protocol.Data;
import io.filbert.store.alloc.Bytes;
import java.nio.ByteBuffer;

/** A reusable view of a serialized value that lies in the caller's little-endian buffer. */
public final class Value {
    ByteBuffer buffer = Bytes.NONE;
    int typeCode;
    int bodyOffset;
    int bodyBytes;

    /** Points at a serialized value of at least a header's length. */
    @SuppressWarnings("ReferenceEquality")
    public Value wrap(ByteBuffer buffer, int offset, int length) {
        // Storing a reference costs a collector barrier, and the buffer is nearly always the same.
        if (this.buffer != buffer) {
            this.buffer = buffer;
        }
        typeCode = TypeCodes.ofValue(buffer, offset, length);
        int prefixBytes = TypeCodes.prefixBytes(typeCode);
        bodyOffset = offset + prefixBytes;
        bodyBytes = length - prefixBytes;
        return this;
    }

    /** The length of the serialized form. */
    public int length() {
        return TypeCodes.prefixBytes(typeCode) + bodyBytes;
    }

    public int type() {
        return Data.type(buffer, bodyOffset + bodyBytes - length());
    }

    public void copyTo(ByteBuffer target, int offset) {
        target.put(offset, buffer, bodyOffset + bodyBytes - length(), length());
    }
}
