package io.filbert.server.display;

import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Data;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Takes serialized data apart into scalars, byte arrays, lists and the records below. Confined to one thread. */
final class Parser {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_LAYOUTS = 1024;

    /** Turning a longer one into digits takes seconds. */
    private static final int MAX_NUMBER_BYTES = 4096;

    /** Offsets can all name the same bytes, so the work is bounded by more than the data's end. A boolean takes a bit. */
    private static final int WORK_PER_BYTE = 16;

    /** A schema's names are shown anew for each record, so a long one counts as work. */
    private static final int NAME_CHARS_PER_WORK = 16;

    /** A Compact record. */
    record Fields(String type, Map<String, @Nullable Object> fields) {}

    /** A map, whose keys can be anything. */
    record Pairs(List<Map.Entry<@Nullable Object, @Nullable Object>> entries) {}

    record JsonText(String text) {}

    /** The data holds something whose end only its class knows, or is over a bound. */
    private static final class Unreadable extends RuntimeException {
        Unreadable() {
            super(null, null, false, false);
        }
    }

    private final LongFunction<@Nullable Schema> schemas;
    private final Map<Long, CompactLayout> layouts = new HashMap<>();
    private ByteBuffer in = ByteBuffer.allocate(0);
    private long workLeft;

    Parser(LongFunction<@Nullable Schema> schemas) {
        this.schemas = schemas;
    }

    /** Returns an {@link Opaque} for what it cannot read to the last byte. */
    @Nullable
    Object parse(byte[] data) {
        in = ByteBuffer.wrap(data).position(Data.HEADER_BYTES);
        workLeft = (long) WORK_PER_BYTE * data.length;
        try {
            Object value = next(TypeId.of(data), 0);
            return in.hasRemaining() ? Opaque.of(data) : value;
        } catch (Unreadable
                | IndexOutOfBoundsException
                | BufferUnderflowException
                | IllegalArgumentException
                | DateTimeException
                | RequestException e) {
            return Opaque.of(data);
        }
    }

    private @Nullable Object next(int type, int depth) {
        if (depth > MAX_DEPTH) {
            throw new Unreadable();
        }
        spend(1);
        if (TypeId.isScalar(type)) {
            return nextScalar(type);
        } else if (type == TypeId.COMPACT) {
            return nextRecord(depth);
        } else if (type == TypeId.JSON) {
            return new JsonText(String.valueOf(nextScalar(TypeId.STRING)));
        } else if (TypeId.is(type, Class.class)) {
            return nextScalar(TypeId.STRING);
        } else if (type == TypeId.BYTE_ARRAY || TypeId.is(type, ByteBuffer.class)) {
            return nextBytes();
        } else if (type < TypeId.BYTE_ARRAY && type >= TypeId.STRING + TypeId.TO_ARRAY) {
            return list(nextCount(), i -> next(type - TypeId.TO_ARRAY, depth));
        } else if (TypeId.is(type, Optional.class)) {
            return in.get() != 0 ? nextObject(depth) : null;
        } else if (TypeId.is(type, Map.Entry.class)) {
            return list(2, i -> nextObject(depth));
        }
        if (TypeId.hasComparator(type)) {
            nextObject(depth);
        }
        if (type == TypeId.OBJECT_ARRAY || TypeId.is(type, Collection.class)) {
            return list(nextCount(), i -> nextObject(depth));
        } else if (TypeId.is(type, Map.class)) {
            return new Pairs(
                    list(nextCount(), i -> new AbstractMap.SimpleEntry<>(nextObject(depth), nextObject(depth))));
        }
        throw new Unreadable();
    }

    private @Nullable Object nextObject(int depth) {
        return next(in.getInt(), depth + 1);
    }

    private @Nullable Object nextScalar(int type) {
        int at = in.position();
        int size = Scalars.size(in, type, at);
        if (type != TypeId.STRING && size > MAX_NUMBER_BYTES) {
            throw new Unreadable();
        }
        spend(size);
        in.position(at + size);
        boolean isNull = type == TypeId.NULL || (type == TypeId.STRING && in.getInt(at) == -1);
        Object value = isNull ? null : Scalars.read(in, type, at);
        // Its own text depends on the time zone, and lacks the milliseconds.
        return value instanceof Date date ? date.toInstant() : value;
    }

    private byte[] nextBytes() {
        byte[] bytes = new byte[nextCount()];
        spend(bytes.length);
        in.get(bytes);
        return bytes;
    }

    private int nextCount() {
        int count = Scalars.count(in, in.position());
        in.position(in.position() + Integer.BYTES);
        return count;
    }

    private Fields nextRecord(int depth) {
        CompactLayout layout = layoutOf(in.getLong());
        spend(layout.schema.typeName().length() / NAME_CHARS_PER_WORK);
        int dataBytes = layout.offsets == 0 ? layout.fixedBytes : nextCount();
        int data = in.position();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        layout.slots.forEach((name, slot) -> {
            spend(1 + name.length() / NAME_CHARS_PER_WORK);
            CompactLayout.Type type = slot.type();
            if (!type.isFixed()) {
                boolean isPresent = seek(data, dataBytes, slot.place());
                fields.put(
                        name, !isPresent ? null : type.array() ? nextArray(type, depth) : next(type.item(), depth + 1));
            } else if (type.item() == TypeId.BOOLEAN) {
                fields.put(name, CompactLayout.bit(in, data, slot.place()));
            } else {
                fields.put(name, Scalars.read(in, type.item(), data + slot.place() / Byte.SIZE));
            }
        });
        in.position(data + dataBytes + layout.offsets * CompactLayout.offsetBytes(dataBytes));
        return new Fields(layout.schema.typeName(), fields);
    }

    private Object nextArray(CompactLayout.Type type, int depth) {
        if (type.nullable()) {
            int dataBytes = nextCount();
            int count = nextCount();
            int data = in.position();
            return list(count, i -> seek(data, dataBytes, i) ? next(type.item(), depth + 1) : null);
        } else if (type.item() == TypeId.BOOLEAN) {
            int count = in.getInt();
            return list(count, i -> CompactLayout.bit(in, in.position(), i));
        }
        return type.item() == TypeId.BYTE ? nextBytes() : list(nextCount(), i -> nextScalar(type.item()));
    }

    /** Moves to what an offset points at, unless that is null. */
    private boolean seek(int data, int dataBytes, int index) {
        int offset = CompactLayout.offset(in, data, dataBytes, index);
        if (offset != CompactLayout.NULL_OFFSET) {
            in.position(data + offset);
        }
        return offset != CompactLayout.NULL_OFFSET;
    }

    private <T extends @Nullable Object> List<T> list(int count, IntFunction<T> item) {
        spend(count);
        List<T> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.add(item.apply(i));
        }
        return items;
    }

    private void spend(int work) {
        workLeft -= work;
        if (work < 0 || workLeft < 0) {
            throw new Unreadable();
        }
    }

    private CompactLayout layoutOf(long id) {
        CompactLayout layout = layouts.get(id);
        if (layout == null) {
            Schema schema = schemas.apply(id);
            if (schema == null) {
                throw new Unreadable();
            }
            if (layouts.size() == MAX_LAYOUTS) {
                layouts.clear();
            }
            layout = new CompactLayout(schema);
            layouts.put(id, layout);
        }
        return layout;
    }
}
