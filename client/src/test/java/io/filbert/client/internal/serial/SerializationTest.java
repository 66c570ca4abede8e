package io.filbert.client.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.Data;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** What is refused, and how records evolve. That the bytes are Hazelcast's is tested beside its client, in the server. */
class SerializationTest {
    record Old(String name, int age, long gone, Integer boxed) {}

    record New(String name, Integer age, double added, int boxed) {}

    record Retyped(int name) {}

    record Unsupported(Thread id) {}

    record Order(UUID id, Instant at, List<UUID> parts, Payment payment) {}

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    static class Base {
        long id;
    }

    static final class Plain extends Base {
        final String name;
        transient Thread owner = Thread.currentThread();
        Base parent;

        Plain(String name) {
            this.name = name;
        }
    }

    static final class Resource implements AutoCloseable {
        @Override
        public void close() {}
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Tree(boolean leaf, int[] numbers, List<String> names, Map<String, Long> counts, Tree[] children) {}

    static final class Trap implements Serializable {
        static boolean sprung;

        @SuppressWarnings("unused")
        private void readObject(ObjectInputStream in) {
            sprung = true;
        }
    }

    private final Map<Long, Schema> schemas = new HashMap<>();

    @Test
    void aRecordMayGainAndLoseFields() {
        byte[] data = with(Map.of(Old.class, "person")).toData(new Old("Ada", 36, 1, 2));

        assertThat(read(with(Map.of(New.class, "person")), data)).isEqualTo(new New("Ada", 36, 0, 2));
        assertThatThrownBy(() -> read(with(Map.of(Retyped.class, "person")), data))
                .hasMessageContaining("another type in the field name");
        assertThatThrownBy(() -> read(with(Map.of()), data)).hasMessageContainingAll("person", "compactTypeName");
    }

    @Test
    void aNullDoesNotBecomeAZero() {
        byte[] data = with(Map.of(Old.class, "person")).toData(new Old("Ada", 36, 1, null));

        assertThatThrownBy(() -> read(with(Map.of(New.class, "person")), data))
                .hasMessageContaining("null in the field boxed");
    }

    @Test
    void aStoredTypeNameChoosesOnlyAPlainClassOfTheApplication() {
        for (Class<?> named : List.of(Trap.class, Resource.class, Thread.class, Payment.class)) {
            byte[] data = with(Map.of(Retyped.class, named.getName())).toData(new Retyped(1));

            assertThatThrownBy(() -> read(with(Map.of()), data)).hasMessageContaining("No record or plain class has");
        }
    }

    @Test
    void everydayValuesNeedNoSettings() {
        Order order = new Order(new UUID(1, 2), Instant.ofEpochSecond(3, 4), List.of(new UUID(5, 6)), new Card("7"));
        for (Object value : List.of(
                order,
                TimeUnit.DAYS,
                Instant.EPOCH,
                Duration.ofDays(1),
                List.of(),
                List.of(1, "a", Instant.EPOCH),
                Set.of(new UUID(1, 2), BigDecimal.TEN),
                Map.of("a", List.of(TimeUnit.DAYS)),
                Arrays.asList("a", "b"),
                Collections.unmodifiableList(new ArrayList<>(List.of(1))),
                Collections.unmodifiableMap(new TreeMap<>(Map.of("a", 1))),
                Stream.of(1, null).toList(),
                List.of(order),
                Map.of("a", Set.of(order)))) {
            assertThat(read(with(Map.of()), with(Map.of()).toData(value))).isEqualTo(value);
        }
    }

    @Test
    void aKeyHasTheSameBytesInEveryJvm() {
        record Tags(Set<String> names) {}
        List<String> sorted = List.of("a", "b", "c", "d", "e", "f");

        assertThat(with(Map.of()).toData(new Tags(Set.copyOf(sorted))))
                .isEqualTo(with(Map.of()).toData(new Tags(new LinkedHashSet<>(sorted))));
    }

