package io.filbert.query.value;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An attribute that is passed on as it is: a record, a JSON document or anything else that is no scalar. */
public sealed class Serialized permits JsonText {
    public final byte[] data;

    public Serialized(byte[] data) {
        this.data = data;
    }

    /** Makes an object of its own out of a payload that lies in another. */
    public static Serialized cut(ByteBuffer in, int type, int at, int length) {
        Objects.checkFromIndexSize(at, length, in.limit());
        ByteBuffer data = ByteBuffer.allocate(Data.HEADER_BYTES + length);
        data.putInt(Data.TYPE_OFFSET, type).put(Data.HEADER_BYTES, in, at, length);
        return new Serialized(data.array());
    }

    public int type() {
        return TypeId.of(data);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Serialized that
                && Arrays.equals(data, Data.TYPE_OFFSET, data.length, that.data, Data.TYPE_OFFSET, that.data.length);
    }

    @Override
    public int hashCode() {
        return ByteBuffer.wrap(data, Data.TYPE_OFFSET, data.length - Data.TYPE_OFFSET)
                .hashCode();
    }

    @Override
    public String toString() {
        return "an object of type " + type();
    }
}
