package io.filbert.client.internal.serial;

import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.TypeId;
import java.io.ByteArrayOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Java's own serialization, for the allowed classes alone. Writing checks them too, so that what is stored can be read. */
final class JavaSerialization {

    /** An array's items take at least a byte each, but a hash table asks for more than it has entries. */
    private static final int MAX_ITEMS_PER_BYTE = 8;

    private static final int MAX_SHARED_ITEMS = 1 << 20;

    final Codec<Object> serializable = new Codec<>(
            TypeId.JAVA_SERIALIZABLE,
            (out, object) -> write(out, stream -> stream.writeObject(object)),
            in -> read(in, ObjectInputStream::readObject));

    final Codec<Externalizable> externalizable = new Codec<>(
            TypeId.EXTERNALIZABLE,
            (out, object) -> {
                out.writeString(checked(object.getClass()).getName());
                write(out, object::writeExternal);
            },
            this::readExternal);

    private final List<String> patterns;

    private interface StreamWriter {
        void write(ObjectOutputStream stream) throws IOException;
    }

    private interface StreamReader<T> {
        T read(ObjectInputStream stream) throws IOException, ReflectiveOperationException;
    }

    JavaSerialization(List<String> patterns) {
        this.patterns = patterns;
    }

    /**
     * For a collection of the JDK's, such as {@code List.of(record)}, whose items this cannot write: an equal one of a built-in
     * type, whose items each have their own way. Otherwise null.
     */
    @Nullable
    Object builtInCopyOf(Object object) {
        if (!HarmlessClasses.isContainer(object) || canWrite(object, 0)) {
            return null;
        }
        return object instanceof Map<?, ?> map
                ? new LinkedHashMap<>(StableOrder.of(map))
                : object instanceof Set<?> set
                        ? new LinkedHashSet<>(StableOrder.of(set))
                        : new ArrayList<>((Collection<?>) object);
    }

    private boolean canWrite(@Nullable Object object, int depth) {
        if (object == null || depth > Output.MAX_DEPTH) {
            return true;
        }
        Class<?> type = object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass();
        // What a view wraps cannot be seen.
        boolean isAllowed =
                type.getName().startsWith("java.util.Collections$Unmodifiable") ? isNamed(type) : isAllowed(type);
        return object instanceof Serializable
                && isAllowed
                && HarmlessClasses.itemsOf(object).allMatch(item -> canWrite(item, depth + 1));
    }

    private boolean isAllowed(Class<?> type) {
        return type.isArray() ? isAllowed(type.componentType()) : HarmlessClasses.has(type) || isNamed(type);
    }

    private boolean isNamed(Class<?> type) {
        return patterns.stream().anyMatch(pattern -> matches(pattern, type.getName()));
    }

    private Externalizable readExternal(Input in) throws IOException {
        Class<?> type = checked(BuiltIns.load(in.string(), in.classLoader()));
        return read(in, stream -> {
            Constructor<? extends Externalizable> constructor =
                    type.asSubclass(Externalizable.class).getDeclaredConstructor();
            constructor.setAccessible(true);
            Externalizable object = constructor.newInstance();
            object.readExternal(stream);
            return object;
        });
    }

    private void write(Output out, StreamWriter writer) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes) {
            @Override
            protected void annotateClass(Class<?> type) {
                checked(type);
            }
        }) {
            writer.write(stream);
        }
        out.write(bytes.toByteArray());
    }

    @SuppressWarnings("BanSerializableRead") // Behind the allow-list.
    private <T> T read(Input in, StreamReader<T> reader) throws IOException {
        InputStream rest = in.rest();
        long maxItems = (long) MAX_ITEMS_PER_BYTE * in.buffer.remaining();
        var weights = new IdentityHashMap<Object, Long>();
        try (ObjectInputStream stream = new ObjectInputStream(rest) {
            {
                enableResolveObject(true);
            }

            /** Sets that share their items can double the work of hashing with each level, and so with every few bytes. */
            @Override
            protected @Nullable Object resolveObject(@Nullable Object object) {
                long weight = HarmlessClasses.itemsOf(object)
                        .mapToLong(item -> weights.getOrDefault(item, 1L))
                        .sum();
                if (weight > maxItems + MAX_SHARED_ITEMS) {
                    throw new SerializationException("A value's collections share too many items");
                }
                if (weight > 1) {
                    weights.put(object, weight);
                }
                return object;
            }

            @Override
            protected Class<?> resolveClass(ObjectStreamClass description) {
                return checked(BuiltIns.load(description.getName(), in.classLoader()));
            }

            @Override
            protected Class<?> resolveProxyClass(String[] interfaces) {
                throw new SerializationException("Java serialization of proxies is never allowed");
            }
        }) {
            ObjectInputFilter bounds = info -> info.depth() > Output.MAX_DEPTH || info.arrayLength() > maxItems
                    ? ObjectInputFilter.Status.REJECTED
                    : ObjectInputFilter.Status.UNDECIDED;
            // The process may have a filter of its own.
            stream.setObjectInputFilter(ObjectInputFilter.merge(bounds, stream.getObjectInputFilter()));
            T object = reader.read(stream);
            in.buffer.position(in.buffer.limit() - rest.available());
            return object;
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        } catch (StackOverflowError e) {
            throw new SerializationException("A value's collection contains itself");
        }
    }

    private Class<?> checked(Class<?> type) {
        Class<?> item = type;
        while (item.isArray()) {
            item = item.componentType();
        }
        if (!isAllowed(item)) {
            throw new SerializationException("Java serialization of " + item.getName()
                    + " is not allowed; name it in the builder's allowJavaSerialization");
        }
        return type;
    }

    private static boolean matches(String pattern, String name) {
        int star = pattern.indexOf('*');
        return star < 0
                ? pattern.equals(name)
                : name.regionMatches(0, pattern, 0, star) && (pattern.endsWith("**") || name.indexOf('.', star) < 0);
    }
}
