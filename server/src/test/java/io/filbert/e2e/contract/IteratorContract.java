package io.filbert.e2e.contract;

import static io.filbert.e2e.contract.Samples.entries;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.impl.proxy.ClientMapProxy;
import com.hazelcast.map.IMap;
import io.filbert.e2e.contract.Samples.OrderKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An iterator returns exactly once each entry that is present throughout. */
interface IteratorContract extends ContractTarget {
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 10_000})
    default void iteratorReturnsEveryEntry(int fetchSize) {
        IMap<Integer, String> map = newMap();
        map.putAll(entries(0, 3000));
        var seen = new HashMap<Integer, String>();
        map.iterator(fetchSize)
                .forEachRemaining(entry ->
                        assertThat(seen.put(entry.getKey(), entry.getValue())).isNull());
        assertThat(seen).isEqualTo(entries(0, 3000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void partitionIteratorsReturnTheirOwnEntries(boolean prefetchValues) {
        IMap<Integer, String> map = newMap();
        map.putAll(entries(0, 3000));
        var seen = new ArrayList<Integer>();
        for (int partition = 0;
                partition < client().getPartitionService().getPartitions().size();
                partition++) {
            var entries = ((ClientMapProxy<Integer, String>) map).iterator(5, partition, prefetchValues);
            while (entries.hasNext()) {
                Map.Entry<Integer, String> entry = entries.next();
                int key = entry.getKey();
                assertThat(entry.getValue()).isEqualTo("v" + key);
                assertThat(client().getPartitionService().getPartition(key).getPartitionId())
                        .isEqualTo(partition);
                seen.add(key);
            }
        }
        assertThat(seen.stream().sorted().toList()).isEqualTo(range(0, 3000));
    }

    @Test
    default void iteratorSurvivesGrowth() {
        IMap<OrderKey, Integer> map = newMap();
        map.putAll(inOnePartition(0, 1000));
        List<Integer> seen = iterate(map, step -> {
            if (step % 100 == 50 && step < 1000) {
                int from = 1000 + step / 100 * 1500;
                map.putAll(inOnePartition(from, from + 1500));
            }
        });
        assertThat(seen).doesNotHaveDuplicates();
        assertThat(seen.stream().filter(order -> order < 1000).sorted().toList())
                .isEqualTo(range(0, 1000));
    }

    @Test
    default void iteratorSurvivesShrinking() {
        IMap<OrderKey, Integer> map = newMap();
        map.putAll(inOnePartition(0, 10_500));
        List<Integer> seen = iterate(map, step -> {
            if (step % 50 == 25 && step < 500) {
                int from = 500 + step / 50 * 1000;
                inOnePartition(from, from + 1000).keySet().stream()
                        .map(key -> map.deleteAsync(key).toCompletableFuture())
                        .toList()
                        .forEach(CompletableFuture::join);
            }
        });
        assertThat(map.size()).isEqualTo(500);
        assertThat(seen).doesNotHaveDuplicates();
        assertThat(seen.stream().filter(order -> order < 500).sorted().toList()).isEqualTo(range(0, 500));
    }

    @Test
    default void iteratorEndsWhenTheMapIsCleared() {
        IMap<OrderKey, Integer> map = newMap();
        map.putAll(inOnePartition(0, 10_000));
        List<Integer> seen = iterate(map, step -> {
            if (step == 100) {
                map.clear();
            }
        });
        assertThat(seen).doesNotHaveDuplicates().hasSizeBetween(101, 9999);
    }

    /** One partition, so that the table under the cursor is the one that changes. */
    private static Map<OrderKey, Integer> inOnePartition(int from, int to) {
        var entries = new HashMap<OrderKey, Integer>();
        range(from, to).forEach(order -> entries.put(new OrderKey(order, "the only customer"), order));
        return entries;
    }

    private static List<Integer> iterate(IMap<OrderKey, Integer> map, IntConsumer beforeStep) {
        var seen = new ArrayList<Integer>();
        Iterator<Map.Entry<OrderKey, Integer>> iterator = map.iterator(20);
        while (iterator.hasNext()) {
            beforeStep.accept(seen.size());
            seen.add(iterator.next().getKey().order());
        }
        return seen;
    }

    private static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }
}
