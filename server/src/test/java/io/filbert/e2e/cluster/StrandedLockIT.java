package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client can live, and work under its lock, long before it notices that its member is gone. */
@EndToEnd
@Tag("all")
final class StrandedLockIT {
    private static final long TWO_REPORTS_MILLIS = 2500;

    @Test
    @Tag("long")
    void aClientWhoseMemberHasDiedKeepsItsLockLongerThanOneThatHasLeft() throws InterruptedException {
        try (Cluster cluster = Cluster.of(2, Cluster::patient)) {
            cluster.startAll();
            try (Client stranded = Client.connect(Client.config(cluster.member(1), RoutingMode.SINGLE_MEMBER))) {
                stranded.map("locks").lock("stranded");
                Thread.sleep(TWO_REPORTS_MILLIS);

                cluster.member(1).kill();
                cluster.awaitSafe(0);
                Thread.sleep(TWO_REPORTS_MILLIS);
                try (Client leaver = Client.singleConnection(cluster.member(0))) {
                    leaver.map("locks").lock("left");
                }

                IMap<String, String> map = cluster.clientOf(0).map("locks");
                Cluster.eventually().until(() -> !map.isLocked("left"));
                assertThat(map.isLocked("stranded")).isTrue();
            }
        }
    }
}
