package io.filbert.e2e.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Locks and their waiters while members come and die, and when a client is gone. */
@EndToEnd
@Tag("all")
@Tag("long")
final class LocksIT {
    /** Enough for every member to own some. */
    private static final int KEYS = 24;

    private final AtomicBoolean running = new AtomicBoolean(true);
    private final AtomicIntegerArray inside = new AtomicIntegerArray(KEYS);
    private final AtomicInteger overlaps = new AtomicInteger();
    private final AtomicLong turns = new AtomicLong();

    @Test
    void locksHoldThroughAMigrationAndASigkillAndGoWithTheirClient() {
        try (Cluster cluster = Cluster.of(3, "")) {
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            Client smart = cluster.smartClient(1);
            Client single = cluster.clientOf(1);
            // Its only connection is to the member that will die, and it makes no call after that until it unlocks.
            IMap<Integer, String> held = cluster.clientOf(0).map("held");
            Client leaver = cluster.clientOf(1);
            List<CompletableFuture<String>> writers = new ArrayList<>();
            for (int key = 0; key < KEYS; key++) {
                held.lock(key);
                held.lock(key);
                held.set(key, "held");
                leaver.map("left").lock(key);
                writers.add(single.<Integer, String>map("held")
                        .putAsync(key, "waited")
                        .toCompletableFuture());
                var unused = leaver.map("held").putAsync(key, "dropped");
            }
            List<CompletableFuture<Void>> contenders = IntStream.range(0, 6)
                    .mapToObj(i -> contend((i % 2 == 0 ? smart : single).map("contended")))
                    .toList();
            awaitTurns();
            long leftNanos = System.nanoTime();
            leaver.close();
            CompletableFuture<Long> inherited = CompletableFuture.supplyAsync(
                    () -> {
                        single.map("left").lock(0);
                        return System.nanoTime();
                    },
                    task -> new Thread(task).start());

            cluster.start(2);
            cluster.awaitSafe(0, 1, 2);
            awaitTurns();
            cluster.member(0).kill();
            cluster.awaitSafe(1, 2);
            awaitTurns();
            running.set(false);
            contenders.forEach(CompletableFuture::join);
            assertThat(overlaps).hasValue(0);

            assertThat(inherited.join() - leftNanos).isGreaterThanOrEqualTo(SECONDS.toNanos(10));
            Cluster.eventually().until(() -> IntStream.range(1, KEYS).noneMatch(smart.map("left")::isLocked));
            for (int key = 0; key < KEYS; key++) {
                assertThat(smart.map("contended").isLocked(key)).isFalse();
                held.unlock(key);
                assertThat(writers.get(key)).isNotDone();
                held.unlock(key);
                assertThat(writers.get(key).join()).isEqualTo("held");
            }
            assertThat(held.values()).containsOnly("waited");
        } finally {
            running.set(false);
        }
    }

    /** The client repeats lock calls whose member has died, so none of them may fail. */
    private CompletableFuture<Void> contend(IMap<Integer, String> map) {
        return CompletableFuture.runAsync(
                () -> {
                    while (running.get()) {
                        // All threads are at about the same key, and move on together.
                        int key = (int) (turns.get() / 8 % KEYS);
                        map.lock(key);
                        overlaps.addAndGet(inside.getAndIncrement(key));
                        assertThat(map.isLocked(key)).isTrue();
                        inside.decrementAndGet(key);
                        map.unlock(key);
                        turns.incrementAndGet();
                    }
                },
                task -> new Thread(task).start());
    }

    private void awaitTurns() {
        long target = turns.get() + 8 * KEYS;
        Cluster.eventually().until(() -> turns.get() > target);
    }
}
