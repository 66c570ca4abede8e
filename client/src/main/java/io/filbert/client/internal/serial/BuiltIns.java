package io.filbert.client.internal.serial;

import static java.util.Objects.requireNonNull;

import io.filbert.client.serialization.JsonValue;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The types that need no settings. A subclass of one is not among them. */
final class BuiltIns {
    /** Filled while the class is initialized, and only read afterwards. */
    static final Map<Class<?>, Codec<?>> BY_CLASS = new HashMap<>();

    static {
        TypeId.CLASSES.forEach((id, type) -> {
            if (TypeId.isScalar(id)) {
                BuiltIns.<Object>add(type, (out, value) -> out.writeScalar(id, value), in -> in.readScalar(id));
            }
        });
        for (int id = TypeId.BOOLEAN; id >= TypeId.DOUBLE; id--) {
            int item = id;
            addArray(
                    requireNonNull(TypeId.CLASSES.get(item + TypeId.TO_ARRAY)),
                    Scalars.fixedSize(item) * Byte.SIZE,
                    (out, value) -> out.writeScalar(item, value),
                    in -> in.readScalar(item));
        }
        add(byte[].class, Output::writeByteArray, Input::byteArray);
        addArray(String[].class, Integer.SIZE, (out, text) -> out.writeString((String) text), Input::readString);
        addArray(Object[].class, Integer.SIZE, Output::writeObject, Input::readObject);
        addValues();
        addCollections();
    }

    private BuiltIns() {}

    @SuppressWarnings("unchecked") // Each codec is filed under its own class.
    static <T> Codec<T> of(Class<T> type) {
        return (Codec<T>) requireNonNull(BY_CLASS.get(type));
    }

    @SuppressWarnings("rawtypes")
    private static void addValues() {

        add(
                AbstractMap.SimpleEntry.class,
                BuiltIns::writeEntry,
                in -> new AbstractMap.SimpleEntry<>(in.readObject(), in.readObject()));
        add(
                AbstractMap.SimpleImmutableEntry.class,
                BuiltIns::writeEntry,
                in -> new AbstractMap.SimpleImmutableEntry<>(in.readObject(), in.readObject()));
        add(Class.class, (out, type) -> out.writeString(type.getName()), in -> load(in.string(), in.classLoader()));

        add(
                Optional.class,
                (out, optional) -> {
                    out.writeBoolean(optional.isPresent());
                    if (optional.isPresent()) {
                        out.writeObject(optional.get());
                    }
                },
                in -> in.readBoolean() ? Optional.ofNullable(in.readObject()) : Optional.empty());
        add(
                ByteBuffer.class,
                (out, buffer) -> {
                    // All of it, whatever its position and limit.
                    byte[] bytes = new byte[buffer.capacity()];
                    buffer.duplicate().clear().get(bytes);
                    out.writeByteArray(bytes);
                },
                in -> ByteBuffer.wrap(in.byteArray()));
        BY_CLASS.put(
                JsonValue.class,
                new Codec<JsonValue>(
                        TypeId.JSON, (out, json) -> out.writeString(json.value()), in -> new JsonValue(in.string())));
    }

    @SuppressWarnings({"rawtypes", "JdkObsolete"})
    private static void addCollections() {
        addCollection(ArrayList.class, ArrayList::new);
        addCollection(LinkedList.class, LinkedList::new);
        addCollection(CopyOnWriteArrayList.class, CopyOnWriteArrayList::new);
        addCollection(HashSet.class, HashSet::new);
        addCollection(LinkedHashSet.class, LinkedHashSet::new);
        addCollection(CopyOnWriteArraySet.class, CopyOnWriteArraySet::new);
        addCollection(ArrayDeque.class, ArrayDeque::new);
        addCollection(LinkedBlockingQueue.class, LinkedBlockingQueue::new);
        addCollection(
                ArrayBlockingQueue.class, items -> new ArrayBlockingQueue<>(Math.max(1, items.size()), false, items));
        addCollection(DelayQueue.class, items -> filled(new DelayQueue(), items));
        addCollection(SynchronousQueue.class, items -> filled(new SynchronousQueue<>(), items));
        addCollection(LinkedTransferQueue.class, LinkedTransferQueue::new);
        addSorted(TreeSet.class, TreeSet::comparator, TreeSet::new);
        addSorted(ConcurrentSkipListSet.class, ConcurrentSkipListSet::comparator, ConcurrentSkipListSet::new);
        addSorted(
                PriorityBlockingQueue.class,
                PriorityBlockingQueue::comparator,
                order -> new PriorityBlockingQueue<>(1, order));
        addSorted(PriorityQueue.class, PriorityQueue::comparator, PriorityQueue::new);
        addMap(HashMap.class, in -> new HashMap<>());
        addMap(ConcurrentSkipListMap.class, in -> new ConcurrentSkipListMap<>(in.<Comparator<Object>>readObject()));
        addMap(ConcurrentHashMap.class, in -> new ConcurrentHashMap<>());
        addMap(LinkedHashMap.class, in -> new LinkedHashMap<>());
        addMap(TreeMap.class, in -> new TreeMap<>(in.<Comparator<Object>>readObject()));
    }

