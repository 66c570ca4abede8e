package io.filbert.e2e.cluster;

import static io.filbert.e2e.harness.Bytes.KIB;
import static io.filbert.e2e.harness.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Debugger;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call that lacks memory changes nothing. A member that cannot be trusted any more ends, as in a crash. */
@EndToEnd
@Tag("all")
final class FatalErrorIT {
    private static final int FAILED = 1;

    @Test
    void aValueThatTheHeapCannotPassToTheBackupIsNeverSeen() {
        try (Cluster cluster = Cluster.of(2, () -> Cluster.patient().jvmOptions("-Xmx128m"))) {
            cluster.startAll();
            Client client = cluster.smartClient(0);
            IMap<Integer, Object> map = client.map("large");
            int key = keyOn(cluster.member(0), client);
            map.set(key, "old");

            assertThatThrownBy(() -> map.set(key, new byte[118 * MIB]))
                    .hasMessageFindingMatch("too large|Java heap allows");

            assertThat(map.get(key)).isEqualTo("old");
            cluster.awaitSafe(0, 1);
            cluster.member(0).kill();
            cluster.awaitSafe(1);
            assertThat(map.get(key)).isEqualTo("old");
        }
    }

    /** The places are in the store, between the store and the backup, and on the backup. */
    @ParameterizedTest
    @CsvSource({"0, store.Shard, put, old", "0, cluster.replication.Owner, append, old", "1, store.Shard, put, new"})
    void anErrorInTheMiddleOfAWriteEndsThatMember(int victim, String type, String method, String survives)
            throws Exception {
        try (Cluster cluster = Cluster.of(2, () -> Cluster.patient().jvmOptions(Debugger.AGENT))) {
            cluster.startAll();
            Client client = cluster.smartClient(0);
            IMap<Integer, String> map = client.map("accounts");
            int key = keyOn(cluster.member(0), client);
            map.set(key, "old");
            var thrown = Debugger.failOnce(cluster.member(victim), "io.filbert." + type, method, InternalError.class);

            CompletableFuture<Boolean> acknowledged =
                    map.setAsync(key, "new").toCompletableFuture().handle((none, failure) -> failure == null);

            thrown.join();
            assertThat(cluster.member(victim).awaitExit()).isEqualTo(FAILED);
            assertThat(cluster.member(victim).log()).contains("FATAL", "thrown by the test");
            cluster.awaitSafe(1 - victim);
            assertThat(acknowledged.join()).isEqualTo(survives.equals("new"));
            assertThat(map.get(key)).isEqualTo(survives);
        }
    }

    /** These are a lock, upkeep, the control plane, a connection, and a task that Netty itself catches. */
    @ParameterizedTest
    @CsvSource({
        "map.lock.LockTable, set",
        "store.Shard, upkeep",
        "cluster.Cluster, tick",
        "server.engine.Session, executeBatch",
        "server.engine.executor.Inbox, drain"
    })
    @Tag("long")
    void anErrorOnAnyThreadEndsTheMember(String type, String method) throws Exception {
        try (MemberProcess member =
                        MemberSpec.filbert().jvmOptions(Debugger.AGENT).start();
                Client client = Client.smart(member)) {
            IMap<Integer, String> map = client.map("accounts");
            map.lock(1);
            var thrown = Debugger.failOnce(member, "io.filbert." + type, method, OutOfMemoryError.class);

            inBackground(() -> {
                map.lock(2);
                var unused = map.size();
            });

            thrown.join();
            assertThat(member.awaitExit()).isEqualTo(FAILED);
            assertThat(member.log()).contains("FATAL");
        }
    }

    @Test
    void anErrorOfUserCodeCostsOneCallButAnExhaustedHeapEndsTheMember() {
        MemberSpec spec = MemberSpec.filbert().jvmOptions("-Xmx96m").userCode("", Greedy.class);
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            IMap<Integer, String> map = client.map("accounts");
            map.set(1, "old");

            assertThatThrownBy(() -> map.executeOnKey(1, Greedy.ONCE)).hasMessageContaining("OutOfMemoryError");
            map.executeOnKey(1, Greedy.IN_OWN_THREAD);
            assertThat(map.get(1)).isEqualTo("old");

            map.submitToKey(1, Greedy.FOR_GOOD);

            assertThat(member.awaitExit()).isEqualTo(FAILED);
            assertThat(member.log()).contains("its Java heap is exhausted");
        }
    }

    private static int keyOn(MemberProcess owner, Client client) {
        var partitions = client.instance().getPartitionService();
        Cluster.eventually()
                .until(() -> IntStream.range(0, 100)
                                .mapToObj(key -> partitions.getPartition(key).getOwner())
                                .distinct()
                                .count()
                        == 2);
        return IntStream.range(0, 100)
                .filter(key ->
                        partitions.getPartition(key).getOwner().getAddress().getPort() == owner.port())
                .findFirst()
                .orElseThrow();
    }

    private static void inBackground(Runnable calls) {
        Thread thread = new Thread(calls);
        thread.setUncaughtExceptionHandler((ended, byTheMembersEnd) -> {});
        thread.setDaemon(true);
        thread.start();
    }

    enum Greedy implements EntryProcessor<Integer, String, Integer> {
        ONCE,
        IN_OWN_THREAD,
        FOR_GOOD;

        private static final List<byte[]> KEPT = new ArrayList<>();

        @Override
        public Integer process(Map.Entry<Integer, String> entry) {
            switch (this) {
                case ONCE -> {
                    entry.setValue("new");
                    KEPT.add(new byte[1024 * MIB]);
                }
                case IN_OWN_THREAD -> {
                    Thread thread = new Thread(() -> {
                        throw new AssertionError("of the user's");
                    });
                    thread.start();
                    while (thread.isAlive()) {
                        Thread.onSpinWait();
                    }
                }
                case FOR_GOOD -> {
                    // The watchdog's own probe can hold some of the heap at the moment when it runs out.
                    for (int round = 0; round < 10; round++) {
                        fillHeap();
                        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(5));
                    }
                }
            }
            return KEPT.size();
        }

        private static void fillHeap() {
            try {
                while (true) {
                    KEPT.add(new byte[16 * KIB]);
                }
            } catch (OutOfMemoryError unreported) {
                // Enough for the member to limp on, so that only its watchdog can tell.
                for (int i = 0; i < 96; i++) {
                    KEPT.remove(KEPT.size() - 1);
                }
            }
        }
    }
}
