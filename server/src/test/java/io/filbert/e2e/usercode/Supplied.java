package io.filbert.e2e.usercode;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.IFunction;
import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.ExtendedMapEntry;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import com.hazelcast.nio.serialization.DataSerializableFactory;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import com.hazelcast.projection.Projection;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.extractor.ValueCollector;
import com.hazelcast.query.extractor.ValueExtractor;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;

/** The classes that the tests put on their members. */
public final class Supplied {
    public static final String SERIALIZATION =
            "data-serializable-factories: [{factory-id: 7, class-name: '" + Factory.class.getName() + "'}]";

    public static final String MAPS = "map: {" + Callers.BLOCKS
            + ", 'people*': {attributes: {letter: {extractor-class-name: '" + Letters.class.getName()
            + "'}}, indexes: [{type: HASH, attributes: [letter]}, {attributes: [age]}]}}";

    private Supplied() {}

    /** Adds to a number, and returns the sum. */
    public record Add(int amount) implements EntryProcessor<Integer, Integer, Integer> {
        @Override
        public Integer process(Map.Entry<Integer, Integer> entry) {
            int sum = amount + (entry.getValue() == null ? 0 : entry.getValue());
            entry.setValue(sum);
            return sum;
        }
    }

    /** Adds 1, after the first file has been made and once the second is there. */
    public record AddWhenTold(String started, String allowed) implements EntryProcessor<Integer, Integer, Integer> {
        @Override
        public Integer process(Map.Entry<Integer, Integer> entry) {
            try {
                Files.writeString(Path.of(started), "x", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                for (int i = 0; i < 6000 && !Files.exists(Path.of(allowed)); i++) {
                    Thread.sleep(10);
                }
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
            return new Add(1).process(entry);
        }
    }

    /** Returns so many bytes in place of another's result. */
    public record Padded(EntryProcessor<Integer, Integer, Integer> inner, int bytes)
            implements EntryProcessor<Integer, Integer, byte[]> {
        @Override
        public byte[] process(Map.Entry<Integer, Integer> entry) {
            inner.process(entry);
            return new byte[bytes];
        }
    }

    public record Peek(boolean writes) implements EntryProcessor<Integer, Integer, Integer>, ReadOnly {
        @Override
        public Integer process(Map.Entry<Integer, Integer> entry) {
            return writes ? entry.setValue(-1) : entry.getValue();
        }

        @Override
        public EntryProcessor<Integer, Integer, Integer> getBackupProcessor() {
            return null;
        }
    }

    /** Without a time-to-live, it keeps the deadline. */
    public record SetWithTtl(int value, Long ttlSeconds) implements EntryProcessor<Integer, Integer, Void> {
        @Override
        public Void process(Map.Entry<Integer, Integer> entry) {
            var extended = (ExtendedMapEntry<Integer, Integer>) entry;
            if (ttlSeconds == null) {
                extended.setValueWithoutChangingExpiryTime(value);
            } else {
                extended.setValue(value, ttlSeconds, SECONDS);
            }
            return null;
        }
    }

    /** It never calls {@code setValue}. */
    public record Append(String item) implements EntryProcessor<Integer, List<String>, Integer> {
        @Override
        public Integer process(Map.Entry<Integer, List<String>> entry) {
            if (!item.isEmpty()) {
                entry.getValue().add(item);
            }
            return entry.getValue().size();
        }
    }

    public static final class NamesInstance
            implements EntryProcessor<Integer, Integer, String>, HazelcastInstanceAware {
        private transient HazelcastInstance instance;

        @Override
        public void setHazelcastInstance(HazelcastInstance given) {
            instance = given;
        }

        @Override
        public String process(Map.Entry<Integer, Integer> entry) {
            return instance != null && entry.getKey() > 0 ? instance.getName() : "unused";
        }
    }

    public static final class Refusal extends RuntimeException {
        public Refusal(String message) {
            super(message);
        }
    }

    public static EntryProcessor<Integer, Integer, Integer> setThenThrow() {
        return entry -> {
            entry.setValue(-1);
            throw new Refusal("not today");
        };
    }

    public static EntryProcessor<Integer, Integer, Integer> remove() {
        return entry -> entry.setValue(null);
    }

    public static EntryProcessor<Integer, String, String> replaceWith(String value) {
        return entry -> entry.setValue(value);
    }

    /** Returns whatever it carries. */
    public record Echo(Object payload) implements EntryProcessor<Integer, Integer, Object> {
        @Override
        public Object process(Map.Entry<Integer, Integer> entry) {
            return payload;
        }
    }

    public record Doubling() implements BiFunction<Integer, Integer, Integer>, Serializable {
        @Override
        public Integer apply(Integer key, Integer value) {
            return 2 * value;
        }
    }

    /** Neither is Serializable, so both are Compact. No client ever writes the second. */
    public record Point(int x, int y) {}

    public record Sum(long total) {}

    public static EntryProcessor<Integer, Object, Object> sumUp() {
        return entry -> entry.setValue(new Sum((long) ((Point) entry.getValue()).x() + ((Point) entry.getValue()).y()));
    }

    public static final class Negate implements EntryProcessor<Integer, Integer, Integer>, IdentifiedDataSerializable {
        @Override
        public Integer process(Map.Entry<Integer, Integer> entry) {
            return entry.setValue(-entry.getValue());
        }

        @Override
        public int getFactoryId() {
            return 7;
        }

        @Override
        public int getClassId() {
            return 1;
        }

        @Override
        public void writeData(ObjectDataOutput out) {}

        @Override
        public void readData(ObjectDataInput in) {}
    }

    public static final class Factory implements DataSerializableFactory {
        @Override
        public IdentifiedDataSerializable create(int typeId) {
            return new Negate();
        }
    }

    public enum Role {
        USER,
        ADMIN
    }

    public record Person(String name, int age, Role role, List<String> tags) implements Serializable {}

    /** Gives each letter of a person's name. */
    public static final class Letters implements ValueExtractor<Person, String> {
        @Override
        @SuppressWarnings({"unchecked", "rawtypes"}) // As the interface has it.
        public void extract(Person person, String argument, ValueCollector collector) {
            person.name().chars().forEach(letter -> collector.addObject(Character.toString(letter)));
        }
    }

    public static EntryProcessor<Integer, Person, Integer> birthday() {
        return entry -> {
            Person old = entry.getValue();
            return entry.setValue(new Person(old.name(), old.age() + 1, old.role(), old.tags()))
                    .age();
        };
    }

    public static Predicate<Integer, Person> ofEvenAge() {
        return entry -> entry.getValue().age() % 2 == 0;
    }

    public static Projection<Map.Entry<Integer, Person>, String> shoutedName() {
        return entry -> entry.getValue().name().toUpperCase(Locale.ROOT);
    }

    /** Fails on a negative number. */
    public record Divides(int divisor) implements IFunction<Integer, Boolean> {
        @Override
        public Boolean apply(Integer item) {
            if (item < 0) {
                throw new Refusal("negative");
            }
            return item % divisor == 0;
        }
    }

    public record OldestFirst() implements Comparator<Map.Entry<Integer, Person>>, Serializable {
        @Override
        public int compare(Map.Entry<Integer, Person> one, Map.Entry<Integer, Person> other) {
            return Integer.compare(other.getValue().age(), one.getValue().age());
        }
    }

    /** Made by its name, which Hazelcast's own filter would not look at. The tests put it on the blacklist. */
    public static final class Forbidden implements EntryProcessor<Integer, Integer, Integer>, DataSerializable {
        @Override
        public Integer process(Map.Entry<Integer, Integer> entry) {
            return entry.setValue(-1);
        }

        @Override
        public void writeData(ObjectDataOutput out) {}

        @Override
        public void readData(ObjectDataInput in) {}
    }
}
