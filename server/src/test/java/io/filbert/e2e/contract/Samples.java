package io.filbert.e2e.contract;

import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SerializerConfig;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.ByteArraySerializer;
import com.hazelcast.nio.serialization.DataSerializable;
import com.hazelcast.nio.serialization.Portable;
import com.hazelcast.nio.serialization.PortableReader;
import com.hazelcast.nio.serialization.PortableWriter;
import com.hazelcast.partition.PartitionAware;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Keys and values in each serialization format. No member has these classes. */
@SuppressWarnings("removal") // Portable is deprecated, and still in use.
final class Samples {
    private static final int PORTABLE_FACTORY = 7;

    private Samples() {}

    /** Records are Compact unless they say otherwise. */
    record Address(String city, int zip) {}

    record Customer(long id, String name, boolean active, Address address) {}

    record Note(String text) implements Serializable {}

    /** Lies in the partition of its customer. */
    record OrderKey(int order, String customer) implements PartitionAware<String>, Serializable {
        @Override
        public String getPartitionKey() {
            return customer;
        }
    }

    /** Has a serializer of the user's, whose payload is the bare text and may be empty. */
    record Bare(String text) {}

    static final class BareSerializer implements ByteArraySerializer<Bare> {
        @Override
        public int getTypeId() {
            return 1_000_001;
        }

        @Override
        public byte[] write(Bare bare) {
            return bare.text().getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public Bare read(byte[] bytes) {
            return new Bare(bytes == null ? "" : new String(bytes, StandardCharsets.UTF_8));
        }
    }

    static final class PortableLabel implements Portable {
        private String text;

        PortableLabel(String text) {
            this.text = text;
        }

        @Override
        public int getFactoryId() {
            return PORTABLE_FACTORY;
        }

        @Override
        public int getClassId() {
            return 1;
        }

        @Override
        public void writePortable(PortableWriter writer) throws IOException {
            writer.writeString("text", text);
        }

        @Override
        public void readPortable(PortableReader reader) throws IOException {
            text = reader.readString("text");
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof PortableLabel label && label.text.equals(text);
        }

        @Override
        public int hashCode() {
            return text.hashCode();
        }
    }

    static final class Counter implements DataSerializable {
        private int count = 1;

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            out.writeInt(count);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            count = in.readInt();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Counter counter && counter.count == count;
        }

        @Override
        public int hashCode() {
            return count;
        }
    }

    static void register(SerializationConfig config) {
        config.addPortableFactory(PORTABLE_FACTORY, classId -> new PortableLabel(""));
        config.addSerializerConfig(
                new SerializerConfig().setTypeClass(Bare.class).setImplementation(new BareSerializer()));
    }

    /** Objects that are all different keys, though several have the same payload. */
    static List<Object> ofEveryType() {
        return List.of(
                (byte) 1,
                true,
                (short) 1,
                (char) 1,
                0,
                0f,
                1,
                Integer.MIN_VALUE,
                0L,
                0d,
                1L,
                Long.MAX_VALUE,
                Double.NaN,
                "",
                "1",
                "{}",
                "\0",
                "żółć, 榛子, 🌰",
                new byte[0],
                new byte[] {'1'},
                new boolean[] {true, false},
                new char[] {'a'},
                new short[] {1},
                new int[0],
                new int[] {1, 2},
                new long[] {1},
                new float[] {1},
                new double[] {1},
                new String[0],
                new String[] {"", "榛"},
                new UUID(1, 2),
                BigInteger.TEN.pow(40),
                new BigDecimal("1.50"),
                LocalDate.of(2024, 2, 29),
                LocalTime.NOON,
                OffsetDateTime.parse("2024-02-29T12:00:00.5+02:00"),
                new ArrayList<>(List.of(1, "two")),
                new HashMap<>(Map.of("a", 1)),
                new HazelcastJsonValue("{}"),
                new HazelcastJsonValue("{ \"a\": [1, 2.0, \"榛\"] }"),
                new Customer(7, "Zoë", true, new Address("Turin", 10121)),
                new Customer(7, null, false, null),
                new Note("serializable"),
                new OrderKey(1, "ada"),
                new Bare(""),
                new Bare("1"),
                new PortableLabel("portable"),
                new Counter());
    }

    /** Returns {@code key -> "v" + key} for the keys in a range. */
    static Map<Integer, String> entries(int from, int to) {
        var entries = new TreeMap<Integer, String>();
        for (int key = from; key < to; key++) {
            entries.put(key, "v" + key);
        }
        return entries;
    }
}
