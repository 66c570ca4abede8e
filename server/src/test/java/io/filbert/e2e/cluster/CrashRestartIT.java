package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Cluster.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.core.HazelcastException;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With persistence, a cluster whose members are all killed comes back with everything that it has acknowledged. */
@EndToEnd
@Tag("all")
final class CrashRestartIT {
    private static final Ballast BALLAST = new Ballast(3000, 100);

    @TempDir
    private Path directories;

    @Test
    void allMembersAreKilledUnderLoad() {
        killAndRestart(3);
    }

    @Test
    @Tag("long")
    @Timeout(value = 60, unit = MINUTES)
    void allMembersAreKilledAHundredTimes() {
        killAndRestart(Integer.getInteger("filbert.test.rounds", 100));
    }

    /** The load begins as soon as the members are ready, so most kills also meet backups that are being levelled. */
    private void killAndRestart(int rounds) {
        Random random = new Random(18);
        List<Integer> order = new ArrayList<>(List.of(0, 1, 2));
        Ledger ledger = new Ledger();
        try (Cluster cluster = Cluster.persistent(3, directories, "")) {
            cluster.startAll();
            Client client = cluster.smartClient(0);
            BALLAST.write(client);
            for (int round = 1; round <= rounds; round++) {
                ledger.start(client);
                pause(random.nextInt(500));
                // In every other round the survivors have time to begin a failover.
                Collections.shuffle(order, random);
                for (int index : order) {
                    cluster.member(index).kill();
                    pause(round % 2 == 0 ? random.nextInt(400) : 0);
                }
                ledger.stop();

                cluster.moveToNewPorts();
                Collections.shuffle(order, random);
                for (int index : order) {
                    cluster.launch(index);
                    pause(random.nextInt(700));
                }
                order.forEach(index -> cluster.member(index).awaitReady());
                client = cluster.smartClient(order.get(0));
                ledger.verify(client);
                BALLAST.verify(client);
                System.out.println("Round " + round + " of " + rounds + " has lost nothing");
            }
            cluster.awaitSafe(0, 1, 2);
        }
    }

    @Test
    @Tag("long")
    void allMembersAreKilledWhilePartitionsMoveToANewOne() {
        Ledger ledger = new Ledger();
        try (Cluster cluster = Cluster.persistent(3, directories, "")) {
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            Client client = cluster.smartClient(0);
            Ballast.SMALL.write(client);
            ledger.start(client);
            cluster.launch(2);
            eventually()
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> cluster.metric(2, "filbert_cluster_copy_received_bytes_total") > Bytes.MIB);
            cluster.endAll("KILL");
            ledger.stop();

            cluster.moveToNewPorts();
            cluster.start(2, 1, 0);
            client = cluster.smartClient(2);
            ledger.verify(client);
            cluster.awaitSafe(0, 1, 2);
            Ballast.SMALL.verify(client);
        }
    }

    @Test
    void nothingIsServedUntilAMissingMemberIsGivenUp() {
        try (Cluster cluster = Cluster.persistent(3, directories, "")) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                BALLAST.write(client);
            }
            cluster.endAll("KILL");

            cluster.launch(1, 2);
            for (int index : new int[] {1, 2}) {
                cluster.awaitMissing(index, 0);
                assertThat(cluster.member(index).http("/hazelcast/health/ready").status())
                        .isEqualTo(503);
            }
            ClientConfig hasty = Client.config(cluster.member(1), RoutingMode.ALL_MEMBERS);
            hasty.getConnectionStrategyConfig().getConnectionRetryConfig().setClusterConnectTimeoutMillis(1000);
            // This one also bounds the wait for the answer to a login.
            hasty.setProperty("hazelcast.client.heartbeat.timeout", "2000");
            hasty.setProperty("hazelcast.client.invocation.timeout.seconds", "1");
            assertThatThrownBy(() -> {
                        try (Client client = Client.connect(hasty)) {
                            Ballast.map(client).get(1);
                        }
                    })
                    .isInstanceOfAny(IllegalStateException.class, HazelcastException.class);

            cluster.member(2).terminate();
            assertThat(cluster.member(2).log()).contains("stopped while waiting for its members");
            cluster.launch(2);
            cluster.awaitMissing(2, 0);

            assertThat(cluster.filbert(1, "recover", "--accept-loss")).startsWith("0");
            cluster.awaitSafe(1, 2);
            BALLAST.verify(cluster.smartClient(2));
        }
    }

    private static void pause(int millis) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(millis));
    }
}
