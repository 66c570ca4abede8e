package io.filbert.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Where the fields of a Compact schema lie in its records.
 *
 * <pre>
 * record: | schema id: 8 | [data length: 4] | numbers, largest first | booleans, a bit each | others | [offsets] |
 * array of numbers or booleans: | count: 4 | items, or a bit for each |
 * any other array:              | data length: 4 | count: 4 | items | their offsets |
 * </pre>
 *
 * Within each part the order is that of the names, except that the other fields lie as they were written.
 */
public final class CompactLayout {
    public static final int NULL_OFFSET = -1;

    /** A field's type. {@code item} is the {@link TypeId} of its value, or of its items. */
    public record Type(int item, boolean nullable, boolean array) {
        /** By half the kind. An odd kind is a single value, and the next its array. */
        private static final List<Integer> ITEMS = List.of(
                TypeId.BOOLEAN,
                TypeId.BYTE,
                TypeId.NULL,
                TypeId.SHORT,
                TypeId.INT,
                TypeId.LONG,
                TypeId.FLOAT,
                TypeId.DOUBLE,
                TypeId.STRING,
                TypeId.BIG_DECIMAL,
                TypeId.LOCAL_TIME,
                TypeId.LOCAL_DATE,
                TypeId.LOCAL_DATE_TIME,
                TypeId.OFFSET_DATE_TIME,
                TypeId.COMPACT,
                TypeId.NULL,
                TypeId.BOOLEAN,
                TypeId.BYTE,
                TypeId.SHORT,
                TypeId.INT,
                TypeId.LONG,
                TypeId.FLOAT,
                TypeId.DOUBLE);

        private static final int FIRST_NULLABLE = ITEMS.indexOf(TypeId.STRING);

        /** Whether a field can hold values with this type id. */
        public static boolean canHold(int item) {
            return item != TypeId.NULL && ITEMS.contains(item);
        }

        /** Its number in a {@link Schema}. */
        public int kind() {
            return 2 * (nullable ? ITEMS.lastIndexOf(item) : ITEMS.indexOf(item)) + (array ? 2 : 1);
        }

        public boolean isFixed() {
            return !nullable && !array;
        }

        /** What one value or item takes, or 0 if it is reached through an offset. */
        public int itemBits() {
            return nullable ? 0 : item == TypeId.BOOLEAN ? 1 : Scalars.fixedSize(item) * Byte.SIZE;
        }
    }

    /** {@code place} is a fixed field's first bit in the data, or the index of another field's offset. */
    public record Slot(Type type, int place) {}

    public final Schema schema;
    public final long id;

    /** By name, in their order. */
    public final SortedMap<String, Slot> slots = new TreeMap<>();

    public final int fixedBytes;
    public final int offsets;

    /** Throws {@link RequestException} for a field of an unknown kind. */
    public CompactLayout(Schema schema) {
        this.schema = schema;
        id = schema.id();
        List<Schema.Field> fields = new ArrayList<>(schema.fields());
        fields.sort(Comparator.comparingInt(field -> -bitsOf(typeOf(field))));
        int bits = 0;
        int others = 0;
        for (Schema.Field field : fields) {
            Type type = typeOf(field);
            slots.put(field.name(), new Slot(type, type.isFixed() ? bits : others++));
            bits += bitsOf(type);
        }
        fixedBytes = bytesFor(bits);
        offsets = others;
    }

    public static int bytesFor(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE;
    }

    public static boolean bit(ByteBuffer in, int from, int bit) {
        return (in.get(from + bit / Byte.SIZE) & (1 << (bit % Byte.SIZE))) != 0;
    }

    /** The offsets after so much data are as narrow as they can be. All ones stand for null. */
    public static int offsetBytes(int dataBytes) {
        return dataBytes < 0xff ? Byte.BYTES : dataBytes < 0xffff ? Short.BYTES : Integer.BYTES;
    }

    /** Reads one of the offsets that follow data, which is within it or else {@link #NULL_OFFSET}. */
    public static int offset(ByteBuffer in, int data, int dataBytes, int index) {
        int width = offsetBytes(dataBytes);
        int at = data + dataBytes + index * width;
        int signed = width == Byte.BYTES ? in.get(at) : width == Short.BYTES ? in.getShort(at) : in.getInt(at);
        int offset = signed & (-1 >>> (Integer.SIZE - width * Byte.SIZE));
        return signed == NULL_OFFSET ? NULL_OFFSET : Objects.checkIndex(offset, dataBytes);
    }

    private static int bitsOf(Type type) {
        return type.array ? 0 : type.itemBits();
    }

    private static Type typeOf(Schema.Field field) {
        int index = Math.floorDiv(field.kind() - 1, 2);
        if (index < 0 || index >= Type.ITEMS.size() || Type.ITEMS.get(index) == TypeId.NULL) {
            throw new RequestException(ErrorCode.SERIALIZATION, "A Compact field has the unknown kind " + field.kind());
        }
        return new Type(Type.ITEMS.get(index), index >= Type.FIRST_NULLABLE, field.kind() % 2 == 0);
    }
}
