package io.filbert.query.read;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import io.filbert.query.value.Types;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of Compact records.
 *
 * <pre>
 * record: | schema id: 8 | [data length: 4] | fixed fields | boolean bits | variable fields | [offsets] |
 * array:  | count: 4 | items |    or    | data length: 4 | count: 4 | items | offsets |
 * </pre>
 *
 * An offset has 1, 2 or 4 bytes, as the data length requires, and all ones for null.
 */
final class CompactReader extends RecordReader {
    // Layouts of arrays.
    private static final int PACKED = 1;
    private static final int BITS = 2;
    private static final int WITH_OFFSETS = 3;

    /** The type of a boolean that was a bit. Its position is its value. */
    static final int BIT = 1;

    /** By half the kind. An odd kind is a single value, and the next its array. */
    private static final int[] TYPES = {
        Types.BOOLEAN,
        Types.BYTE,
        Types.NULL,
        Types.SHORT,
        Types.INT,
        Types.LONG,
        Types.FLOAT,
        Types.DOUBLE,
        Types.STRING,
        Types.BIG_DECIMAL,
        Types.LOCAL_TIME,
        Types.LOCAL_DATE,
        Types.LOCAL_DATE_TIME,
        Types.OFFSET_DATE_TIME,
        Types.COMPACT,
        Types.NULL,
        Types.BOOLEAN,
        Types.BYTE,
        Types.SHORT,
        Types.INT,
        Types.LONG,
        Types.FLOAT,
        Types.DOUBLE
    };

    private static final int KIND_BOOLEAN = 1;
    private static final int LAST_FIXED_KIND = 15;
    private static final int MAX_CACHED_FIELDS = 16_384;
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    private final LongFunction<@Nullable Schema> schemas;
    private final Map<Long, Layout> layouts = new HashMap<>();
    private int cachedFields;

    /**
     * Where a field lies in the records of one schema.
     *
     * @param kind 0 if they have no such field
     * @param slot the number of its offset, its byte in the fixed part, or for a boolean its bit there
     */
    record Place(long schemaId, int kind, int slot, boolean hasOffsets) {}

    private record Layout(Map<String, Place> places, int fixedBytes, int offsets) {}

    CompactReader(LongFunction<@Nullable Schema> schemas) {
        this.schemas = schemas;
    }

    @Override
    long root() {
        return field(0, Types.COMPACT, Data.HEADER_BYTES);
    }

    @Override
    long find(ByteBuffer in, int record, AttributePath.Step step, EntryReader reader) {
        long schemaId = in.getLong(record);
        Place place = step.compactPlace;
        if (place == null || place.schemaId != schemaId) {
            place = layoutOf(schemaId).places.get(step.name);
            place = place != null ? place : new Place(schemaId, 0, 0, false);
            step.compactPlace = place;
        }
        return find(in, record, place);
    }

    /** All the fields of a record, by name. */
    long[] fields(ByteBuffer in, int record) {
        return new TreeMap<>(layoutOf(in.getLong(record)).places)
                .values().stream().mapToLong(place -> find(in, record, place)).toArray();
    }

    private static long find(ByteBuffer in, int record, Place place) {
        int kind = place.kind;
        int data = record + Long.BYTES + (place.hasOffsets ? Integer.BYTES : 0);
        if (kind == 0) {
            return MISSING;
        } else if (kind == KIND_BOOLEAN) {
            return bit(in, data, place.slot);
        } else if (isFixed(kind)) {
            return field(0, typeOf(kind), data + place.slot);
        }
        int layout = kind % 2 == 1 ? 0 : kind == KIND_BOOLEAN + 1 ? BITS : isFixed(kind - 1) ? PACKED : WITH_OFFSETS;
        return follow(in, data, Types.count(in, record + Long.BYTES), place.slot, layout, typeOf(kind));
    }

    @Override
    int count(ByteBuffer in, long array) {
        int at = position(array);
        return switch (layout(array)) {
            case BITS -> (int) Objects.checkIndex(in.getInt(at), (long) (in.limit() - at) * Byte.SIZE);
            case PACKED -> Types.count(in, at);
            default -> Types.count(in, at + Integer.BYTES);
        };
    }

    @Override
    long item(ByteBuffer in, long array, int index, long previous) {
        int at = position(array) + Integer.BYTES;
        return switch (layout(array)) {
            case BITS -> bit(in, at, index);
            case PACKED -> field(0, type(array), at + index * Types.size(in, type(array), at));
            default -> follow(in, at + Integer.BYTES, Types.count(in, position(array)), index, 0, type(array));
        };
    }

