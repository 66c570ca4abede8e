package io.filbert.query.read;

import io.filbert.protocol.Data;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.Errors;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;

/**
 * Recognizes data from a client whose serialization is little-endian. Neither a connection nor a header tells that, so
 * it has to show in a payload. The buffers here hold one whole serialized object.
 */
public final class ByteOrders {
    /** From {@link #hintOf}: the entries are big-endian, or it cannot be told this way. */
    public static final int BIG_ENDIAN = -1;

    static final String ENTRIES = "the entries'";

    private static final int PAYLOAD = Data.HEADER_BYTES;
    private static final int PORTABLE_END_OFFSET = PAYLOAD + 3 * Integer.BYTES;
    private static final int MAX_USUAL_YEAR = 9999;

    private ByteOrders() {}

    /** Throws if a length in the object is right only when it is read backwards. */
    static void check(ByteBuffer in, String whose) {
        if (in.limit() >= PAYLOAD + Integer.BYTES && isLittleEndian(in)) {
            throw Errors.littleEndian(whose);
        }
    }

    /**
     * Ints and longs have no length, but most are small, and a small one that is read backwards ends in zeros. Returns
     * 1 if the lower half of a number is zero, {@link #BIG_ENDIAN} if it is smaller as it stands or is of another type,
     * and otherwise 0.
     */
    static int hintOf(ByteBuffer in) {
        int type = in.getInt(Data.TYPE_OFFSET);
        int bytes = in.limit() - PAYLOAD;
        if ((type != TypeId.INT && type != TypeId.LONG) || bytes != Scalars.fixedSize(type)) {
            return BIG_ENDIAN;
        }
        long bits = type == TypeId.INT ? Integer.toUnsignedLong(in.getInt(PAYLOAD)) : in.getLong(PAYLOAD);
        int leadingZeros = Long.numberOfLeadingZeros(bits) / Byte.SIZE - (Long.BYTES - bytes);
        int trailingZeros = Long.numberOfTrailingZeros(bits) / Byte.SIZE;
        return bits == 0 ? 0 : leadingZeros > trailingZeros ? BIG_ENDIAN : 2 * trailingZeros >= bytes ? 1 : 0;
    }

    private static boolean isLittleEndian(ByteBuffer in) {
        int type = in.getInt(Data.TYPE_OFFSET);
        int first = in.getInt(PAYLOAD);
        int rest = in.limit() - PAYLOAD - Integer.BYTES;
        return switch (type) {
            case TypeId.STRING, TypeId.JSON, TypeId.BYTE_ARRAY, TypeId.BIG_INTEGER -> isBackwards(first, rest);
            case TypeId.BIG_DECIMAL -> isBackwards(first, rest - Integer.BYTES);
            case TypeId.PORTABLE ->
                in.limit() >= PORTABLE_END_OFFSET + Integer.BYTES
                        && isBackwards(in.getInt(PORTABLE_END_OFFSET), in.limit());
            // Without ids, it begins with the name of its class.
            case TypeId.DATA_SERIALIZABLE ->
                rest > 0 && in.get(PAYLOAD) == 0 && fitsBackwards(in.getInt(PAYLOAD + 1), rest);
            case TypeId.LOCAL_DATE, TypeId.LOCAL_DATE_TIME, TypeId.OFFSET_DATE_TIME ->
                fitsBackwards(first, MAX_USUAL_YEAR);
            case TypeId.COMPACT, TypeId.LONG, TypeId.INT -> false;
            default -> beginsWithCount(type) && fitsBackwards(first, rest);
        };
    }

    private static boolean beginsWithCount(int type) {
        return (TypeId.is(type, Collection.class)
                        || TypeId.is(type, Map.class)
                        || type == TypeId.OBJECT_ARRAY
                        || (type < TypeId.BYTE_ARRAY && type > TypeId.UUID))
                && !TypeId.hasComparator(type);
    }

    private static boolean isBackwards(int read, int right) {
        return read != right && Integer.reverseBytes(read) == right;
    }

    private static boolean fitsBackwards(int read, int most) {
        return Integer.compareUnsigned(read, most) > 0
                && Integer.compareUnsigned(Integer.reverseBytes(read), most) <= 0;
    }
}
