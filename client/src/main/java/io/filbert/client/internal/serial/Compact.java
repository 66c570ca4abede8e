package io.filbert.client.internal.serial;

import static java.util.Objects.requireNonNull;

import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads records and plain classes in the Compact format; see {@link CompactLayout}. Reading goes by the writer's schema and by field
 * name, so a record may gain and lose fields between versions. Thread-safe.
 */
final class Compact {

    private final SerialSettings settings;
    private final SchemaStore schemas;
    private final Map<Class<?>, Shape> shapes = new ConcurrentHashMap<>();
    private final Map<Long, CompactLayout> layouts = new ConcurrentHashMap<>();
    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

    Compact(SerialSettings settings, SchemaStore schemas) {
        this.settings = settings;
        this.schemas = schemas;
        settings.compactNames().forEach((type, name) -> classes.put(name, type));
    }

    void write(Output out, Object record) throws IOException {
        Shape shape = shapeOf(record.getClass());
        CompactLayout layout = shape.layout;
        schemas.publish(layout.id, layout.schema);
        out.enter();
        out.writeLong(layout.id);
        int lengthAt = out.skip(layout.offsets > 0 ? Integer.BYTES : 0);
        int start = out.skip(layout.fixedBytes);
        int[] offsets = new int[layout.offsets];
        List<@Nullable Object> values = shape.takeApart(record);
        for (int i = 0; i < values.size(); i++) {
            CompactLayout.Slot slot =
                    requireNonNull(layout.slots.get(shape.fields.get(i).name()));
            Object value = values.get(i);
            if (!slot.type().isFixed()) {
                offsets[slot.place()] = value == null ? CompactLayout.NULL_OFFSET : out.position() - start;
            }
            if (value != null) {
                writeField(out, start, slot, value);
            }
        }
        if (offsets.length > 0) {
            writeOffsets(out, lengthAt, start, offsets);
        }
        out.leave();
    }

    /** {@code expected} is the class that the enclosing record declares, if there is one. */
    Object read(Input in, @Nullable Class<?> expected) throws IOException {
        in.enter();
        CompactLayout layout = layoutOf(in.readLong());
        Shape shape = shapeOf(classOf(layout.schema.typeName(), expected));
        int dataBytes = layout.offsets > 0 ? in.readCount(Byte.SIZE) : layout.fixedBytes;
        int start = in.buffer.position();
        List<@Nullable Object> values = new ArrayList<>(shape.fields.size());
        for (Shape.Field field : shape.fields) {
            CompactLayout.Slot slot = layout.slots.get(field.name());
            if (slot != null
                    && (slot.type().item() != field.type().item()
                            || slot.type().array() != field.type().array())) {
                throw new SerializationException("A stored value has another type in " + shape.describe(field.name()));
            }
            Object value = slot == null ? null : readField(in, start, dataBytes, slot, field.item());
            if (slot != null && value == null && field.type().isFixed()) {
                throw new SerializationException("A stored value has null in " + shape.describe(field.name()));
            }
            values.add(value);
        }
        in.buffer.position(start + dataBytes + layout.offsets * CompactLayout.offsetBytes(dataBytes));
        in.leave();
        return shape.assemble(values);
    }

    private void writeField(Output out, int start, CompactLayout.Slot slot, Object value) throws IOException {
        CompactLayout.Type type = slot.type();
        if (value instanceof byte[] bytes) {
            out.writeByteArray(bytes);
        } else if (type.array()) {
            writeArray(out, type, (List<?>) value);
        } else if (type.nullable()) {
            writeItem(out, type.item(), value);
        } else if (type.item() != TypeId.BOOLEAN) {
            int end = out.moveTo(start + slot.place() / Byte.SIZE);
            writeItem(out, type.item(), value);
            out.moveTo(end);
        } else if ((Boolean) value) {
            out.setBit(start, slot.place());
        }
    }

    private @Nullable Object readField(Input in, int start, int dataBytes, CompactLayout.Slot slot, Class<?> item)
            throws IOException {
        CompactLayout.Type type = slot.type();
        if (type.isFixed() && type.item() == TypeId.BOOLEAN) {
            return CompactLayout.bit(in.buffer, start, slot.place());
        }
        int offset = type.isFixed()
                ? slot.place() / Byte.SIZE
                : CompactLayout.offset(in.buffer, start, dataBytes, slot.place());
        if (offset == CompactLayout.NULL_OFFSET) {
            return null;
        }
        in.buffer.position(start + offset);
        return type.array() ? readArray(in, type, item) : readItem(in, type.item(), item);
    }

