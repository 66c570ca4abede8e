package io.filbert.query.read;

import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Finds the fields of Compact records; see {@link CompactLayout}. */
final class CompactReader extends RecordReader {
    // Layouts of arrays.
    private static final int PACKED = 1;
    private static final int BITS = 2;
    private static final int WITH_OFFSETS = 3;

    /** The type of a boolean that was a bit. Its position is its value. */
    static final int BIT = 1;

    private static final int MAX_CACHED_FIELDS = 16_384;

    private final LongFunction<@Nullable Schema> schemas;
    private final Map<Long, CompactLayout> layouts = new HashMap<>();
    private int cachedFields;

    /** Where a field lies in the records of one schema. The slot is null if they have no such field. */
    record Place(long schemaId, CompactLayout.@Nullable Slot slot, boolean hasOffsets) {}

    CompactReader(LongFunction<@Nullable Schema> schemas) {
        this.schemas = schemas;
    }

    @Override
    long root() {
        return field(0, TypeId.COMPACT, Data.HEADER_BYTES);
    }

    @Override
    long find(ByteBuffer in, int record, AttributePath.Step step, EntryReader reader) {
        long schemaId = in.getLong(record);
        Place place = step.compactPlace;
        if (place == null || place.schemaId != schemaId) {
            CompactLayout layout = layoutOf(schemaId);
            place = new Place(schemaId, layout.slots.get(step.name), layout.offsets > 0);
            step.compactPlace = place;
        }
        return place.slot == null ? MISSING : find(in, record, place.slot, place.hasOffsets);
    }

    /** Throws if a whole object is a record whose schema is known only by its id read backwards. */
    void checkByteOrder(ByteBuffer in) {
        if (in.getInt(Data.TYPE_OFFSET) == TypeId.COMPACT && in.limit() >= Data.HEADER_BYTES + Long.BYTES) {
            checkByteOrder(in.getLong(Data.HEADER_BYTES));
        }
    }

    private void checkByteOrder(long schemaId) {
        if (schemas.apply(schemaId) == null && schemas.apply(Long.reverseBytes(schemaId)) != null) {
            throw Errors.littleEndian(ByteOrders.ENTRIES);
        }
    }

    /** All the fields of a record, by name. */
    long[] fields(ByteBuffer in, int record) {
        CompactLayout layout = layoutOf(in.getLong(record));
        return layout.slots.values().stream()
                .mapToLong(slot -> find(in, record, slot, layout.offsets > 0))
                .toArray();
    }

    private static long find(ByteBuffer in, int record, CompactLayout.Slot slot, boolean hasOffsets) {
        CompactLayout.Type type = slot.type();
        int data = record + Long.BYTES + (hasOffsets ? Integer.BYTES : 0);
        boolean isBit = type.item() == TypeId.BOOLEAN;
        if (type.isFixed()) {
            return isBit ? bit(in, data, slot.place()) : field(0, type.item(), data + slot.place() / Byte.SIZE);
        }
        int layout = !type.array() ? 0 : type.nullable() ? WITH_OFFSETS : isBit ? BITS : PACKED;
        return follow(in, data, Scalars.count(in, record + Long.BYTES), slot.place(), layout, type.item());
    }

    @Override
    int count(ByteBuffer in, long array) {
        int at = position(array);
        return switch (layout(array)) {
            case BITS -> (int) Objects.checkIndex(in.getInt(at), (long) (in.limit() - at) * Byte.SIZE);
            case PACKED -> Scalars.count(in, at);
            default -> Scalars.count(in, at + Integer.BYTES);
        };
    }

    @Override
    long item(ByteBuffer in, long array, int index, long previous) {
        int at = position(array) + Integer.BYTES;
        return switch (layout(array)) {
            case BITS -> bit(in, at, index);
            case PACKED -> field(0, type(array), at + index * Scalars.size(in, type(array), at));
            default -> follow(in, at + Integer.BYTES, Scalars.count(in, position(array)), index, 0, type(array));
        };
    }

    @Override
    Cell load(ByteBuffer in, long field, Cell cell) {
        return switch (type(field)) {
            case BIT -> cell.setBoolean(position(field) != 0);
            case TypeId.COMPACT -> cell.setObject(cut(in, position(field)));
            default -> cell.read(in, type(field), position(field));
        };
    }

    @Override
    boolean isBoxed(long array) {
        return layout(array) == WITH_OFFSETS;
    }

    Serialized cut(ByteBuffer in, int record) {
        CompactLayout layout = layoutOf(in.getLong(record));
        int dataBytes = layout.offsets == 0 ? layout.fixedBytes : Scalars.count(in, record + Long.BYTES);
        int moreBytes = layout.offsets == 0 ? 0 : Integer.BYTES + layout.offsets * CompactLayout.offsetBytes(dataBytes);
        return Serialized.cut(in, TypeId.COMPACT, record, Long.BYTES + dataBytes + moreBytes);
    }

    private static long bit(ByteBuffer in, int from, int bit) {
        return field(0, BIT, CompactLayout.bit(in, from, bit) ? 1 : 0);
    }

    private static long follow(ByteBuffer in, int data, int dataBytes, int slot, int layout, int type) {
        int offset = CompactLayout.offset(in, data, dataBytes, slot);
        return offset == CompactLayout.NULL_OFFSET ? NULL : field(layout, type, data + offset);
    }

    private CompactLayout layoutOf(long schemaId) {
        CompactLayout layout = layouts.get(schemaId);
        if (layout != null) {
            return layout;
        }
        Schema schema = schemas.apply(schemaId);
        if (schema == null) {
            checkByteOrder(schemaId);
            throw new RequestException(ErrorCode.SERIALIZATION, "No client has sent the Compact schema " + schemaId);
        }
        cachedFields += 1 + schema.fields().size();
        if (cachedFields > MAX_CACHED_FIELDS) {
            layouts.clear();
            cachedFields = 1 + schema.fields().size();
        }
        layout = new CompactLayout(schema);
        layouts.put(schemaId, layout);
        return layout;
    }
}
