package io.filbert.client.internal.serial;

import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a record or a plain object apart into the values of Compact fields, and puts it together. An enum becomes its name, a UUID its text, an instant a time in UTC, a char a short,
 * an array or a collection a list of its items, and a map two such lists. A {@code byte[]} stays as it is.
 */
final class Shape {
    /** The types that Compact lacks, with the ids of those that it has for them. */
    private static final Map<Class<?>, Integer> STAND_INS =
            Map.of(Character.class, TypeId.SHORT, UUID.class, TypeId.STRING, Instant.class, TypeId.OFFSET_DATE_TIME);

    /** {@code item} is the Java class of the field, or of its items. */
    record Field(String name, CompactLayout.Type type, Class<?> item) {}

    final List<Field> fields = new ArrayList<>();
    final CompactLayout layout;

    private final Class<?> type;
    private final Parts parts;

    Shape(Class<?> type, String typeName) {
        this.type = type;
        parts = new Parts(type);
        for (Parts.Part component : parts.all) {
            Class<?> declared = component.type();
            String name = component.name();
            if (isMap(declared)) {
                addField(name + "!keys", typeArgument(component, 0), true);
                addField(name + "!values", typeArgument(component, 1), true);
            } else if (isList(declared) || isSet(declared)) {
                addField(name, typeArgument(component, 0), true);
            } else {
                addField(name, declared.isArray() ? declared.componentType() : declared, declared.isArray());
            }
        }
        layout = new CompactLayout(new Schema(
                typeName,
                fields.stream()
                        .map(field -> new Schema.Field(field.name, field.type.kind()))
                        .toList()));
    }

    /** Returns a value for each of {@link #fields}. */
    List<@Nullable Object> takeApart(Object record) {
        List<@Nullable Object> values = new ArrayList<>(fields.size());
        for (int i = 0; i < parts.all.size(); i++) {
            Object value = parts.get(record, i);
            if (isMap(parts.all.get(i).type())) {
                Map<?, ?> map = value == null ? null : StableOrder.of((Map<?, ?>) value);
                values.add(map == null ? null : toWire(map.keySet()));
                values.add(map == null ? null : toWire(map.values()));
            } else {
                values.add(toWire(value));
            }
        }
        return values;
    }

    /** Takes a value for each of {@link #fields}. A primitive that has none gets its default. */
    Object assemble(List<@Nullable Object> values) {
        @Nullable Object[] arguments = new Object[parts.all.size()];
        int next = 0;
        for (int i = 0; i < parts.all.size(); i++) {
            Class<?> declared = parts.all.get(i).type();
            Field field = fields.get(next);
            Object value = values.get(next++);
            if (isMap(declared)) {
                List<@Nullable Object> keys = items(field, value);
                List<@Nullable Object> mapped = items(fields.get(next), values.get(next++));
                arguments[i] = value == null ? null : zip(keys, mapped);
            } else if (value == null) {
                arguments[i] = declared.isPrimitive() ? Array.get(Array.newInstance(declared, 1), 0) : null;
            } else {
                arguments[i] = field.type.array() ? gather(declared, field, value) : fromWire(field.item, value);
            }
        }
        return parts.make(arguments);
    }

    String describe(String field) {
        return "the field " + field + " of " + type.getName();
    }

    private void addField(String name, Class<?> item, boolean array) {
        Class<?> boxed = MethodType.methodType(item).wrap().returnType();
        int id = item.isEnum()
                ? TypeId.STRING
                : Parts.isApplications(item) ? TypeId.COMPACT : STAND_INS.getOrDefault(boxed, TypeId.of(boxed));
        if (!CompactLayout.Type.canHold(id)) {
            throw unsupported(name, item);
        }
        fields.add(new Field(name, new CompactLayout.Type(id, !item.isPrimitive(), array), item));
    }

    private Class<?> typeArgument(Parts.Part component, int index) {
        if (component.genericType() instanceof ParameterizedType generic
                && generic.getActualTypeArguments()[index] instanceof Class<?> argument) {
            return argument;
        }
        throw unsupported(component.name(), component.genericType());
    }

    private SerializationException unsupported(String field, Type declared) {
        return new SerializationException("Compact cannot hold " + describe(field) + ", a " + declared.getTypeName()
                + "; change its type, or give the builder a serializer for the class");
    }

    private static @Nullable Object toWire(@Nullable Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof UUID id) {
            return id.toString();
        }
        if (value instanceof Instant instant) {
            return instant.atOffset(ZoneOffset.UTC);
        }
        if (value instanceof Character character) {
            return (short) character.charValue();
        }
        if (value instanceof Collection<?> items) {
            return StableOrder.of(items).stream().map(Shape::toWire).toList();
        }
        if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
            return itemsOf(value).stream().map(Shape::toWire).toList();
        }
        return value;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static @Nullable Object fromWire(Class<?> item, @Nullable Object value) {
        if (value != null && item.isEnum()) {
            return Enum.valueOf((Class) item, (String) value);
        }
        if (value != null && item == UUID.class) {
            return UUID.fromString((String) value);
        }
        if (value != null && item == Instant.class) {
            return ((OffsetDateTime) value).toInstant();
        }
        return value != null && (item == char.class || item == Character.class) ? (Object) (char) (short) value : value;
    }

    private static Object gather(Class<?> declared, Field field, Object value) {
        if (declared == byte[].class && value instanceof byte[]) {
            return value;
        }
        List<@Nullable Object> items = items(field, value);
        if (!declared.isArray()) {
            return isSet(declared) ? new HashSet<>(items) : items;
        }
        Object array = Array.newInstance(field.item, items.size());
        for (int i = 0; i < items.size(); i++) {
            Array.set(array, i, items.get(i));
        }
        return array;
    }

    private static List<@Nullable Object> items(Field field, @Nullable Object value) {
        List<@Nullable Object> items = new ArrayList<>();
        if (value != null) {
            (value instanceof List<?> list ? list : itemsOf(value))
                    .forEach(item -> items.add(fromWire(field.item, item)));
        }
        return items;
    }

    private static List<?> itemsOf(Object array) {
        return IntStream.range(0, Array.getLength(array))
                .mapToObj(i -> Array.get(array, i))
                .toList();
    }

    private static Map<@Nullable Object, @Nullable Object> zip(
            List<@Nullable Object> keys, List<@Nullable Object> values) {
        Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.get(i), values.get(i));
        }
        return map;
    }

    private static boolean isList(Class<?> type) {
        return type == List.class || type == ArrayList.class;
    }

    private static boolean isSet(Class<?> type) {
        return type == Set.class || type == HashSet.class;
    }

    private static boolean isMap(Class<?> type) {
        return type == Map.class || type == HashMap.class;
    }
}
