package io.filbert.client.internal.serial;

import static java.util.Objects.requireNonNull;

import io.filbert.client.serialization.JsonValue;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.Data;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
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
import java.util.UUID;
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
        addWithArray(Byte.class, -3, byte[].class, -12, Byte.SIZE, (out, n) -> out.writeByte(n), Input::readByte);
        addWithArray(Boolean.class, -4, boolean[].class, -13, Byte.SIZE, Output::writeBoolean, Input::readBoolean);
        addWithArray(
                Character.class, -5, char[].class, -14, Character.SIZE, (out, c) -> out.writeChar(c), Input::readChar);
        addWithArray(Short.class, -6, short[].class, -15, Short.SIZE, (out, n) -> out.writeShort(n), Input::readShort);
        addWithArray(Integer.class, -7, int[].class, -16, Integer.SIZE, Output::writeInt, Input::readInt);
        addWithArray(Long.class, -8, long[].class, -17, Long.SIZE, Output::writeLong, Input::readLong);
        addWithArray(Float.class, -9, float[].class, -18, Float.SIZE, Output::writeFloat, Input::readFloat);
        addWithArray(Double.class, -10, double[].class, -19, Double.SIZE, Output::writeDouble, Input::readDouble);
        // The same bytes as above, without a call for each.
        add(byte[].class, -12, Output::writeByteArray, Input::byteArray);
        add(String.class, -11, Output::writeString, Input::string);
        addArray(
                String[].class,
                -20,
                Integer.SIZE,
                (Output out, String text) -> out.writeString(text),
                Input::readString);
        addArray(Object[].class, -28, Integer.SIZE, Output::writeObject, Input::readObject);
        addValues();
        addTimes();
        addCollections();
    }

    private BuiltIns() {}

    @SuppressWarnings("unchecked") // Each codec is filed under its own class.
    static <T> Codec<T> of(Class<T> type) {
        return (Codec<T>) requireNonNull(BY_CLASS.get(type));
    }

    @SuppressWarnings({"rawtypes", "JavaUtilDate"})
    private static void addValues() {
        add(
                UUID.class,
                -21,
                (out, id) -> {
                    out.writeLong(id.getMostSignificantBits());
                    out.writeLong(id.getLeastSignificantBits());
                },
                in -> new UUID(in.readLong(), in.readLong()));
        add(
                AbstractMap.SimpleEntry.class,
                -22,
                BuiltIns::writeEntry,
                in -> new AbstractMap.SimpleEntry<>(in.readObject(), in.readObject()));
        add(
                AbstractMap.SimpleImmutableEntry.class,
                -23,
                BuiltIns::writeEntry,
                in -> new AbstractMap.SimpleImmutableEntry<>(in.readObject(), in.readObject()));
        add(
                Class.class,
                -24,
                (out, type) -> out.writeString(type.getName()),
                in -> load(in.string(), in.classLoader()));
        add(Date.class, -25, (out, date) -> out.writeLong(date.getTime()), in -> new Date(in.readLong()));
        add(
                BigInteger.class,
                -26,
                (out, n) -> out.writeByteArray(n.toByteArray()),
                in -> new BigInteger(in.byteArray()));
        add(
                BigDecimal.class,
                -27,
                (out, n) -> {
                    out.writeByteArray(n.unscaledValue().toByteArray());
                    out.writeInt(n.scale());
                },
                in -> new BigDecimal(new BigInteger(in.byteArray()), in.readInt()));
        add(
                Optional.class,
                -50,
                (out, optional) -> {
                    out.writeBoolean(optional.isPresent());
                    if (optional.isPresent()) {
                        out.writeObject(optional.get());
                    }
                },
                in -> in.readBoolean() ? Optional.ofNullable(in.readObject()) : Optional.empty());
        add(
                ByteBuffer.class,
                -102,
                (out, buffer) -> {
                    // All of it, whatever its position and limit.
                    byte[] bytes = new byte[buffer.capacity()];
                    buffer.duplicate().clear().get(bytes);
                    out.writeByteArray(bytes);
                },
                in -> ByteBuffer.wrap(in.byteArray()));
        add(
                JsonValue.class,
                Data.TYPE_JSON,
                (out, json) -> out.writeString(json.value()),
                in -> new JsonValue(in.string()));
    }

    private static void addTimes() {
        Codec<LocalDate> date = add(
                LocalDate.class,
                -51,
                (out, day) -> {
                    out.writeInt(day.getYear());
                    out.writeByte(day.getMonthValue());
                    out.writeByte(day.getDayOfMonth());
                },
                in -> LocalDate.of(in.readInt(), in.readByte(), in.readByte()));
        Codec<LocalTime> time = add(
                LocalTime.class,
                -52,
                (out, clock) -> {
                    out.writeByte(clock.getHour());
                    out.writeByte(clock.getMinute());
                    out.writeByte(clock.getSecond());
                    out.writeInt(clock.getNano());
                },
                in -> LocalTime.of(in.readByte(), in.readByte(), in.readByte(), in.readInt()));
        Codec<LocalDateTime> both = add(
                LocalDateTime.class,
                -53,
                (out, local) -> {
                    date.write(out, local.toLocalDate());
                    time.write(out, local.toLocalTime());
                },
                in -> LocalDateTime.of(date.reader().read(in), time.reader().read(in)));
        add(
                OffsetDateTime.class,
                -54,
                (out, zoned) -> {
                    both.write(out, zoned.toLocalDateTime());
                    out.writeInt(zoned.getOffset().getTotalSeconds());
                },
                in -> OffsetDateTime.of(both.reader().read(in), ZoneOffset.ofTotalSeconds(in.readInt())));
    }

    @SuppressWarnings({"rawtypes", "JdkObsolete"})
    private static void addCollections() {
        addCollection(ArrayList.class, -29, ArrayList::new);
        addCollection(LinkedList.class, -30, LinkedList::new);
        addCollection(CopyOnWriteArrayList.class, -31, CopyOnWriteArrayList::new);
        addCollection(HashSet.class, -37, HashSet::new);
        addCollection(LinkedHashSet.class, -39, LinkedHashSet::new);
        addCollection(CopyOnWriteArraySet.class, -40, CopyOnWriteArraySet::new);
        addCollection(ArrayDeque.class, -42, ArrayDeque::new);
        addCollection(LinkedBlockingQueue.class, -43, LinkedBlockingQueue::new);
        addCollection(
                ArrayBlockingQueue.class,
                -44,
                items -> new ArrayBlockingQueue<>(Math.max(1, items.size()), false, items));
        addCollection(DelayQueue.class, -46, items -> filled(new DelayQueue(), items));
        addCollection(SynchronousQueue.class, -47, items -> filled(new SynchronousQueue<>(), items));
        addCollection(LinkedTransferQueue.class, -48, LinkedTransferQueue::new);
        addSorted(TreeSet.class, -38, TreeSet::comparator, TreeSet::new);
        addSorted(ConcurrentSkipListSet.class, -41, ConcurrentSkipListSet::comparator, ConcurrentSkipListSet::new);
        addSorted(
                PriorityBlockingQueue.class,
                -45,
                PriorityBlockingQueue::comparator,
                order -> new PriorityBlockingQueue<>(1, order));
        addSorted(PriorityQueue.class, -49, PriorityQueue::comparator, PriorityQueue::new);
        addMap(HashMap.class, -32, in -> new HashMap<>());
        addMap(
                ConcurrentSkipListMap.class,
                -33,
                in -> new ConcurrentSkipListMap<>(in.<Comparator<Object>>readObject()));
        addMap(ConcurrentHashMap.class, -34, in -> new ConcurrentHashMap<>());
        addMap(LinkedHashMap.class, -35, in -> new LinkedHashMap<>());
        addMap(TreeMap.class, -36, in -> new TreeMap<>(in.<Comparator<Object>>readObject()));
    }

    /** Finds a class without running any of its code. */
    static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new SerializationException("There is no class " + name, e);
        }
    }

    private static <T> Codec<T> add(Class<T> type, int typeId, Codec.Writer<T> writer, Codec.Reader<T> reader) {
        Codec<T> codec = new Codec<>(typeId, writer, reader);
        BY_CLASS.put(type, codec);
        return codec;
    }

    private static <T> void addWithArray(
            Class<T> type,
            int typeId,
            Class<?> array,
            int arrayTypeId,
            int bits,
            Codec.Writer<T> writer,
            Codec.Reader<T> reader) {
        addArray(array, arrayTypeId, bits, add(type, typeId, writer, reader).writer(), reader::read);
    }

    private interface ItemReader {
        @Nullable
        Object read(Input in) throws IOException;
    }

    @SuppressWarnings("unchecked") // The writer is that of the array's items.
    private static <A, T> void addArray(
            Class<A> type, int typeId, int minBits, Codec.Writer<T> writer, ItemReader reader) {
        add(
                type,
                typeId,
                (out, array) -> {
                    int length = Array.getLength(array);
                    out.writeInt(length);
                    for (int i = 0; i < length; i++) {
                        writer.write(out, (T) Array.get(array, i));
                    }
                },
                in -> {
                    int length = in.readCount(minBits);
                    Object array = Array.newInstance(type.componentType(), length);
                    for (int i = 0; i < length; i++) {
                        Array.set(array, i, reader.read(in));
                    }
                    return type.cast(array);
                });
    }

    private static <T extends Collection<?>> void addCollection(
            Class<T> type, int typeId, Function<List<Object>, T> maker) {
        add(type, typeId, BuiltIns::writeItems, in -> maker.apply(readItems(in)));
    }

    private static <T extends Collection<?>> void addSorted(
            Class<T> type, int typeId, Function<T, Object> orderOf, Function<Comparator<Object>, T> maker) {
        add(
                type,
                typeId,
                (out, items) -> {
                    out.writeObject(orderOf.apply(items));
                    writeItems(out, items);
                },
                in -> filled(maker.apply(in.readObject()), readItems(in)));
    }

    @SuppressWarnings("unchecked") // The map is new, and takes any object.
    private static <T extends Map<?, ?>> void addMap(Class<T> type, int typeId, Codec.Reader<T> empty) {
        add(
                type,
                typeId,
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
