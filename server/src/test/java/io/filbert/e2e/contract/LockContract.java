package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Key locks. */
interface LockContract extends ContractTarget {
    @Test
    default void aLockIsReentrantAndBelongsToOneThread() {
        IMap<String, String> map = newMap();
        assertThat(map.isLocked("k")).isFalse();
        map.lock("k");
        assertThat(map.tryLock("k")).isTrue();
        assertThat(map.containsKey("k")).isFalse();
        assertThat(elsewhere(() -> map.tryLock("k")).join()).isFalse();
        assertThatThrownBy(inBackground(() -> map.unlock("k"))::join)
                .hasCauseInstanceOf(IllegalMonitorStateException.class);

        map.unlock("k");
        assertThat(map.isLocked("k")).isTrue();
        map.unlock("k");
        assertThat(map.isLocked("k")).isFalse();
        assertThatThrownBy(() -> map.unlock("k")).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    default void forceUnlockEndsAllHolds() {
        IMap<String, String> map = newMap();
        map.forceUnlock("k");
        map.lock("k");
        map.lock("k");
        inBackground(() -> map.forceUnlock("k")).join();
        assertThat(map.isLocked("k")).isFalse();
        assertThatThrownBy(() -> map.unlock("k")).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    default void aLeaseEndsAllHoldsUnlessItIsReplaced() throws InterruptedException {
        IMap<String, String> map = newMap();
        map.lock("replaced", 1, SECONDS);
        map.lock("replaced");
        long startNanos = System.nanoTime();
        map.lock("k");
        assertThat(map.tryLock("k", 0, SECONDS, 1, SECONDS)).isTrue();

        inBackground(() -> map.lock("k")).join();

        assertThat(System.nanoTime() - startNanos).isGreaterThan(MILLISECONDS.toNanos(990));
        assertThat(map.isLocked("replaced")).isTrue();
        assertThatThrownBy(() -> map.unlock("k")).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    default void writersWaitAndHoldUpNothingElse() throws InterruptedException {
        IMap<Integer, String> map = newMap();
        List<Consumer<Integer>> writes = List.of(
                key -> map.put(key, "new"),
                key -> map.set(key, "new", 1, HOURS),
                key -> map.putTransient(key, "new", 1, HOURS),
                key -> map.replace(key, "new"),
                key -> map.replace(key, "held", "new"),
                key -> map.tryPut(key, "new", 1, HOURS),
                key -> map.putIfAbsent(key, "new"),
                key -> map.setTtl(key, 1, HOURS),
                map::remove,
                map::delete,
                map::evict,
                key -> map.remove(key, "held"),
                key -> map.tryRemove(key, 1, HOURS));
        List<CompletableFuture<?>> writers = new ArrayList<>();
        try (var other = newClient()) {
            IMap<Integer, String> holder = other.map(map.getName());
            for (int i = 0; i < writes.size(); i++) {
                int key = i;
                holder.lock(key);
                writers.add(inBackground(() -> writes.get(key).accept(key)));
                holder.set(key, "held");
            }
            Thread.sleep(300);
            for (int key = 0; key < writes.size(); key++) {
                assertThat(map.get(key)).isEqualTo("held");
                map.set(-1 - key, "unlocked");
                assertThat(writers.get(key)).as("writer %d", key).isNotDone();
                holder.unlock(key);
                writers.get(key).join();
                assertThat(map.get(key)).isEqualTo(key < 6 ? "new" : key < 8 ? "held" : null);
            }
        }
    }

    @Test
    default void triesGiveUpAtTheirTimeout() throws InterruptedException {
        IMap<String, String> map = newMap();
        map.set("k", "old");
        inBackground(() -> map.lock("k")).join();
        assertThat(map.tryPut("k", "new", 0, SECONDS)).isFalse();
        assertThat(map.tryRemove("k", 0, SECONDS)).isFalse();

        long startNanos = System.nanoTime();
        assertThat(map.tryPut("k", "new", 100, MILLISECONDS)).isFalse();
        assertThat(map.tryRemove("k", 100, MILLISECONDS)).isFalse();
        assertThat(map.tryLock("k", 100, MILLISECONDS)).isFalse();
        assertThat(System.nanoTime() - startNanos).isGreaterThan(MILLISECONDS.toNanos(290));

        map.forceUnlock("k");
        assertThat(map.put("k", "last")).isEqualTo("old");
        assertThat(map.isLocked("k")).isFalse();
    }

    @Test
    default void oneThreadsWaitingWritesKeepTheirOrder() {
        IMap<Integer, Integer> map = newMap();
        for (int key = 0; key < 4; key++) {
            int locked = key;
            inBackground(() -> map.lock(locked)).join();
            List<CompletableFuture<Integer>> puts = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                puts.add(map.putAsync(key, i).toCompletableFuture());
            }
            assertThat(map.get(key)).isNull();
            map.forceUnlock(key);
            for (int i = 0; i < puts.size(); i++) {
                assertThat(puts.get(i).join()).isEqualTo(i == 0 ? null : i - 1);
            }
        }
    }

    @Test
    default void threadsExcludeEachOther() throws Exception {
        IMap<Integer, Integer> map = newMap();
        Threads.inParallel(30, thread -> {
            for (int key = 0; key < 6; key++) {
                map.lock(key);
                map.set(key, map.getOrDefault(key, 0) + 1);
                map.unlock(key);
            }
        });
        assertThat(map.values()).hasSize(6).containsOnly(30);
    }

    @Test
    default void clearAndEvictAllSkipLockedKeysAndDestroyDropsLocks() {
        IMap<String, String> map = newMap();
        inBackground(() -> map.lock("locked")).join();
        for (Runnable removal : List.<Runnable>of(map::clear, map::evictAll)) {
            // A putAll does not wait for locks.
            map.putAll(Map.of("locked", "v", "a", "v", "b", "v"));
            removal.run();
            assertThat(map.keySet()).containsExactly("locked");
        }
        map.destroy();
        IMap<String, String> again = client().getMap(map.getName());
        assertThat(again.isLocked("locked")).isFalse();
        assertThat(again.size()).isZero();
    }

    @Test
    default void aLockedEntryDoesNotExpire() {
        IMap<String, String> map = newMap();
        map.lock("locked");
        map.set("locked", "v", 1, SECONDS);
        map.set("free", "v", 1, SECONDS);
        await().atMost(Duration.ofSeconds(60)).until(() -> !map.containsKey("free"));
        assertThat(map.get("locked")).isEqualTo("v");

        map.unlock("locked");
        assertThat(map.get("locked")).isNull();
    }

    /** Runs on a thread of its own, since a thread is what holds a lock. */
    private static <T> CompletableFuture<T> elsewhere(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
    }

    private static CompletableFuture<Boolean> inBackground(Runnable call) {
        return elsewhere(() -> {
            call.run();
            return true;
        });
    }
}
