package io.filbert.e2e.contract;

import static io.filbert.e2e.harness.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import io.filbert.e2e.contract.Samples.Address;
import io.filbert.e2e.contract.Samples.Customer;
import io.filbert.e2e.contract.Samples.OrderKey;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Keys and values of every type and size come back as they were sent. */
interface DataTypeContract extends ContractTarget {
    @Test
    default void everyTypeOfKeyWithEveryTypeOfValue() {
        IMap<Object, Object> map = newMap();
        List<Object> samples = Samples.ofEveryType();
        Object previous = null;
        for (Object value : samples) {
            for (Object key : samples) {
                assertThat(map.put(key, value)).as("at key %s", key).isEqualTo(previous);
            }
            previous = value;
        }
        assertThat(map.size()).isEqualTo(samples.size());
    }

    @Test
    default void everyTypeComesBackFromScans() {
        IMap<Object, Object> map = newMap();
        List<Object> samples = Samples.ofEveryType();
        samples.forEach(sample -> map.set(sample, sample));
        assertThat(new ArrayList<>(map.keySet())).containsExactlyInAnyOrderElementsOf(samples);
        assertThat(new ArrayList<>(map.values())).containsExactlyInAnyOrderElementsOf(samples);
        var iterated = new ArrayList<Object>();
        for (Map.Entry<Object, Object> entry : map) {
            assertThat(entry.getValue()).isEqualTo(entry.getKey());
            iterated.add(entry.getKey());
        }
        assertThat(iterated).containsExactlyInAnyOrderElementsOf(samples);
    }

    @Test
    default void valuesOfEveryTypeEqualOnlyThemselves() {
        IMap<String, Object> map = newMap();
        List<Object> samples = Samples.ofEveryType();
        for (int stored = 0; stored < samples.size(); stored++) {
            Object value = samples.get(stored);
            map.set("k", value);
            assertThat(map.containsValue(value)).as("contains %s", value).isTrue();
            for (int offered = 0; offered < samples.size(); offered++) {
                assertThat(map.replace("k", samples.get(offered), value))
                        .as("%s against %s", value, samples.get(offered))
                        .isEqualTo(offered == stored);
            }
        }
    }

    @Test
    default void integerOneIsNotLongOne() {
        IMap<Object, Object> map = newMap();
        map.set(1, 1);
        assertThat(map.get(1L)).isNull();
        assertThat(map.containsValue(1L)).isFalse();
        assertThat(map.remove(1, 1L)).isFalse();
        map.set(1L, 1L);
        assertThat(new HashMap<>(map)).isEqualTo(Map.of(1, 1, 1L, 1L));
    }

    @Test
    default void partitionAwareKeysKeepTheirPartition() {
        IMap<OrderKey, Integer> map = newMap();
        var expected = new HashMap<OrderKey, Integer>();
        for (int order = 0; order < 3000; order++) {
            expected.put(new OrderKey(order, "customer " + order % 2), order);
        }
        map.putAll(expected);
        assertThat(map.getAll(expected.keySet())).isEqualTo(expected);
        assertThat(new HashMap<>(map)).isEqualTo(expected);
        // This set compares serialized keys.
        assertThat(map.keySet().contains(new OrderKey(8, "customer 0"))).isTrue();
        assertThat(map.remove(new OrderKey(7, "customer 1"))).isEqualTo(7);
        assertThat(map.get(new OrderKey(8, "customer 1"))).isNull();
    }

    @Test
    default void aSecondClientFetchesCompactSchemas() {
        IMap<Address, Object> map = newMap();
        var key = new Address("Oslo", 150);
        var customer = new Customer(1, "Åse", true, key);
        GenericRecord classless = GenericRecordBuilder.compact("type of " + map.getName())
                .setString("żółć", "text")
                .setArrayOfInt64("b", new long[] {1, 2})
                .setNullableBoolean("Z", null)
                .build();
        map.set(key, customer);
        map.set(new Address("Bergen", 5003), classless);
        try (Client reader = newClient()) {
            assertThat(new ArrayList<>(reader.map(map.getName()).values()))
                    .containsExactlyInAnyOrder(customer, classless);
        }
    }

    @Test
    default void valuesFromNothingToSeveralMegabytes() {
        IMap<Integer, byte[]> map = newMap();
        IntStream aroundPowersOfTwo = IntStream.rangeClosed(9, 20)
                .flatMap(bit -> IntStream.of(-13, -1, 0, 1).map(d -> (1 << bit) + d));
        int[] sizes = IntStream.concat(
                        IntStream.concat(IntStream.range(0, 300), aroundPowersOfTwo), IntStream.of(2 * MIB, 5_000_001))
                .toArray();
        for (int size : sizes) {
            map.set(size, Bytes.random(size, size));
        }
        for (int size : sizes) {
            assertThat(map.get(size)).as("%d bytes", size).isEqualTo(Bytes.random(size, size));
        }
    }

    @Test
    default void oneValueGrowsAndShrinks() {
        IMap<String, byte[]> map = newMap();
        byte[] previous = null;
        for (int size : new int[] {10, 3 * MIB, 0, 70_000, 70_000, 70_001, 200, MIB, 1}) {
            byte[] value = Bytes.random(previous == null ? 0 : previous.length, size);
            assertThat(map.put("k", value)).isEqualTo(previous);
            previous = value;
        }
    }

    @Test
    default void largeValuesAreComparedToTheLastByte() {
        IMap<String, byte[]> map = newMap();
        byte[] value = Bytes.random(1, 2 * MIB);
        byte[] almost = value.clone();
        almost[almost.length - 1]++;
        map.set("k", value);
        assertThat(map.containsValue(almost)).isFalse();
        assertThat(map.remove("k", almost)).isFalse();
        assertThat(map.replace("k", value, almost)).isTrue();
        assertThat(map.containsValue(almost)).isTrue();
        assertThat(map.remove("k", almost)).isTrue();
    }

    @Test
    default void keysUpToAMegabyte() {
        IMap<String, Integer> map = newMap();
        var expected = new HashMap<String, Integer>();
        for (int size : new int[] {127, 128, 255, 256, 257, 8192, 65_535, 65_536, MIB}) {
            expected.put("k".repeat(size - 1) + "a", size);
            expected.put("k".repeat(size - 1) + "b", -size);
        }
        expected.forEach(map::set);
        assertThat(expected.equals(new HashMap<>(map)))
                .as("the entries are those written")
                .isTrue();
        expected.forEach((key, value) -> assertThat(map.remove(key)).isEqualTo(value));
        assertThat(map.isEmpty()).isTrue();
    }
}
