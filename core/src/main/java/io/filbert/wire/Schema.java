package io.filbert.wire;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one kind of message, and how its Java value is taken apart and put together.
 *
 * @param split gives the value of each field, in the order of {@code fields}; {@code join} is its inverse
 */
record Schema(
        List<Field> fields,
        boolean shared,
        Function<Object, @Nullable Object[]> split,
        Function<@Nullable Object[], Object> join) {
    private static final ClassValue<Schema> SCHEMAS = new ClassValue<>() {
        @Override
        protected Schema computeValue(Class<?> type) {
            return type.isRecord() ? ofRecord(type) : ofSealed(type);
        }
    };

    private static final Map<Class<?>, Object> ZEROS = Map.of(
            int.class,
            0,
            long.class,
            0L,
            boolean.class,
            false,
            String.class,
            "",
            ByteBuffer.class,
            ByteBuffer.allocate(0));

    enum Count {
        ONE,
        LIST,
        MAP
    }

    /**
     * The type, the schema and {@code nullable} of a repeated field are those of one item.
     *
     * @param schema null unless the field is a message
     * @param zero the value that is not written; null if the field is nullable or required
     */
    record Field(
            String name,
            int number,
            Count count,
            Class<?> type,
            @Nullable Schema schema,
            boolean nullable,
            @Nullable Object zero) {
        Field(String name, int number, Count count, Class<?> type, @Nullable Schema schema, boolean nullable) {
            this(name, number, count, type, schema, nullable, nullable ? null : ZEROS.get(type));
        }
    }

    static Schema of(Class<?> type) {
        return SCHEMAS.get(type);
    }

    /** The place of a field in {@link #fields}, or -1 if this release does not know it. */
    int indexOf(int number) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).number == number) {
                return i;
            }
        }
        return -1;
    }

    private static Schema ofRecord(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        List<Field> fields = new ArrayList<>();
        java.lang.reflect.Field[] getters = new java.lang.reflect.Field[components.length];
        for (int i = 0; i < components.length; i++) {
            String name = components[i].getName();
            fields.add(field(type.getSimpleName() + "." + name, i + 1, components[i].getAnnotatedType()));
            getters[i] = reflect(() -> type.getDeclaredField(name));
        }
        Constructor<?> constructor = reflect(() -> type.getDeclaredConstructor(
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new)));
        AccessibleObject.setAccessible(getters, true);
        constructor.setAccessible(true);
        return new Schema(
                fields,
                type.isAnnotationPresent(Shared.class),
                value -> reflect(() -> {
                    Object[] values = new Object[getters.length];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = getters[i].get(value);
                    }
                    return values;
                }),
                values -> reflect(() -> constructor.newInstance(values)));
    }

    private static Schema ofSealed(Class<?> type) {
        List<Field> kinds = new ArrayList<>();
        for (Class<?> kind : requireNonNull(type.getPermittedSubclasses(), type + " is neither a record nor sealed")) {
            Tag tag = requireNonNull(kind.getAnnotation(Tag.class), kind + " has no Tag");
            kinds.add(new Field(kind.getSimpleName(), tag.value(), Count.ONE, kind, of(kind), true));
        }
        return new Schema(
                kinds,
                false,
                value -> {
                    Object[] values = new Object[kinds.size()];
                    Arrays.setAll(values, i -> kinds.get(i).type.isInstance(value) ? value : null);
                    return values;
                },
                values -> Arrays.stream(values)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("An unknown kind of " + type.getSimpleName())));
    }

    private static Field field(String name, int number, AnnotatedType declared) {
        if (!(declared instanceof AnnotatedParameterizedType collection)) {
            return item(name, number, Count.ONE, declared);
        }
        AnnotatedType[] arguments = collection.getAnnotatedActualTypeArguments();
        if (((ParameterizedType) declared.getType()).getRawType() == List.class) {
            return item(name, number, Count.LIST, arguments[0]);
        }
        Schema entry = new Schema(
                List.of(field(name + ".key", 1, arguments[0]), field(name + ".value", 2, arguments[1])),
                false,
                pair -> new Object[] {((Map.Entry<?, ?>) pair).getKey(), ((Map.Entry<?, ?>) pair).getValue()},
                values -> Map.entry(requireNonNull(values[0]), requireNonNull(values[1])));
        return new Field(name, number, Count.MAP, Map.Entry.class, entry, false);
    }

    private static Field item(String name, int number, Count count, AnnotatedType declared) {
        if (!(declared.getType() instanceof Class<?> type)) {
            // A field cannot be repeated twice over, so the inner list gets a message of its own.
            Schema inner = new Schema(
                    List.of(field(name + ".items", 1, declared)),
                    false,
                    list -> new Object[] {list},
                    values -> requireNonNull(values[0]));
            return new Field(name, number, count, List.class, inner, false);
        }
        Schema schema = type.isRecord() || (type.isInterface() && type.isSealed()) ? of(type) : null;
        return new Field(name, number, count, type, schema, declared.isAnnotationPresent(Nullable.class));
    }

    private interface Reflection<T> {
        T call() throws ReflectiveOperationException;
    }

    private static <T> T reflect(Reflection<T> action) {
        try {
            return action.call();
        } catch (InvocationTargetException refusal) {
            if (refusal.getCause() instanceof Error error) {
                throw error;
            }
            throw new IllegalArgumentException(refusal.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A record lacks one of its own parts", e);
        }
    }
}
