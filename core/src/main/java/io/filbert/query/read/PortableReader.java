package io.filbert.query.read;

import io.filbert.protocol.Data;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.Cell;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/**
 * Finds the fields of Portable records, which describe themselves. Positions count from the start of the enclosing
 * serialized object. A record's position here is that of its version.
 *
 * <pre>
 * record: | version | end | field count | a position for each field, and one for raw data | fields | raw data |
 * field:  | name bytes: 2 | name | kind: 1 | value |
 * </pre>
 */
final class PortableReader extends RecordReader {
    // Layouts of arrays.
    private static final int PACKED = 1;
    private static final int STRINGS = 2;
    private static final int WITH_POSITIONS = 3;

    private static final int END_OFFSET = 4;
    private static final int COUNT_OFFSET = 8;
    private static final int POSITIONS_OFFSET = 12;

    /** The factory and class id, which stand before a record or before the positions of an array of them. */
    private static final int IDS_BYTES = 2 * Integer.BYTES;

    /** By kind, and again from 10 on for their arrays. */
    private static final int[] PLAIN_TYPES = {
        TypeId.PORTABLE,
        TypeId.BYTE,
        TypeId.BOOLEAN,
        TypeId.CHAR,
        TypeId.SHORT,
        TypeId.INT,
        TypeId.LONG,
        TypeId.FLOAT,
        TypeId.DOUBLE,
        TypeId.STRING
    };

    /** By half the kind from 20 on. An even kind is a single value, and the next its array. */
    private static final int[] NULLABLE_TYPES = {
        TypeId.BIG_DECIMAL, TypeId.LOCAL_TIME, TypeId.LOCAL_DATE, TypeId.LOCAL_DATE_TIME, TypeId.OFFSET_DATE_TIME
    };

    private static final int FIRST_NULLABLE_KIND = 2 * PLAIN_TYPES.length;
    private static final int MAX_DEPTH = 256;

    /** Where the ids of the record that was found last are. */
    private int idsAt;

    @Override
    long root() {
        return field(0, TypeId.PORTABLE, Data.HEADER_BYTES + IDS_BYTES);
    }

    @Override
    long find(ByteBuffer in, int record, AttributePath.Step step, EntryReader reader) {
        int count = Scalars.count(in, record + COUNT_OFFSET);
        int first = step.portableField;
        for (int i = 0; i < count; i++) {
            int number = (first + i) % count;
            int at = in.getInt(record + POSITIONS_OFFSET + number * Integer.BYTES);
            int name = at + Short.BYTES;
            if (in.getShort(at) == step.utf8.length
                    && Arrays.equals(
                            DataBuffer.arrayOf(in), name, name + step.utf8.length, step.utf8, 0, step.utf8.length)) {
                if (number != first) {
                    step.portableField = number;
                }
                reader.work += i;
                long field = fieldAt(in, at);
                idsAt = position(field) - IDS_BYTES;
                return field;
            }
        }
        reader.work += count;
        return MISSING;
    }

    @Override
    int count(ByteBuffer in, long array) {
        return Scalars.count(in, position(array));
    }

    @Override
    long item(ByteBuffer in, long array, int index, long previous) {
        int type = type(array);
        int at = position(array) + Integer.BYTES;
        if (layout(array) == WITH_POSITIONS) {
            idsAt = at;
            return field(0, type, in.getInt(positionsOf(array) + index * Integer.BYTES));
        } else if (layout(array) == PACKED) {
            return field(0, type, at + index * Scalars.size(in, type, at));
        } else if (previous != MISSING) {
            return field(0, type, position(previous) + Scalars.size(in, type, position(previous)));
        }
        for (int i = 0; i < index; i++) {
            at += Scalars.size(in, type, at);
        }
        return field(0, type, at);
    }

    @Override
    Cell load(ByteBuffer in, long field, Cell cell) {
        int type = type(field);
        int at = position(field);
        if (type == TypeId.PORTABLE) {
            return cell.setObject(cut(in, idsAt, at));
        }
        return type <= TypeId.LOCAL_DATE
                ? cell.setObject(Scalars.readTemporal(in, type, at, Short.BYTES))
                : cell.read(in, type, at);
    }

    @Override
    boolean isBoxed(long array) {
        return false;
    }

    /** Makes an object of its own out of a payload that lies in another. */
    static Serialized cut(ByteBuffer in, int payload) {
        return cut(in, payload, payload + IDS_BYTES);
    }