    @Override
    Cell load(ByteBuffer in, long field, Cell cell) {
        return switch (type(field)) {
            case BIT -> cell.setBoolean(position(field) != 0);
            case Types.COMPACT -> cell.setObject(cut(in, position(field)));
            default -> Types.read(in, type(field), position(field), cell);
        };
    }

    @Override
    boolean isBoxed(long array) {
        return layout(array) == WITH_OFFSETS;
    }

    Serialized cut(ByteBuffer in, int record) {
        Layout layout = layoutOf(in.getLong(record));
        int dataBytes = layout.offsets == 0 ? layout.fixedBytes : Types.count(in, record + Long.BYTES);
        int moreBytes = layout.offsets == 0 ? 0 : Integer.BYTES + layout.offsets * offsetBytes(dataBytes);
        return Serialized.cut(in, Types.COMPACT, record, Long.BYTES + dataBytes + moreBytes);
    }

    private static long bit(ByteBuffer in, int from, int bit) {
        return field(0, BIT, (in.get(from + bit / Byte.SIZE) >>> (bit % Byte.SIZE)) & 1);
    }

    private static long follow(ByteBuffer in, int data, int dataBytes, int slot, int layout, int type) {
        int width = offsetBytes(dataBytes);
        int at = data + dataBytes + slot * width;
        int signed = width == 1 ? in.get(at) : width == Short.BYTES ? in.getShort(at) : in.getInt(at);
        int offset = signed & (-1 >>> (Integer.SIZE - width * Byte.SIZE));
        return signed == -1 ? NULL : field(layout, type, data + Objects.checkIndex(offset, dataBytes));
    }

    private static int offsetBytes(int dataBytes) {
        return dataBytes < 0xff ? 1 : dataBytes < 0xffff ? Short.BYTES : Integer.BYTES;
    }

    private static boolean isFixed(int kind) {
        return kind % 2 == 1 && kind <= LAST_FIXED_KIND;
    }

    private static int typeOf(int kind) {
        return TYPES[(kind - 1) / 2];
    }

    private static int fixedBytes(Schema.Field field) {
        return field.kind() == KIND_BOOLEAN ? 0 : Types.size(NO_BYTES, typeOf(field.kind()), 0);
    }

    private Layout layoutOf(long schemaId) {
        Layout layout = layouts.get(schemaId);
        if (layout != null) {
            return layout;
        }
        Schema schema = schemas.apply(schemaId);
        if (schema == null) {
            throw new RequestException(ErrorCode.SERIALIZATION, "No client has sent the Compact schema " + schemaId);
        }
        cachedFields += 1 + schema.fields().size();
        if (cachedFields > MAX_CACHED_FIELDS) {
            layouts.clear();
            cachedFields = 1 + schema.fields().size();
        }
        layout = layOut(schemaId, schema);
        layouts.put(schemaId, layout);
        return layout;
    }

    /** Fixed fields go by descending size, with the booleans last, and all else by name. */
    private static Layout layOut(long schemaId, Schema schema) {
        Map<String, Place> places = new HashMap<>();
        List<Schema.Field> fixed = new ArrayList<>();
        int offsets = 0;
        for (Schema.Field field : schema.fields()) {
            int kind = field.kind();
            if (kind < 1 || kind > 2 * TYPES.length || typeOf(kind) == Types.NULL) {
                throw new RequestException(
                        ErrorCode.SERIALIZATION,
                        "The Compact schema " + Errors.quote(schema.typeName()) + " has a field of kind " + kind);
            } else if (isFixed(kind)) {
                fixed.add(field);
            } else {
                places.put(field.name(), new Place(schemaId, kind, offsets++, true));
            }
        }
        fixed.sort(Comparator.comparingInt(CompactReader::fixedBytes).reversed());
        int bits = 0;
        for (Schema.Field field : fixed) {
            boolean isBit = field.kind() == KIND_BOOLEAN;
            places.put(field.name(), new Place(schemaId, field.kind(), isBit ? bits : bits / Byte.SIZE, offsets > 0));
            bits += isBit ? 1 : fixedBytes(field) * Byte.SIZE;
        }
        return new Layout(places, (bits + Byte.SIZE - 1) / Byte.SIZE, offsets);
    }
}
