package io.filbert.e2e.contract;

import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.config.ReplicatedMapConfig;
import com.hazelcast.core.EntryAdapter;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.EntryListener;
import com.hazelcast.map.MapEvent;
import com.hazelcast.query.Predicates;
import com.hazelcast.replicatedmap.ReplicatedMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** ReplicatedMap. */
interface ReplicatedMapContract extends ContractTarget {
    @Test
    default void aReplicatedMapAnswersForAllPartitionsAndIsNoIMap() {
        ReplicatedMap<Integer, String> map = newReplicatedMap();
        client().getMap(map.getName()).set(-1, "of the IMap");
        assertThat(map.isEmpty()).isTrue();
        Map<Integer, String> all = IntStream.range(0, 2000).boxed().collect(Collectors.toMap(i -> i, i -> "v" + i));
        map.putAll(Map.of());
        map.putAll(all);

        assertThat(map.size()).isEqualTo(2000);
        assertThat(new HashMap<>(map)).isEqualTo(all);
        assertThat(new HashSet<>(map.keySet())).isEqualTo(all.keySet());
        assertThat(new HashSet<>(map.values())).isEqualTo(new HashSet<>(all.values()));
        assertThat(map.containsValue("v1999")).isTrue();
        assertThat(map.containsValue("of the IMap")).isFalse();
        assertThat(map.put(7, "new")).isEqualTo("v7");
        assertThat(map.remove(7)).isEqualTo("new");
        assertThat(map.remove(7)).isNull();
        assertThat(map.containsKey(7)).isFalse();
        assertThat(map.get(-1)).isNull();
        assertThatThrownBy(() -> map.put(1, "x", -1, HOURS)).isInstanceOf(IllegalArgumentException.class);
        map.destroy();
        assertThat(client().getReplicatedMap(map.getName()).size()).isZero();
        assertThat(client().getMap(map.getName()).size()).isOne();
        client().getMap(map.getName()).destroy();
    }

    @Test
    default void aReplicatedMapsListenersHearOfTheirKeysAndMatches() {
        ReplicatedMap<String, Integer> map = newReplicatedMap();
        Heard<String, Integer> all = new Heard<>();
        Heard<String, Integer> ofKey = new Heard<>();
        Heard<String, Integer> large = new Heard<>();
        Heard<String, Integer> both = new Heard<>();
        UUID id = map.addEntryListener(notingIn(all));
        map.addEntryListener(notingIn(ofKey), "a");
        map.addEntryListener(notingIn(large), Predicates.greaterThan("this", 1));
        map.addEntryListener(notingIn(both), Predicates.greaterThan("this", 1), "a");

        map.put("a", 1);
        map.put("a", 2);
        map.remove("a");
        all.expect("ADDED a null>1", "UPDATED a 1>2", "REMOVED a 2>null");
        ofKey.expect("ADDED a null>1", "UPDATED a 1>2", "REMOVED a 2>null");
        large.expect("UPDATED a 1>2", "REMOVED a 2>null");
        both.expect("UPDATED a 1>2", "REMOVED a 2>null");
        map.putAll(Map.of("b", 3));
        all.expect("ADDED b null>3");
        large.expect("ADDED b null>3");
        map.clear();
        List.of(all, ofKey, large, both).forEach(heard -> heard.expect("CLEAR_ALL 1"));

        assertThat(map.removeEntryListener(id)).isTrue();
        map.put("a", 1);
        ofKey.expect("ADDED a null>1");
        all.expect();
    }

    @Test
    default void aReplicatedEntryIsEvictedAtTheEndOfItsTimeToLive() {
        ReplicatedMap<String, Integer> map = newReplicatedMap();
        map.put("lasting", 1, 1, HOURS);
        Heard<String, Integer> heard = new Heard<>();
        map.addEntryListener(notingIn(heard), "brief");

        map.put("brief", 2, 100, MILLISECONDS);

        heard.expect("ADDED brief null>2", "EVICTED brief 2>null");
        assertThat(new HashMap<>(map)).isEqualTo(Map.of("lasting", 1));
    }

    @Test
    default void aReplicatedMapsNearCacheFollowsAnotherClientsChanges() {
        ReplicatedMap<String, String> map = newReplicatedMap();
        try (Client caching = Client.connect(clientConfig().addNearCacheConfig(new NearCacheConfig(map.getName())))) {
            ReplicatedMap<String, String> cached = caching.instance().getReplicatedMap(map.getName());
            List<Runnable> changes = List.of(
                    () -> map.put("k", "added"),
                    () -> map.putAll(Map.of("k", "updated")),
                    () -> map.remove("k"),
                    () -> map.put("k", "again"),
                    map::clear);
            for (Runnable change : changes) {
                String before = cached.get("k");
                change.run();
                String after = map.get("k");
                assertThat(after).isNotEqualTo(before);
                soon().untilAsserted(() -> assertThat(cached.get("k")).isEqualTo(after));
            }
        }
    }

    private <K, V> ReplicatedMap<K, V> newReplicatedMap() {
        String name = "replicated-" + UUID.randomUUID();
        client().getConfig().addReplicatedMapConfig(new ReplicatedMapConfig(name).setAsyncFillup(false));
        return client().getReplicatedMap(name);
    }

    private static <K, V> EntryListener<K, V> notingIn(Heard<K, V> heard) {
        return new EntryAdapter<>() {
            @Override
            public void onEntryEvent(EntryEvent<K, V> event) {
                heard.onEntryEvent(event);
            }

            @Override
            public void onMapEvent(MapEvent event) {
                heard.onMapEvent(event);
            }
        };
    }
}
