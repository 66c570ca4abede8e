package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.listener.EntryAddedListener;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.EndToEnd;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Filbert's own client on a cluster that grows and loses a member. */
@EndToEnd
@Tag("all")
final class OwnClientFailoverIT {
    private static final int THREADS = 8;
    private static final int MAX_WRITES_PER_THREAD = 200_000;

    private final AtomicInteger acknowledged = new AtomicInteger();
    private volatile boolean stopping;

    @Test
    @Tag("long")
    void followsTheMembersAndLosesNothing() throws Exception {
        try (Cluster cluster = Cluster.of(3, "")) {
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            ExecutorService threads = Executors.newFixedThreadPool(THREADS);
            try (FilbertClient smart = OwnClients.builder(cluster.member(0)).connect();
                    FilbertClient single = OwnClients.builder(cluster.member(0))
                            .singleConnection(true)
                            .connect()) {
                Set<String> heard = ConcurrentHashMap.newKeySet();
                smart.getMap("later")
                        .addEntryListener(
                                (EntryAddedListener<String, Integer>) event -> heard.add(event.getKey()), false);
                List<Future<List<String>>> writers = IntStream.range(0, THREADS)
                        .mapToObj(i -> threads.submit(() -> write((i % 2 == 0 ? smart : single).getMap("load"), i)))
                        .toList();
                awaitMoreWrites();
                cluster.start(2);
                cluster.awaitSafe(0, 1, 2);
                Cluster.eventually()
                        .until(() -> cluster.member(2)
                                .http("/metrics")
                                .body()
                                .contains("filbert_requests_total{operation=\"Map.putIfAbsent\"}"));

                cluster.member(0).kill();
                cluster.awaitSafe(1, 2);
                awaitMoreWrites();
                stopping = true;

                for (Future<List<String>> writer : writers) {
                    Set<String> keys = new HashSet<>(writer.get());
                    assertThat(smart.<String, String>getMap("load")
                                    .getAll(keys)
                                    .keySet()
                                    .equals(keys))
                            .as("no write is lost")
                            .isTrue();
                }
                IntStream.range(0, 100).forEach(i -> single.getMap("later").set("k" + i, i));
                Cluster.eventually().until(() -> heard.size() == 100);
            } finally {
                stopping = true;
                threads.shutdown();
            }
        }
    }

    /** Returns the keys that were acknowledged. A write that was sent twice would find its own value. */
    private List<String> write(IMap<String, String> map, int thread) {
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < MAX_WRITES_PER_THREAD && !stopping; i++) {
            String key = thread + ":" + i;
            try {
                assertThat(map.putIfAbsent(key, key)).isNull();
                keys.add(key);
                acknowledged.incrementAndGet();
                assertThat(map.get(key)).isEqualTo(key);
            } catch (OutcomeUnknownException e) {
                assertThat(e).hasMessageContaining("Map.putIfAbsent");
            }
        }
        return keys;
    }

    private void awaitMoreWrites() {
        int goal = acknowledged.get() + 1000;
        Cluster.eventually().until(() -> acknowledged.get() > goal);
    }
}