    /** Finds a class without running any of its code. */
    static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new SerializationException("There is no class " + name, e);
        }
    }

    private static <T> void add(Class<? extends T> type, Codec.Writer<T> writer, Codec.Reader<T> reader) {
        BY_CLASS.put(type, new Codec<>(TypeId.of(type), writer, reader));
    }

    private interface ItemReader {
        @Nullable
        Object read(Input in) throws IOException;
    }

    private static void addArray(Class<?> type, int minBits, Codec.Writer<Object> writer, ItemReader reader) {
        add(
                type,
                (out, array) -> {
                    int length = Array.getLength(array);
                    out.writeInt(length);
                    for (int i = 0; i < length; i++) {
                        writer.write(out, Array.get(array, i));
                    }
                },
                in -> {
                    int length = in.readCount(minBits);
                    Object array = Array.newInstance(type.componentType(), length);
                    for (int i = 0; i < length; i++) {
                        Array.set(array, i, reader.read(in));
                    }
                    return array;
                });
    }

    private static <T extends Collection<?>> void addCollection(Class<T> type, Function<List<Object>, T> maker) {
        add(type, BuiltIns::writeItems, in -> maker.apply(readItems(in)));
    }

    private static <T extends Collection<?>> void addSorted(
            Class<T> type, Function<T, Object> orderOf, Function<Comparator<Object>, T> maker) {
        add(
                type,
                (out, items) -> {
                    out.writeObject(orderOf.apply(items));
                    writeItems(out, items);
                },
                in -> filled(maker.apply(in.readObject()), readItems(in)));
    }

    @SuppressWarnings("unchecked") // The map is new, and takes any object.
    private static <T extends Map<?, ?>> void addMap(Class<T> type, Codec.Reader<T> empty) {
        add(
                type,
                (out, map) -> {
                    if (map instanceof SortedMap<?, ?> sorted) {
                        out.writeObject(sorted.comparator());
                    }
                    // A copy, since a concurrent map's size can differ from what its iterator shows.
                    List<Map.Entry<?, ?>> entries = new ArrayList<>(map.entrySet());
                    out.writeInt(entries.size());
                    entries.forEach(entry -> writeEntry(out, entry));
                },
                in -> {
                    T map = empty.read(in);
                    for (int left = in.readCount(2 * Integer.SIZE); left > 0; left--) {
                        ((Map<Object, Object>) map).put(in.readObject(), in.readObject());
                    }
                    return map;
                });
    }

    @SuppressWarnings("unchecked") // The collection is new, and takes any object.
    private static <T extends Collection<?>> T filled(T empty, List<Object> items) {
        ((Collection<Object>) empty).addAll(items);
        return empty;
    }

    private static void writeEntry(Output out, Map.Entry<?, ?> entry) {
        out.writeObject(entry.getKey());
        out.writeObject(entry.getValue());
    }

    private static void writeItems(Output out, Collection<?> collection) {
        Object[] items = collection.toArray();
        out.writeInt(items.length);
        for (Object item : items) {
            out.writeObject(item);
        }
    }

    static List<Object> readItems(Input in) {
        List<Object> items = new ArrayList<>();
        for (int left = in.readCount(Integer.SIZE); left > 0; left--) {
            items.add(in.readObject());
        }
        return items;
    }
}
