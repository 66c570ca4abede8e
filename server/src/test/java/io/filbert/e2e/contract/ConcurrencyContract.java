package io.filbert.e2e.contract;

import static io.filbert.e2e.contract.Samples.entries;
import static io.filbert.e2e.harness.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Order and atomicity. */
interface ConcurrencyContract extends ContractTarget {
    @Test
    default void pipelinedCallsOnAKeyKeepTheirOrder() {
        IMap<Integer, Integer> map = newMap();
        int keys = 8;
        // Hazelcast assigns its partitions on first use, and reorders what it has to retry.
        assertThat(map.size()).isZero();
        var puts = new ArrayList<CompletableFuture<Integer>>();
        var gets = new ArrayList<CompletableFuture<Integer>>();
        for (int i = 0; i < 5000; i++) {
            puts.add(map.putAsync(i % keys, i).toCompletableFuture());
            gets.add(map.getAsync(i % keys).toCompletableFuture());
        }
        for (int i = 0; i < puts.size(); i++) {
            assertThat(puts.get(i).join()).isEqualTo(i < keys ? null : i - keys);
            assertThat(gets.get(i).join()).isEqualTo(i);
        }
    }

    @Test
    default void writesRightAfterAClearSurviveIt() {
        IMap<Integer, String> map = newMap();
        for (int round = 0; round < 3; round++) {
            map.putAll(entries(0, 20_000));
            map.clear();
            var puts = new ArrayList<CompletableFuture<String>>();
            entries(0, 1000)
                    .forEach((key, value) -> puts.add(map.putAsync(key, value).toCompletableFuture()));
            assertThat(puts.stream().map(CompletableFuture::join)).containsOnlyNulls();
            assertThat(new HashMap<>(map)).isEqualTo(entries(0, 1000));
        }
    }

    @Test
    default void countersLoseNoIncrement() throws Exception {
        IMap<Integer, Integer> map = newMap();
        try (Client other = newClient()) {
            List<IMap<Integer, Integer>> proxies = List.of(map, other.map(map.getName()));
            inParallel(6, thread -> {
                for (int i = 0; i < 300; i++) {
                    proxies.get(thread % 2).merge(i % 3, 1, Integer::sum);
                }
            });
        }
        assertThat(map.values()).containsExactly(600, 600, 600);
    }

    @Test
    default void oneRivalWinsEachPutIfAbsent() throws Exception {
        IMap<Integer, Integer> map = newMap();
        var winners = new ConcurrentHashMap<Integer, Integer>();
        try (Client other = newClient()) {
            List<IMap<Integer, Integer>> proxies = List.of(map, other.map(map.getName()));
            inParallel(4, thread -> {
                for (int key = 0; key < 500; key++) {
                    if (proxies.get(thread % 2).putIfAbsent(key, thread) == null) {
                        assertThat(winners.put(key, thread)).isNull();
                    }
                }
            });
        }
        assertThat(new HashMap<>(map)).hasSize(500).isEqualTo(winners);
    }

    @Test
    default void noReaderSeesHalfOfALargeWrite() throws Exception {
        IMap<String, byte[]> map = newMap();
        map.set("k", filledWith((byte) 0));
        try (Client other = newClient()) {
            List<IMap<String, byte[]>> proxies = List.of(map, other.map(map.getName()));
            inParallel(4, thread -> {
                for (int i = 0; i < 30; i++) {
                    proxies.get(thread % 2).set("k", filledWith((byte) (thread * 30 + i)));
                    byte[] seen = proxies.get(thread % 2).get("k");
                    assertThat(seen).isEqualTo(filledWith(seen[0]));
                }
            });
        }
    }

    private static byte[] filledWith(byte mark) {
        var value = new byte[300_000 + mark % 3];
        Arrays.fill(value, mark);
        return value;
    }
}
