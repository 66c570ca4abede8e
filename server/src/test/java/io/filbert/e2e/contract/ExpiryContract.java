package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.EntryView;
import com.hazelcast.map.IMap;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Time-to-live and max-idle. Hazelcast rounds times to seconds, so no check here is finer. */
interface ExpiryContract extends ContractTarget {
    long HOUR_MILLIS = 3_600_000;

    @Test
    default void entriesExpireWithoutBeingTouched() {
        IMap<String, String> map = newMap();
        map.put("put", "v", 1, SECONDS);
        map.set("set", "v", 1, SECONDS);
        map.putIfAbsent("absent", "v", 1, SECONDS);
        map.putTransient("transient", "v", 1, SECONDS);
        map.set("idle", "v", 0, SECONDS, 1, SECONDS);
        map.set("both", "v", 1, SECONDS, 1, HOURS);
        map.set("later", "v");
        assertThat(map.setTtl("later", 1, SECONDS)).isTrue();
        assertThat(map.setTtl("missing", 1, SECONDS)).isFalse();
        map.set("stays", "v", 1, HOURS);
        map.set("centuries", "v", 1_000_000, DAYS);

        await().atMost(Duration.ofSeconds(60)).until(() -> map.size() == 2);

        assertThat(map.keySet()).containsExactlyInAnyOrder("stays", "centuries");
        assertThat(map.putIfAbsent("put", "again")).isNull();
    }

    @Test
    default void theEntryViewShowsTheLifetime() {
        IMap<String, String> map = newMap();
        map.set("k", "v", 2, HOURS, 1, HOURS);
        EntryView<String, String> view = map.getEntryView("k");
        assertThat(view.getTtl()).isEqualTo(2 * HOUR_MILLIS);
        assertThat(view.getMaxIdle()).isEqualTo(HOUR_MILLIS);
        assertThat(view.getExpirationTime()).isCloseTo(System.currentTimeMillis() + HOUR_MILLIS, within(60_000L));
    }

    @Test
    default void aWriteResetsTheLifetimeAndAFailedOneLeavesIt() {
        IMap<String, String> map = newMap();
        map.set("k", "v", 1, HOURS);
        assertThat(map.putIfAbsent("k", "other", 2, HOURS)).isEqualTo("v");
        assertThat(map.replace("k", "wrong", "other")).isFalse();
        assertThat(map.getEntryView("k").getTtl()).isEqualTo(HOUR_MILLIS);

        map.setTtl("k", 3, HOURS);
        assertThat(map.getEntryView("k").getTtl()).isEqualTo(3 * HOUR_MILLIS);
        assertThat(map.get("k")).isEqualTo("v");

        for (Runnable write :
                new Runnable[] {() -> map.set("k", "a"), () -> map.replace("k", "b"), () -> map.putAll(Map.of("k", "c"))
                }) {
            map.set("k", "v", 1, HOURS, 1, HOURS);
            write.run();
            assertThat(map.getEntryView("k").getExpirationTime()).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    default void readsRestartTheIdleClockAndScansDoNot() throws InterruptedException {
        IMap<String, String> map = newMap();
        Map<String, Long> before = new HashMap<>();
        for (String key : new String[] {"get", "containsKey", "getAll", "scanned"}) {
            map.set(key, "v", 0, SECONDS, 1, HOURS);
            before.put(key, map.getEntryView(key).getExpirationTime());
        }
        Thread.sleep(2100);

        assertThat(map.get("get")).isNotNull();
        assertThat(map.containsKey("containsKey")).isTrue();
        assertThat(map.getAll(Set.of("getAll"))).hasSize(1);
        assertThat(map.entrySet()).hasSize(4);
        assertThat(map.containsValue("nothing")).isFalse();

        before.forEach((key, time) -> assertThat(map.getEntryView(key).getExpirationTime() > time)
                .as(key)
                .isEqualTo(!key.equals("scanned")));
    }
}