    @Test
    void aPlainClassNeedsNoConstructorWithoutParameters() {
        Plain child = new Plain("child");
        child.id = 7;
        child.parent = new Plain("parent");

        Plain copy = (Plain) read(with(Map.of()), with(Map.of()).toData(child));

        assertThat(copy)
                .usingRecursiveComparison()
                .withStrictTypeChecking()
                .ignoringFields("owner", "parent.owner")
                .isEqualTo(child);
        assertThat(copy.owner).isNull();
    }

    @Test
    void listsThatShareTheirItemsCannotKeepTheReaderBusy() throws IOException {
        List<Object> doubled = List.of(1, 2);
        for (int i = 0; i < 40; i++) {
            doubled = List.of(doubled, doubled);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(Data.HEADER_BYTES)
                .putInt(0)
                .putInt(TypeId.JAVA_SERIALIZABLE)
                .array());
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(doubled);
        }

        assertThatThrownBy(() -> read(with(Map.of()), bytes.toByteArray()))
                .hasMessageContaining("share too many items");
    }

    @Test
    void whatCannotBeWrittenIsNamedWithTheRemedy() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        Map.of(
                        "a serializer for it",
                        new Resource(),
                        "the field id",
                        new Unsupported(null),
                        "allowJavaSerialization",
                        List.of(new Trap()),
                        "contains itself",
                        cycle)
                .forEach(
                        (text, value) -> assertThatThrownBy(() -> with(Map.of()).toData(value))
                                .isInstanceOf(SerializationException.class)
                                .hasMessageContaining(text));
    }

    @Test
    void javaSerializationRunsNoClassOffTheList() {
        byte[] data = with(Map.of(), "java.util.*", "io.filbert.**").toData(List.of(new Trap()));

        for (String allowed : List.of("java.util.*", "io.filbert.*", Trap.class.getName() + "s")) {
            assertThatThrownBy(() -> read(with(Map.of(), allowed), data)).hasMessageContaining("is not allowed");
        }
        assertThat(Trap.sprung).isFalse();
        read(with(Map.of(), "java.util.*", Trap.class.getName()), data);
        assertThat(Trap.sprung).isTrue();
    }

    @Property(seed = "1", tries = 20_000)
    boolean spoiledBytesGiveAValueOrASerializationException(@ForAll long seed) {
        Tree leaf = new Tree(true, new int[] {1, 2}, Arrays.asList("a", null), Map.of("k", 1L), null);
        List<Object> values = List.of(
                new Tree(false, null, List.of(), Map.of(), new Tree[] {leaf, null, leaf}),
                new TreeMap<>(Map.of("a", new ArrayList<>(List.of(1, "b", new long[] {1})))),
                List.of(Duration.ZERO, new int[] {1}));
        Serialization serialization = with(Map.of(), "java.util.*", "java.time.*");
        Random random = new Random(seed);
        byte[] data = serialization.toData(values.get(random.nextInt(values.size())));
        for (int i = random.nextInt(3); i >= 0; i--) {
            data[Data.TYPE_OFFSET + random.nextInt(data.length - Data.TYPE_OFFSET)] = (byte) random.nextInt();
        }
        try {
            read(serialization, data);
            return true;
        } catch (RuntimeException e) {
            return e instanceof SerializationException;
        }
    }

    private static Object read(Serialization serialization, byte[] data) {
        return serialization.toObject(data, 0, data.length);
    }

    private Serialization with(Map<Class<?>, String> names, String... allowed) {
        return new Serialization(
                new SerialSettings(Map.of(), names, List.of(allowed), getClass().getClassLoader()), new SchemaStore() {
                    @Override
                    public void publish(long id, Schema schema) {
                        schemas.put(id, schema);
                    }

                    @Override
                    public Schema fetch(long id) {
                        return schemas.get(id);
                    }
                });
    }
}
