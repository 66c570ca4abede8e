package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.multimap.MultiMap;
import io.filbert.e2e.harness.Heard;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** MultiMap. */
interface MultiMapContract extends ContractTarget {
    @Test
    default void aKeyHasEachValueOnceByDefault() {
        MultiMap<Object, Object> tags = newMultiMap(false);
        List<Object> values = Samples.ofEveryType();
        values.forEach(value -> assertThat(tags.put("a", value)).isTrue());
        values.forEach(value -> assertThat(tags.put("a", value)).isFalse());
        tags.put(7, "seven");

        assertThat(tags.get("a").toArray()).containsExactlyInAnyOrder(values.toArray());
        assertThat(tags.get("b")).isEmpty();
        assertThat(List.of(tags.valueCount("a"), tags.valueCount("b"), tags.size()))
                .containsExactly(values.size(), 0, values.size() + 1);
        assertThat(tags.keySet().toArray()).containsExactlyInAnyOrder("a", 7);
        assertThat(List.of(tags.containsKey(7), tags.containsValue("seven"), tags.containsEntry(7, "seven")))
                .containsOnly(true);
        assertThat(List.of(tags.containsKey(8), tags.containsValue("eight"), tags.containsEntry("a", "seven")))
                .containsOnly(false);
        assertThat(tags.remove("a", values.get(0))).isTrue();
        assertThat(tags.remove("a", values.get(0))).isFalse();
        assertThat(tags.remove("a")).hasSize(values.size() - 1);
        assertThat(tags.remove("a")).isEmpty();
        assertThat(List.copyOf(tags.entrySet())).containsExactly(Map.entry(7, "seven"));
        tags.delete(7);
        assertThat(tags.size()).isZero();
    }

    @Test
    default void aListOfValuesKeepsTheirOrderAndRepeats() {
        MultiMap<String, Integer> log = newMultiMap(true);
        List.of(3, 1, 3, 2, 3).forEach(value -> assertThat(log.put("a", value)).isTrue());

        assertThat(log.remove("a", 3)).isTrue();
        assertThat(log.containsEntry("a", 3)).isTrue();
        assertThat(log.get("a")).containsExactly(1, 3, 2, 3);
        assertThat(log.values()).containsExactly(1, 3, 2, 3);
        assertThat(log.remove("a")).containsExactly(1, 3, 2, 3);
        assertThat(log.containsEntry("a", 3)).isFalse();
    }

    @Test
    default void manyValuesArePutAndRemovedTogether() {
        MultiMap<Integer, Integer> log = newMultiMap(true);
        List<Integer> many = IntStream.range(0, 10_000).boxed().toList();
        Map<Integer, Collection<? extends Integer>> all = new HashMap<>(Map.of(-1, many, -2, many));
        IntStream.range(0, 600).forEach(key -> all.put(key, List.of(key, key + 1)));
        log.putAllAsync(all).toCompletableFuture().join();

        assertThat(log.size()).isEqualTo(21_200);
        assertThat(log.keySet().toArray()).hasSize(602).doesNotHaveDuplicates();
        assertThat(log.values()).hasSize(21_200);
        assertThat(log.get(599)).containsExactly(599, 600);
        assertThat(log.containsValue(9999)).isTrue();
        assertThat(List.copyOf(log.get(-1))).isEqualTo(many);
        assertThat(List.copyOf(log.remove(-1))).isEqualTo(many);
        log.delete(-2);
        assertThat(log.size()).isEqualTo(1200);
        log.clear();
        assertThat(log.keySet()).isEmpty();
    }

    @Test
    default void aLockedKeyOfAMultiMapKeepsOtherWritersOutAndOutlastsAClear() throws Exception {
        MultiMap<String, Integer> tags = newMultiMap(false);
        tags.put("free", 0);
        tags.lock("k");
        tags.lock("k");
        assertThat(tags.put("k", 1)).isTrue();
        assertThat(client().getMap(tags.getName()).isLocked("k")).isFalse();
        assertThat(CompletableFuture.supplyAsync(() -> tags.tryLock("k")).get()).isFalse();
        CompletableFuture<Boolean> writer = CompletableFuture.supplyAsync(() -> tags.put("k", 2));
        assertThatThrownBy(() -> writer.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);

        tags.clear();
        assertThat(tags.values()).containsExactly(1);
        tags.unlock("k");
        assertThat(tags.isLocked("k")).isTrue();
        tags.unlock("k");
        assertThat(writer.get(30, SECONDS)).isTrue();
        assertThatThrownBy(() -> tags.unlock("k")).isInstanceOf(IllegalMonitorStateException.class);

        assertThat(tags.tryLock("k", 1, SECONDS, 200, MILLISECONDS)).isTrue();
        Heard.soon().until(() -> !tags.isLocked("k"));
        tags.lock("k");
        CompletableFuture.runAsync(() -> tags.forceUnlock("k")).get();
        assertThat(tags.isLocked("k")).isFalse();
        client().getMap(tags.getName()).destroy();
    }

    @Test
    default void aMultiMapsListenersHearOfEachValue() {
        MultiMap<String, Integer> log = newMultiMap(true);
        Heard<String, Integer> all = new Heard<>();
        Heard<String, Integer> ofKey = new Heard<>();
        UUID id = log.addEntryListener(all.ofEntries(), true);
        log.addEntryListener(ofKey.ofEntries(), "a", false);

        log.put("a", 1);
        log.put("a", 2);
        log.put("a", 3);
        log.remove("a", 2);
        log.remove("a");
        all.expect(
                "ADDED a null>1",
                "ADDED a null>2",
                "ADDED a null>3",
                "REMOVED a 2>null",
                "REMOVED a 1>null",
                "REMOVED a 3>null");
        assertThat(ofKey.take(6)).containsOnly("ADDED a null>null", "REMOVED a null>null");
        log.put("b", 4);
        log.delete("b");
        log.put("b", 5);
        log.put("b", 6);
        all.expect("ADDED b null>4", "ADDED b null>5", "ADDED b null>6");
        log.clear();
        all.expect("CLEAR_ALL 1");
        assertThat(log.removeEntryListener(id)).isTrue();
    }

    private <K, V> MultiMap<K, V> newMultiMap(boolean ofLists) {
        String name = "multi-" + UUID.randomUUID();
        if (ofLists) {
            client().getConfig()
                    .addMultiMapConfig(
                            new MultiMapConfig(name).setValueCollectionType(MultiMapConfig.ValueCollectionType.LIST));
        }
        return client().getMultiMap(name);
    }
}
