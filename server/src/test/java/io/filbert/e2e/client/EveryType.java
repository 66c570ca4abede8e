package io.filbert.e2e.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.testing.WrongType;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SerializerConfig;
import com.hazelcast.core.HazelcastJsonValue;
import io.filbert.client.ClientBuilder;
import io.filbert.client.serialization.ByteArraySerializer;
import io.filbert.client.serialization.JsonValue;
import io.filbert.client.serialization.ObjectDataInput;
import io.filbert.client.serialization.ObjectDataOutput;
import io.filbert.client.serialization.StreamSerializer;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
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
import java.util.Set;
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
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A value of each type that the two Java clients share, and the settings that each needs for them. */
@SuppressWarnings({"ArrayRecordComponent", "JdkObsolete", "JavaUtilDate"})
final class EveryType {
    private static final OffsetDateTime MOMENT = OffsetDateTime.parse("2024-02-29T23:59:58.123456789-03:30");

    private EveryType() {}

    /** A value as Filbert's client has it, and as Hazelcast's does. */
    record Pair(Object ours, Object theirs) {}

    record Empty() {}

    record Primitives(boolean z, byte b, char c, short s, int i, long l, float f, double d, boolean a, int h) {}

    record Boxes(Boolean z, Byte b, Character c, Short s, Integer i, Long l, Float f, Double d) {}

    record Others(
            String text,
            BigDecimal sum,
            LocalTime time,
            LocalDate day,
            LocalDateTime local,
            OffsetDateTime zoned,
            TimeUnit unit,
            Primitives inner) {}

    record OfPrimitives(boolean[] z, byte[] b, char[] c, short[] s, int[] i, long[] l, float[] f, double[] d) {}

    record OfObjects(
            Boolean[] z, Byte[] b, Character[] c, String[] texts, LocalDate[] days, TimeUnit[] units, Boxes[] boxes) {}

    record Containers(
            List<String> texts,
            ArrayList<Byte> bytes,
            Set<Integer> numbers,
            Map<TimeUnit, Boxes> byUnit,
            HashMap<String, Long> counts) {}

    record Text(String second, String first) {}

    record Saved(String name, int[] marks) implements Serializable {}

    /** Has a serializer that makes an array. */
    record Packed(String text) {}

    /** Has a serializer that streams. */
    record Streamed(int number, String text, long[] numbers, Object rest) {}

    public static final class External implements Externalizable {
        String text = "external";