    /** The payload of a whole serialized Portable, as it has to be at a position in another object. */
    static byte[] payloadAt(byte[] data, int position) {
        return moved(ByteBuffer.wrap(data), Data.HEADER_BYTES, Data.HEADER_BYTES + IDS_BYTES, position);
    }

    private static Serialized cut(ByteBuffer in, int ids, int record) {
        byte[] payload = moved(in, ids, record, Data.HEADER_BYTES);
        return Serialized.cut(ByteBuffer.wrap(payload), TypeId.PORTABLE, 0, payload.length);
    }

    private static byte[] moved(ByteBuffer in, int ids, int record, int position) {
        int end = in.getInt(record + END_OFFSET);
        Objects.checkFromToIndex(record, end, in.limit());
        ByteBuffer payload = ByteBuffer.allocate(IDS_BYTES + end - record);
        payload.put(0, in, ids, IDS_BYTES).put(IDS_BYTES, in, record, end - record);
        new Move(in, payload, record - IDS_BYTES, position).shiftRecord(record, 0);
        return payload.array();
    }

    private static long fieldAt(ByteBuffer in, int start) {
        int at = start + Short.BYTES + in.getShort(start) + 1;
        int kind = Objects.checkIndex(in.get(at - 1), FIRST_NULLABLE_KIND + 2 * NULLABLE_TYPES.length);
        boolean isPlain = kind < FIRST_NULLABLE_KIND;
        int type = isPlain ? PLAIN_TYPES[kind % PLAIN_TYPES.length] : NULLABLE_TYPES[(kind - FIRST_NULLABLE_KIND) / 2];
        boolean isInline = isPlain && type != TypeId.PORTABLE;
        if (isPlain ? kind >= PLAIN_TYPES.length : kind % 2 == 1) {
            int layout = !isInline ? WITH_POSITIONS : type == TypeId.STRING ? STRINGS : PACKED;
            return in.getInt(at) == -1 ? NULL : field(layout, type, at);
        }
        if (isInline) {
            return field(0, type, at);
        }
        return in.get(at) != 0 ? NULL : field(0, type, at + 1 + (isPlain ? IDS_BYTES : 0));
    }

    private static int positionsOf(long array) {
        return position(array) + Integer.BYTES + (type(array) == TypeId.PORTABLE ? IDS_BYTES : 0);
    }

    /** Corrects the positions in a copy of a record. */
    private static final class Move {
        private final ByteBuffer in;
        private final ByteBuffer copy;
        private final int oldStart;
        private final int newStart;

        /** Each position has four bytes, so more than this many means that records overlap. */
        private int positionsLeft;

        Move(ByteBuffer in, ByteBuffer copy, int oldStart, int newStart) {
            this.in = in;
            this.copy = copy;
            this.oldStart = oldStart;
            this.newStart = newStart;
            positionsLeft = copy.limit() / Integer.BYTES;
        }

        void shiftRecord(int record, int depth) {
            if (depth == MAX_DEPTH) {
                throw Errors.query("A Portable that a query returns may be nested " + MAX_DEPTH + " deep");
            }
            int count = Scalars.count(in, record + COUNT_OFFSET);
            int positions = record + POSITIONS_OFFSET;
            shift(record + END_OFFSET);
            if (in.getInt(positions + count * Integer.BYTES) != 0) {
                shift(positions + count * Integer.BYTES);
            }
            for (int i = 0; i < count; i++) {
                long field = fieldAt(in, shift(positions + i * Integer.BYTES));
                if (layout(field) == WITH_POSITIONS) {
                    shiftItems(field, depth);
                } else if (type(field) == TypeId.PORTABLE) {
                    shiftRecord(position(field), depth + 1);
                }
            }
        }

        private void shiftItems(long array, int depth) {
            for (int i = 0, count = Scalars.count(in, position(array)); i < count; i++) {
                int item = shift(positionsOf(array) + i * Integer.BYTES);
                if (type(array) == TypeId.PORTABLE) {
                    shiftRecord(item, depth + 1);
                }
            }
        }

        /** Returns the old position. */
        private int shift(int at) {
            Objects.checkIndex(--positionsLeft, Integer.MAX_VALUE);
            copy.putInt(at - oldStart, in.getInt(at) - oldStart + newStart);
            return in.getInt(at);
        }
    }
}
