package io.filbert.e2e.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.EndToEnd;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A member that starts behind a firewall founds no second cluster, and a cluster that has stopped starts again. */
@EndToEnd
@Tag("all")
final class RestartInSplitIT {
    private static final String LIST = "tcp-ip: {enabled: true, member-list: [192.0.2.1, 192.0.2.2]}";
    private static final String MULTICAST = "multicast: {enabled: true, multicast-timeout-seconds: 1}";

    @Test
    void aFirewallsRejectionsAndResetsAreNotTakenForStoppedSeeds() throws IOException {
        try (Lan lan = new Lan()) {
            Host second = lan.host(2);
            Host first = lan.host(1).launch(LIST);
            first.awaitClusterOf(1, "192.0.2.1");
            first.filbert("map put capitals France Paris --address 192.0.2.1:5701");

            first.firewall("ip saddr 192.0.2.2 reject");
            assertWaits(second.launch(LIST), "192.0.2.2", "192.0.2.1 is behind a firewall that rejects connections");
            first.firewall("accept");
            second.awaitClusterOf(2, "192.0.2.2");
            second.awaitPeerFile();

            second.kill();
            first.awaitClusterOf(1, "192.0.2.1");
            first.firewall("ip saddr 192.0.2.2 meta l4proto tcp reject with tcp reset");
            assertWaits(second.launch(LIST), "192.0.2.2", "the former peer 192.0.2.1:5701 refuses connections");
            first.firewall("accept");
            second.awaitClusterOf(2, "192.0.2.2");
            assertThat(second.filbert("map get capitals France --address 192.0.2.2:5701"))
                    .isEqualTo("Paris\n");

            // The one that left first cannot know that the cluster has ended since.
            second.stop();
            first.stop();
            second.launch(LIST).awaitClusterOf(1, "192.0.2.2");
        }
    }

    @Test
    @Tag("long")
    void aMulticastMemberWaitsForItsFormerPeersAlsoIfAllWereKilled() throws IOException {
        try (Lan lan = new Lan()) {
            Host first = lan.host(1).launch(MULTICAST);
            Host second = lan.host(2).launch(MULTICAST);
            first.awaitClusterOf(2, "192.0.2.1");
            first.awaitPeerFile();
            second.awaitPeerFile();

            first.firewall("ip saddr 192.0.2.2 drop");
            second.firewall("ip saddr 192.0.2.1 drop");
            second.kill();
            assertWaits(second.launch(MULTICAST), "192.0.2.2", "the former peer 192.0.2.1:5701");

            first.kill();
            first.firewall("accept");
            second.firewall("accept");
            assertWaits(second, "192.0.2.2", "the former peer 192.0.2.1:5701 refuses connections");
            first.launch(MULTICAST).awaitClusterOf(2, "192.0.2.1");
            second.awaitClusterOf(2, "192.0.2.2");
        }
    }

    @Test
    void withPersistenceAWipedMemberWaitsForItsPeersAndAPolicyEndsARestartedOnesWait() throws IOException {
        String stored = """
                persistence:
                  base-dir: %s
                  cluster-data-recovery-policy: PARTIAL_RECOVERY_MOST_RECENT
                  validation-timeout-seconds: 2
                """;
        try (Lan lan = new Lan()) {
            Host first = lan.host(1).launch(LIST, stored.formatted("data"));
            Host second = lan.host(2).launch(LIST, stored.formatted("data"));
            first.awaitClusterOf(2, "192.0.2.1");
            first.filbert("map put capitals France Paris --address 192.0.2.1:5701");
            first.awaitPeerFile();
            second.awaitPeerFile();
            second.process().destroy();
            first.stop();
            second.stop();

            assertWaits(second.launch(LIST, stored.formatted("empty")), "192.0.2.2", "the former peer 192.0.2.1:5701");
            second.kill();

            first.launch(LIST, stored.formatted("data")).awaitClusterOf(1, "192.0.2.1");
            assertThat(first.log())
                    .contains("Missing: 192.0.2.2:5701", "under the policy")
                    .doesNotContain("Founding");
            assertThat(first.filbert("map get capitals France --address 192.0.2.1:5701"))
                    .isEqualTo("Paris\n");
        }
    }

    private static void assertWaits(Host host, String address, String reason) throws IOException {
        host.awaitLog(reason);
        assertThat(host.health(address, "ready")).contains(" 503 ");
        assertThat(host.log()).doesNotContain("Founding");
    }
}
