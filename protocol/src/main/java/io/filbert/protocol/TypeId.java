package io.filbert.protocol;

import static java.util.Map.entry;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.SortedSet;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hazelcast's ids for the types of serialized {@link Data}. Positive ones are for users' serializers. */
public final class TypeId {
    public static final int NULL = 0;
    public static final int PORTABLE = -1;
    public static final int DATA_SERIALIZABLE = -2;
    public static final int BYTE = -3;
    public static final int BOOLEAN = -4;
    public static final int CHAR = -5;
    public static final int SHORT = -6;
    public static final int INT = -7;
    public static final int LONG = -8;
    public static final int FLOAT = -9;
    public static final int DOUBLE = -10;
    public static final int STRING = -11;
    public static final int BYTE_ARRAY = -12;
    public static final int UUID = -21;
    public static final int DATE = -25;
    public static final int BIG_INTEGER = -26;
    public static final int BIG_DECIMAL = -27;
    public static final int OBJECT_ARRAY = -28;
    public static final int LOCAL_DATE = -51;
    public static final int LOCAL_TIME = -52;
    public static final int LOCAL_DATE_TIME = -53;
    public static final int OFFSET_DATE_TIME = -54;
    public static final int COMPACT = -55;
    public static final int JAVA_SERIALIZABLE = -100;
    public static final int EXTERNALIZABLE = -101;
    public static final int JSON = -130;

    /** What to add to a type from {@link #BYTE} to {@link #STRING} for that of its array. */
    public static final int TO_ARRAY = -9;

    /** The JDK's classes that have an id of their own. Their subclasses have none. */
    public static final Map<Integer, Class<?>> CLASSES = Stream.of(
                    from(BYTE, Byte.class, Boolean.class, Character.class, Short.class, Integer.class, Long.class),
                    from(FLOAT, Float.class, Double.class, String.class),
                    from(BYTE_ARRAY, byte[].class, boolean[].class, char[].class, short[].class, int[].class),
                    from(LONG + TO_ARRAY, long[].class, float[].class, double[].class, String[].class),
                    from(UUID, UUID.class, SimpleEntry.class, SimpleImmutableEntry.class, Class.class),
                    from(DATE, Date.class, BigInteger.class, BigDecimal.class, Object[].class),
                    from(-29, ArrayList.class, LinkedList.class, CopyOnWriteArrayList.class),
                    from(-32, HashMap.class, ConcurrentSkipListMap.class, ConcurrentHashMap.class),
                    from(-35, LinkedHashMap.class, TreeMap.class, HashSet.class, TreeSet.class),
                    from(-39, LinkedHashSet.class, CopyOnWriteArraySet.class, ConcurrentSkipListSet.class),
                    from(-42, ArrayDeque.class, LinkedBlockingQueue.class, ArrayBlockingQueue.class),
                    from(-45, PriorityBlockingQueue.class, DelayQueue.class, SynchronousQueue.class),
                    from(-48, LinkedTransferQueue.class, PriorityQueue.class, Optional.class),
                    from(LOCAL_DATE, LocalDate.class, LocalTime.class, LocalDateTime.class, OffsetDateTime.class),
                    from(-102, ByteBuffer.class))
            .flatMap(run -> run)
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final Map<Class<?>, Integer> IDS =
            CLASSES.keySet().stream().collect(Collectors.toUnmodifiableMap(CLASSES::get, id -> id));

    private TypeId() {}

    /** The id of one of {@link #CLASSES}, and {@link #NULL} for any other. */
    public static int of(Class<?> type) {
        return IDS.getOrDefault(type, NULL);
    }

    /** The id in a whole serialized object. */
    public static int of(byte[] data) {
        return ByteBuffer.wrap(data).getInt(Data.TYPE_OFFSET);
    }

    /** Whether an id is that of a JDK class with this supertype. */
    public static boolean is(int id, Class<?> supertype) {
        Class<?> type = CLASSES.get(id);
        return type != null && supertype.isAssignableFrom(type);
    }

    /** Whether a collection or map of this type has its comparator before its count. */
    public static boolean hasComparator(int id) {
        return is(id, SortedSet.class)
                || is(id, SortedMap.class)
                || is(id, PriorityQueue.class)
                || is(id, PriorityBlockingQueue.class);
    }

    /** Whether it is null, or a type that {@link Scalars} knows. */
    public static boolean isScalar(int id) {
        return id == NULL
                || (id <= BYTE && id >= STRING)
                || id == UUID
                || (id <= DATE && id >= BIG_DECIMAL)
                || (id <= LOCAL_DATE && id >= OFFSET_DATE_TIME);
    }

    /** Classes whose ids count down from the first. */
    private static Stream<Map.Entry<Integer, Class<?>>> from(int first, Class<?>... types) {
        return IntStream.range(0, types.length).mapToObj(i -> entry(first - i, types[i]));
    }
}
