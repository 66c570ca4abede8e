package io.filbert.query.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A whole JSON document. Like a {@code HazelcastJsonValue}, it has the order and the hash code of its text. */
public final class JsonText extends Serialized implements Comparable<JsonText> {
    public static final int START = Data.HEADER_BYTES + Integer.BYTES;

    public JsonText(byte[] data) {
        super(data);
    }

    /** Makes a document of its own out of a part of another. */
    public static JsonText of(byte[] text, int from, int length) {
        ByteBuffer data = ByteBuffer.allocate(START + length)
                .putInt(0)
                .putInt(TypeId.JSON)
                .putInt(length);
        return new JsonText(data.put(text, from, length).array());
    }

    @Override
    public int compareTo(JsonText other) {
        int from = Math.min(START, Math.min(data.length, other.data.length));
        int at = from + Arrays.mismatch(data, from, data.length, other.data, from, other.data.length);
        return at < from || at == data.length || at == other.data.length
                ? Integer.compare(data.length, other.data.length)
                : Integer.compare(rank(data[at]), rank(other.data[at]));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonText text && compareTo(text) == 0;
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return data.length < START ? "" : new String(data, START, data.length - START, UTF_8);
    }

    /** UTF-16 puts what begins with 0xee or 0xef after the surrogate pairs, which begin with 0xf0 and above. */
    private static int rank(byte utf8) {
        int unsigned = Byte.toUnsignedInt(utf8);
        return unsigned == 0xee || unsigned == 0xef ? unsigned + 0x100 : unsigned;
    }
}
