package io.filbert.query.read;

import io.filbert.protocol.TypeId;
import io.filbert.query.value.ArrayValue;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import io.filbert.query.value.ValueKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a path through Compact or Portable records. A <em>field</em> is a value that has been found, as one long:
 *
 * <pre>
 * | layout of the array, or 0: 16 | type id of the value or of its items: 16 | position: 32 |
 * </pre>
 */
abstract class RecordReader {
    /** A field that is null. */
    static final long NULL = 0;

    /** A field that the record does not have. */
    static final long MISSING = 1;

    private static final int FIELD_WORK = 8;

    static long field(int layout, int type, int position) {
        return (long) layout << 48 | (type & 0xffffL) << 32 | Integer.toUnsignedLong(position);
    }

    static int layout(long field) {
        return (int) (field >>> 48);
    }

    static int type(long field) {
        return (short) (field >>> 32);
    }

    static int position(long field) {
        return (int) field;
    }

    /** The field that is the whole key or value. */
    abstract long root();

    abstract long find(ByteBuffer in, int record, AttributePath.Step step, EntryReader reader);

    abstract int count(ByteBuffer in, long array);

    /** Finds an item, given the one before it, or else {@link #MISSING}. */
    abstract long item(ByteBuffer in, long array, int index, long previous);

    /** Reads a field that is neither null nor an array. */
    abstract Cell load(ByteBuffer in, long field, Cell cell);

    /** Whether an array of numbers or booleans can hold nulls. */
    abstract boolean isBoxed(long array);

    final boolean read(ByteBuffer in, AttributePath path, ValueSink sink, EntryReader reader) {
        long whole = path.undivided == null ? MISSING : find(in, position(root()), path.undivided, reader);
        return whole == MISSING
                ? walk(in, root(), path, 0, sink, reader)
                : walk(in, whole, path, path.steps.length, sink, reader);
    }

    private boolean walk(ByteBuffer in, long start, AttributePath path, int first, ValueSink sink, EntryReader reader) {
        AttributePath.Step[] steps = path.steps;
        long field = start;
        int i = first;
        for (; i < steps.length && field != NULL && field != MISSING; i++) {
            int index = steps[i].index;
            if (index == AttributePath.Step.NAME ? !isRecord(field) : layout(field) == 0) {
                throw Errors.query("The attribute " + Errors.quote(path.text) + " does not fit a record in map "
                        + Errors.quote(reader.map()) + ": what comes before " + Errors.quote(steps[i].name) + " is no "
                        + (index == AttributePath.Step.NAME ? "record" : "array"));
            }
            reader.work += FIELD_WORK;
            if (index == AttributePath.Step.ANY) {
                return walkItems(in, field, path, i + 1, sink, reader);
            } else if (index == AttributePath.Step.NAME) {
                field = find(in, position(field), steps[i], reader);
            } else {
                field = index < count(in, field) ? item(in, field, index, MISSING) : NULL;
            }
        }
        Cell cell = reader.cell;
        if (field == NULL || field == MISSING) {
            boolean isLeaf = i == steps.length || (i + 1 == steps.length && steps[i].index >= 0);
            return reader.emit(sink, isLeaf ? cell.setNull() : cell.setPlaceholder());
        }
        return reader.emit(sink, layout(field) == 0 ? load(in, field, cell, reader) : loadArray(in, field, reader));
    }

    private boolean walkItems(
            ByteBuffer in, long array, AttributePath path, int first, ValueSink sink, EntryReader reader) {
        int count = count(in, array);
        long item = MISSING;
        for (int i = 0; i < count; i++) {
            item = item(in, array, i, item);
            if (walk(in, item, path, first, sink, reader)) {
                return true;
            }
        }
        return count == 0 && reader.emit(sink, reader.cell.setPlaceholder());
    }

    private Cell load(ByteBuffer in, long field, Cell cell, EntryReader reader) {
        load(in, field, cell);
        if (cell.kind == ValueKind.OTHER && cell.toObject() instanceof Serialized record) {
            reader.spend(record.data.length);
        }
        return cell;
    }

    /** Offsets can all name one large item, so the array's size is counted and not taken from its bytes. */
    private Cell loadArray(ByteBuffer in, long array, EntryReader reader) {
        List<@Nullable Object> values = new ArrayList<>();
        long item = MISSING;
        long workBefore = reader.work;
        for (int i = 0, count = count(in, array); i < count; i++) {
            item = item(in, array, i, item);
            Cell cell = item == NULL ? reader.cell.setNull() : load(in, item, reader.cell, reader);
            reader.spend(FIELD_WORK + (cell.kind == ValueKind.TEXT ? cell.textLength : 0));
            if (reader.work - workBefore > Output.MAX_BYTES) {
                throw Errors.tooLarge("An array that a query reads whole", Output.MAX_BYTES);
            }
            values.add(cell.toObject());
        }
        int type = type(array);
        boolean isPlain = type == TypeId.STRING || (type <= TypeId.BYTE && type > TypeId.STRING && !isBoxed(array));
        return reader.cell.setObject(new ArrayValue(isPlain ? type + TypeId.TO_ARRAY : TypeId.OBJECT_ARRAY, values));
    }

    private boolean isRecord(long field) {
        return layout(field) == 0 && type(field) == type(root());
    }
}
