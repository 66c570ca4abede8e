package io.filbert.e2e.contract;

import static io.filbert.e2e.contract.Samples.entries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.DistributedObject;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Calls on many keys, and the life of a map. */
interface WholeMapContract extends ContractTarget {
    @Test
    default void aNewMapIsEmpty() {
        IMap<Integer, String> map = newMap();
        map.clear();
        map.evictAll();
        map.flush();
        assertThat(map.size()).isZero();
        assertThat(map.isEmpty()).isTrue();
        assertThat(map.keySet()).isEmpty();
        assertThat(map.values()).isEmpty();
        assertThat(map.entrySet()).isEmpty();
        assertThat(map.getAll(Set.of(1, 2))).isEmpty();
        assertThat(map.containsValue("v")).isFalse();
        assertThat(map.iterator().hasNext()).isFalse();
    }

    @Test
    default void getAllLeavesOutMissingKeys() {
        IMap<Integer, String> map = newMap();
        map.putAll(entries(0, 3000));
        assertThat(map.getAll(entries(2000, 4000).keySet())).isEqualTo(entries(2000, 3000));
    }

    @Test
    default void putAllAndSetAllOverwrite() {
        IMap<Integer, String> map = newMap();
        map.putAll(Map.of(1, "old", 2, "old", 3, "old"));
        map.putAll(entries(0, 2));
        map.setAll(entries(2, 3));
        map.putAllAsync(entries(3, 500)).toCompletableFuture().join();
        assertThat(new HashMap<>(map)).isEqualTo(entries(0, 500));
    }

    @Test
    default void viewsHoldEveryEntryOnce() {
        IMap<Integer, String> map = newMap();
        Map<Integer, String> expected = entries(0, 20_000);
        map.putAll(expected);
        assertThat(map.size()).isEqualTo(expected.size());
        assertThat(map.isEmpty()).isFalse();
        assertThat(map.keySet().stream().sorted().toList()).isEqualTo(List.copyOf(expected.keySet()));
        assertThat(map.values().stream().sorted().toList())
                .isEqualTo(expected.values().stream().sorted().toList());
        assertThat(map.entrySet()).hasSameSizeAs(expected.entrySet());
        assertThat(new HashMap<>(map)).isEqualTo(expected);
    }

    @Test
    default void valuesKeepsDuplicates() {
        IMap<Integer, String> map = newMap();
        map.putAll(Map.of(1, "same", 2, "same", 3, "other"));
        assertThat(map.values()).containsExactlyInAnyOrder("same", "same", "other");
    }

    @Test
    default void containsValueSearchesEveryPartition() {
        IMap<Integer, String> map = newMap();
        map.putAll(entries(0, 2000));
        for (int key = 0; key < 2000; key += 100) {
            assertThat(map.containsValue("v" + key)).isTrue();
            map.delete(key);
            assertThat(map.containsValue("v" + key)).isFalse();
        }
    }

    @Test
    default void clearAndEvictAllEmptyOnlyTheirMap() {
        IMap<Integer, String> cleared = newMap();
        IMap<Integer, String> evicted = newMap();
        IMap<Integer, String> kept = newMap();
        List.of(cleared, evicted, kept).forEach(map -> map.putAll(entries(0, 2000)));
        cleared.clear();
        evicted.evictAll();
        assertThat(cleared.size()).isZero();
        assertThat(cleared.get(7)).isNull();
        assertThat(evicted.isEmpty()).isTrue();
        assertThat(new HashMap<>(kept)).isEqualTo(entries(0, 2000));
    }

    @Test
    default void replaceAllWithALambda() {
        IMap<Integer, String> map = newMap();
        map.putAll(Map.of(1, "a", 2, "b"));
        map.replaceAll((key, value) -> value + key);
        assertThat(new HashMap<>(map)).isEqualTo(Map.of(1, "a1", 2, "b2"));
    }

    @Test
    default void aDestroyedMapStartsAgainEmpty() {
        IMap<Integer, String> map = newMap();
        try (Client other = newClient()) {
            IMap<Integer, String> olderProxy = other.map(map.getName());
            map.putAll(entries(0, 2000));
            assertThat(olderProxy.get(1)).isEqualTo("v1");
            map.destroy();

            assertThat(olderProxy.size()).isZero();
            assertThat(olderProxy.put(1, "again")).isNull();
            IMap<Integer, String> again = client().getMap(map.getName());
            assertThat(new HashMap<>(again)).isEqualTo(Map.of(1, "again"));
        }
    }

    @Test
    default void aNewMapInheritsNothingFromDestroyedOnes() {
        for (int round = 0; round < 20; round++) {
            IMap<Integer, String> map = newMap();
            assertThat(map.put(1, "mine")).isNull();
            assertThat(map.size()).isEqualTo(1);
            map.putAll(entries(0, 300));
            map.destroy();
        }
    }

    @Test
    default void hundredsOfMapsKeepTheSameKeyApart() {
        var maps = new HashMap<Integer, IMap<String, Integer>>();
        for (int i = 0; i < 300; i++) {
            maps.put(i, newMap());
            maps.get(i).set("k", i);
        }
        maps.forEach((i, map) -> assertThat(map.get("k")).isEqualTo(i));
    }

    @Test
    default void mapNamesAreFreeText() {
        List<String> names = List.of("Name", "name", "榛子 🌰", "a/b\"c\\\n<d>", "n".repeat(1024));
        names.forEach(name -> client().getMap(name).set("k", name));
        for (String name : names) {
            assertThat(client().getMap(name).get("k")).isEqualTo(name);
            client().getMap(name).destroy();
        }
    }

    @Test
    default void otherClientsListAMapUntilItIsDestroyed() {
        IMap<Integer, String> map = newMap();
        try (Client other = newClient()) {
            await().untilAsserted(() -> assertThat(mapNames(other)).containsOnlyOnce(map.getName()));
            map.destroy();
            await().untilAsserted(() -> assertThat(mapNames(other)).doesNotContain(map.getName()));
        }
    }

    private static List<String> mapNames(Client client) {
        return client.instance().getDistributedObjects().stream()
                .filter(IMap.class::isInstance)
                .map(DistributedObject::getName)
                .toList();
    }
}
