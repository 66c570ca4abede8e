package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.EntryView;
import com.hazelcast.map.IMap;
import org.junit.jupiter.api.Test;

/** Calls on one key. */
interface SingleKeyContract extends ContractTarget {
    @Test
    default void putReturnsThePreviousValue() {
        IMap<String, String> map = newMap();
        assertThat(map.get("k")).isNull();
        assertThat(map.put("k", "first")).isNull();
        assertThat(map.put("k", "a longer second")).isEqualTo("first");
        assertThat(map.put("k", "3")).isEqualTo("a longer second");
        assertThat(map.get("k")).isEqualTo("3");
        assertThat(map.size()).isEqualTo(1);
    }

    @Test
    default void setAndDelete() {
        IMap<String, String> map = newMap();
        map.set("k", "a");
        map.set("k", "b");
        assertThat(map.get("k")).isEqualTo("b");
        assertThat(map.containsKey("k")).isTrue();
        map.delete("k");
        map.delete("k");
        assertThat(map.containsKey("k")).isFalse();
    }

    @Test
    default void removeReturnsTheValue() {
        IMap<String, String> map = newMap();
        assertThat(map.remove("k")).isNull();
        map.set("k", "a");
        assertThat(map.remove("k")).isEqualTo("a");
        assertThat(map.remove("k")).isNull();
    }

    @Test
    default void putIfAbsentKeepsAValue() {
        IMap<String, String> map = newMap();
        assertThat(map.putIfAbsent("k", "a")).isNull();
        assertThat(map.putIfAbsent("k", "b")).isEqualTo("a");
        assertThat(map.get("k")).isEqualTo("a");
    }

    @Test
    default void replaceNeedsAValue() {
        IMap<String, String> map = newMap();
        assertThat(map.replace("k", "a")).isNull();
        assertThat(map.containsKey("k")).isFalse();
        map.set("k", "a");
        assertThat(map.replace("k", "b")).isEqualTo("a");
        assertThat(map.get("k")).isEqualTo("b");
    }

    @Test
    default void replaceIfSame() {
        IMap<String, String> map = newMap();
        assertThat(map.replace("k", "a", "b")).isFalse();
        map.set("k", "a");
        assertThat(map.replace("k", "aa", "b")).isFalse();
        assertThat(map.get("k")).isEqualTo("a");
        assertThat(map.replace("k", "a", "b")).isTrue();
        assertThat(map.get("k")).isEqualTo("b");
    }

    @Test
    default void removeIfSame() {
        IMap<String, String> map = newMap();
        assertThat(map.remove("k", "a")).isFalse();
        map.set("k", "a");
        assertThat(map.remove("k", "b")).isFalse();
        assertThat(map.remove("k", "a")).isTrue();
        assertThat(map.containsKey("k")).isFalse();
    }

    @Test
    default void tryPutAndTryRemove() {
        IMap<String, String> map = newMap();
        assertThat(map.tryRemove("k", 0, SECONDS)).isFalse();
        assertThat(map.tryPut("k", "a", 0, SECONDS)).isTrue();
        assertThat(map.tryPut("k", "b", 5, SECONDS)).isTrue();
        assertThat(map.get("k")).isEqualTo("b");
        assertThat(map.tryRemove("k", 5, SECONDS)).isTrue();
        assertThat(map.containsKey("k")).isFalse();
    }

    @Test
    default void evictRemovesTheEntry() {
        IMap<String, String> map = newMap();
        assertThat(map.evict("k")).isFalse();
        map.set("k", "a");
        assertThat(map.evict("k")).isTrue();
        assertThat(map.get("k")).isNull();
    }

    @Test
    default void aTtlOrMaxIdleThatIsNotPositiveMeansForever() {
        IMap<Integer, String> map = newMap();
        for (long forever : new long[] {0, -1}) {
            assertThat(map.put(0, "v0", forever, SECONDS)).isNull();
            assertThat(map.put(1, "v1", forever, SECONDS, forever, SECONDS)).isNull();
            map.set(2, "v2", forever, SECONDS);
            map.set(3, "v3", forever, SECONDS, forever, SECONDS);
            assertThat(map.putIfAbsent(4, "v4", forever, SECONDS)).isNull();
            assertThat(map.putIfAbsent(5, "v5", forever, SECONDS, forever, SECONDS))
                    .isNull();
            map.putTransient(6, "v6", forever, SECONDS);
            map.putTransient(7, "v7", forever, SECONDS, forever, SECONDS);
            for (int key = 0; key < 8; key++) {
                assertThat(map.getEntryView(key).getExpirationTime()).isEqualTo(Long.MAX_VALUE);
                assertThat(map.remove(key)).isEqualTo("v" + key);
            }
        }
    }

    @Test
    default void asynchronousCalls() {
        IMap<String, String> map = newMap();
        assertThat(map.putAsync("k", "a").toCompletableFuture().join()).isNull();
        map.setAsync("k", "b").toCompletableFuture().join();
        assertThat(map.getAsync("k").toCompletableFuture().join()).isEqualTo("b");
        assertThat(map.removeAsync("k").toCompletableFuture().join()).isEqualTo("b");
        assertThat(map.deleteAsync("k").toCompletableFuture().join()).isFalse();
        map.set("k", "c");
        assertThat(map.deleteAsync("k").toCompletableFuture().join()).isTrue();
    }

    @Test
    default void computeAndMerge() {
        IMap<String, Integer> map = newMap();
        assertThat(map.computeIfPresent("k", (key, old) -> 9)).isNull();
        assertThat(map.computeIfAbsent("k", key -> 1)).isEqualTo(1);
        assertThat(map.computeIfAbsent("k", key -> 9)).isEqualTo(1);
        assertThat(map.computeIfPresent("k", (key, old) -> old + 1)).isEqualTo(2);
        assertThat(map.compute("k", (key, old) -> old * 10)).isEqualTo(20);
        assertThat(map.merge("k", 5, Integer::sum)).isEqualTo(25);
        assertThat(map.getOrDefault("k", -1)).isEqualTo(25);
        assertThat(map.compute("k", (key, old) -> null)).isNull();
        assertThat(map.getOrDefault("k", -1)).isEqualTo(-1);
    }

    @Test
    default void entryViewOfAnEntryThatNeverExpires() {
        IMap<String, String> map = newMap();
        assertThat(map.getEntryView("k")).isNull();
        map.set("k", "a");
        EntryView<String, String> view = map.getEntryView("k");
        assertThat(view.getKey()).isEqualTo("k");
        assertThat(view.getValue()).isEqualTo("a");
        assertThat(view.getVersion()).isZero();
        assertThat(view.getCost()).isPositive();
        assertThat(view.getTtl()).isEqualTo(Long.MAX_VALUE);
        assertThat(view.getMaxIdle()).isEqualTo(Long.MAX_VALUE);
        assertThat(view.getExpirationTime()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    default void theVersionCountsUpdates() {
        IMap<String, String> map = newMap();
        map.set("k", "a");
        map.put("k", "b");
        map.set("k", "b");
        map.replace("k", "a much longer value than before");
        assertThat(map.getEntryView("k").getVersion()).isEqualTo(3);

        map.putIfAbsent("k", "refused");
        map.replace("k", "wrong", "refused");
        assertThat(map.getEntryView("k").getVersion()).isEqualTo(3);

        for (int i = 0; i < 300; i++) {
            map.set("k", "v" + i);
        }
        assertThat(map.getEntryView("k").getVersion()).isEqualTo(303);

        map.delete("k");
        map.set("k", "new");
        assertThat(map.getEntryView("k").getVersion()).isZero();
    }
}