    private void writeArray(Output out, CompactLayout.Type type, List<?> items) throws IOException {
        int lengthAt = out.skip(type.nullable() ? Integer.BYTES : 0);
        out.writeInt(items.size());
        boolean bits = !type.nullable() && type.item() == TypeId.BOOLEAN;
        int start = out.skip(bits ? CompactLayout.bytesFor(items.size()) : 0);
        int[] offsets = new int[items.size()];
        for (int i = 0; i < offsets.length; i++) {
            Object item = items.get(i);
            offsets[i] = item == null ? CompactLayout.NULL_OFFSET : out.position() - start;
            if (bits && Boolean.TRUE.equals(item)) {
                out.setBit(start, i);
            } else if (!bits && item != null) {
                writeItem(out, type.item(), item);
            }
        }
        if (type.nullable()) {
            writeOffsets(out, lengthAt, start, offsets);
        }
    }

    private Object readArray(Input in, CompactLayout.Type type, Class<?> item) throws IOException {
        if (!type.nullable() && type.item() == TypeId.BYTE) {
            return in.byteArray();
        }
        int dataBytes = type.nullable() ? in.readCount(Byte.SIZE) : 0;
        int count = in.readCount(type.nullable() ? Byte.SIZE : type.itemBits());
        int start = in.buffer.position();
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int offset = type.nullable()
                    ? CompactLayout.offset(in.buffer, start, dataBytes, i)
                    : i * (type.itemBits() / Byte.SIZE);
            if (offset == CompactLayout.NULL_OFFSET) {
                items.add(null);
            } else if (!type.nullable() && type.item() == TypeId.BOOLEAN) {
                items.add(CompactLayout.bit(in.buffer, start, i));
            } else if (start + offset < in.buffer.position()) {
                // Items that share their bytes would let a small value grow without bound.
                throw new SerializationException("The items of a Compact array overlap");
            } else {
                in.buffer.position(start + offset);
                items.add(readItem(in, type.item(), item));
            }
        }
        return items;
    }

    private void writeItem(Output out, int type, Object value) throws IOException {
        if (type == TypeId.COMPACT) {
            write(out, value);
        } else {
            out.writeScalar(type, value);
        }
    }

    private Object readItem(Input in, int type, Class<?> item) throws IOException {
        return type == TypeId.COMPACT ? read(in, item) : in.readScalar(type);
    }

    private static void writeOffsets(Output out, int lengthAt, int start, int[] offsets) {
        int end = out.moveTo(lengthAt);
        out.writeInt(end - start);
        out.moveTo(end);
        for (int offset : offsets) {
            switch (CompactLayout.offsetBytes(end - start)) {
                case Byte.BYTES -> out.writeByte(offset);
                case Short.BYTES -> out.writeShort(offset);
                default -> out.writeInt(offset);
            }
        }
    }

    private Shape shapeOf(Class<?> type) {
        return shapes.computeIfAbsent(
                type, unused -> new Shape(type, settings.compactNames().getOrDefault(type, type.getName())));
    }

    private CompactLayout layoutOf(long id) {
        CompactLayout layout = layouts.get(id);
        if (layout == null) {
            Schema schema = schemas.fetch(id);
            if (schema == null) {
                throw new SerializationException("The cluster has no Compact schema " + id);
            }
            layout = new CompactLayout(schema);
            layouts.put(id, layout);
        }
        return layout;
    }

    /** A field takes the class that is named if that is one of its own type's, and otherwise its own type. */
    private Class<?> classOf(String typeName, @Nullable Class<?> expected) {
        if (expected != null
                && (Modifier.isFinal(expected.getModifiers())
                        || expected.getName().equals(typeName))) {
            return expected;
        }
        Class<?> named = classes.computeIfAbsent(typeName, this::find);
        named = named != null && (isPlain(named) || settings.compactNames().containsKey(named)) ? named : null;
        if (expected != null) {
            return named != null && expected.isAssignableFrom(named) ? named : expected;
        }
        if (named == null) {
            throw new SerializationException("No record or plain class has the Compact type name " + typeName
                    + "; see the builder's compactTypeName and classLoader");
        }
        return named;
    }

    /** Whether its objects are written this way without a setting. The known gadgets are Serializable, hold a resource, or compare. */
    static boolean isPlain(Class<?> type) {
        return type.isRecord()
                || (Parts.isApplications(type)
                        && !Serializable.class.isAssignableFrom(type)
                        && !AutoCloseable.class.isAssignableFrom(type)
                        && !Comparator.class.isAssignableFrom(type));
    }

    /** A stored name can choose only among the application's classes. */
    private @Nullable Class<?> find(String name) {
        try {
            Class<?> type = Class.forName(name, false, settings.classLoader());
            return Parts.isApplications(type) && !Modifier.isAbstract(type.getModifiers()) ? type : null;
        } catch (ClassNotFoundException | LinkageError e) {
            // The loader may not see a class that this client has written, as in a program run from its source.
            return shapes.keySet().stream()
                    .filter(written -> written.getName().equals(name))
                    .findAny()
                    .orElse(null);
        }
    }
}