        public External() {}

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeUTF(text);
            out.writeObject(7);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            text = in.readUTF();
            in.readObject();
        }
    }

    static List<Pair> all() {
        List<Pair> pairs = new ArrayList<>();
        Stream.of(simple(), collections(), records(), serialized())
                .flatMap(List::stream)
                .forEach(value -> pairs.add(new Pair(value, value)));
        pairs.add(new Pair(new JsonValue("{\"é\": [1]}"), new HazelcastJsonValue("{\"é\": [1]}")));
        return pairs;
    }

    static ClientBuilder configure(ClientBuilder builder) {
        return builder.allowJavaSerialization("java.**", "io.filbert.e2e.client.*", WrongType.class.getName())
                .serializer(Packed.class, new PackedSerializer())
                .serializer(Streamed.class, new StreamedSerializer());
    }

    static void configure(SerializationConfig config) {
        config.addSerializerConfig(
                new SerializerConfig().setTypeClass(Packed.class).setImplementation(new PackedSerializer()));
        config.addSerializerConfig(
                new SerializerConfig().setTypeClass(Streamed.class).setImplementation(new StreamedSerializer()));
    }

    private static List<Object> simple() {
        return List.of(
                (byte) -1,
                true,
                'é',
                (short) -2,
                Integer.MIN_VALUE,
                Long.MAX_VALUE,
                1.5f,
                -0.0,
                "",
                "aé€😀\0",
                new byte[0],
                new byte[] {1, -1},
                new boolean[] {true, false},
                new char[] {'a', '€'},
                new short[] {-1},
                new int[] {1, -2},
                new long[] {3},
                new float[] {4},
                new double[] {5},
                new String[] {"a", null, ""},
                new Object[] {1, null, "a", new Object[] {2L}},
                new UUID(1, -2),
                String.class,
                new Date(-1),
                new BigInteger("-123456789012345678901234567890"),
                new BigDecimal("1.2300E-7"),
                Optional.of("a"),
                Optional.empty(),
                MOMENT,
                MOMENT.toLocalDate(),
                MOMENT.toLocalTime(),
                MOMENT.toLocalDateTime(),
                ByteBuffer.wrap(new byte[] {1, 2}),
                new AbstractMap.SimpleEntry<>(1, null),
                new AbstractMap.SimpleImmutableEntry<>("a", 2));
    }

    private static List<Object> collections() {
        List<Integer> items = List.of(3, 1, 2);
        Map<String, Integer> entries = new TreeMap<>(Map.of("a", 1, "b", 2));
        TreeSet<Integer> reversed = new TreeSet<>(Comparator.reverseOrder());
        reversed.addAll(items);
        return List.of(
                new ArrayList<>(Arrays.asList(1, null, new Text("a", "b"), new Empty(), "end")),
                new LinkedList<>(items),
                new CopyOnWriteArrayList<>(items),
                new HashSet<>(items),
                new LinkedHashSet<>(items),
                new TreeSet<>(items),
                reversed,
                new CopyOnWriteArraySet<>(items),
                new ConcurrentSkipListSet<>(items),
                new ArrayDeque<>(items),
                new LinkedBlockingQueue<>(items),
                new ArrayBlockingQueue<>(3, false, items),
                new PriorityBlockingQueue<>(items),
                new PriorityQueue<>(items),
                new LinkedTransferQueue<>(items),
                new DelayQueue<>(),
                new SynchronousQueue<>(),
                new HashMap<>(entries),
                new LinkedHashMap<>(entries),
                entries,
                new ConcurrentHashMap<>(entries),
                new ConcurrentSkipListMap<>(entries));
    }

    private static List<Object> records() {
        Primitives primitives = new Primitives(true, (byte) -1, '€', (short) -2, -3, -4, 5.5f, 6.5, false, 7);
        Boxes boxes = new Boxes(true, (byte) 1, '\uffff', (short) 2, 3, 4L, 5f, 6d);
        Boxes nulls = new Boxes(null, null, null, null, null, null, null, null);
        List<Object> records = new ArrayList<>(List.of(
                new Empty(),
                primitives,
                boxes,
                nulls,
                new Others(
                        "é",
                        BigDecimal.TEN,
                        MOMENT.toLocalTime(),
                        MOMENT.toLocalDate(),
                        MOMENT.toLocalDateTime(),
                        MOMENT,
                        TimeUnit.DAYS,
                        primitives),
                new Others(null, null, null, null, null, null, null, null),
                new OfPrimitives(
                        new boolean[] {true, false, true, true, false, false, false, false, true},
                        new byte[] {1},
                        new char[] {'€'},
                        new short[] {2},
                        new int[0],
                        new long[] {3, 4},
                        new float[] {5},
                        null),
                new OfObjects(
                        new Boolean[] {true, null},
                        new Byte[] {null, 1},
                        new Character[] {'a'},
                        new String[] {"x".repeat(300), null, ""},
                        new LocalDate[0],
                        new TimeUnit[] {null, TimeUnit.HOURS},
                        new Boxes[] {boxes, null, nulls}),
                new Containers(
                        Arrays.asList("a", null),
                        new ArrayList<>(List.of((byte) 1)),
                        new HashSet<>(List.of(1, 2)),
                        Map.of(TimeUnit.DAYS, boxes),
                        new HashMap<>()),
                new Containers(null, null, null, null, null)));
        // Offsets change their width at these lengths.
        IntStream.of(245, 246, 247, 65_525, 65_526, 65_527)
                .forEach(length -> records.add(new Text("x".repeat(length), "y")));
        return records;
    }

    private static List<Object> serialized() {
        return List.of(
                TimeUnit.DAYS,
                List.of(1, 2),
                Instant.EPOCH,
                new Integer[] {1, null},
                new Saved("a", new int[] {1}),
                new External(),
                new ArrayList<>(List.of(new External(), TimeUnit.DAYS, "end")),
                new Packed("é"),
                new Streamed(1, null, new long[] {2}, new Packed("a")));
    }

    private static final class PackedSerializer
            implements ByteArraySerializer<Packed>, com.hazelcast.nio.serialization.ByteArraySerializer<Packed> {
        @Override
        public int getTypeId() {
            return 1;
        }

        @Override
        public byte[] write(Packed packed) {
            return packed.text.getBytes(UTF_8);
        }

        @Override
        public Packed read(byte[] bytes) {
            return new Packed(new String(bytes, UTF_8));
        }
    }

    private static final class StreamedSerializer
            implements StreamSerializer<Streamed>, com.hazelcast.nio.serialization.StreamSerializer<Streamed> {
        @Override
        public int getTypeId() {
            return 2;
        }

        @Override
        public void write(ObjectDataOutput out, Streamed value) {
            out.writeInt(value.number);
            out.writeString(value.text);
            out.writeLongArray(value.numbers);
            out.writeObject(value.rest);
        }

        @Override
        public void write(com.hazelcast.nio.ObjectDataOutput out, Streamed value) throws IOException {
            out.writeInt(value.number);
            out.writeString(value.text);
            out.writeLongArray(value.numbers);
            out.writeObject(value.rest);
        }

        @Override
        public Streamed read(ObjectDataInput in) {
            return new Streamed(in.readInt(), in.readString(), in.readLongArray(), in.readObject());
        }

        @Override
        public Streamed read(com.hazelcast.nio.ObjectDataInput in) throws IOException {
            return new Streamed(in.readInt(), in.readString(), in.readLongArray(), in.readObject());
        }
    }
}
