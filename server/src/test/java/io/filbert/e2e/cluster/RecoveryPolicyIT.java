package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@EndToEnd
@Tag("all")
final class RecoveryPolicyIT {
    private static final Ballast BALLAST = new Ballast(3000, 100);

    @Test
    void aPartialPolicyEndsTheWaitAfterItsTimeOut(@TempDir Path root) {
        try (Cluster cluster = new Cluster(List.of(member(root.resolve("a")), member(root.resolve("b"))))) {
            cluster.startAll();
            BALLAST.write(cluster.smartClient(0));
            // Frozen first, so that neither sees the other die.
            cluster.member(0).signal("STOP");
            cluster.member(1).kill();
            cluster.member(0).kill();

            long launchNanos = System.nanoTime();
            cluster.launch(1);
            eventually()
                    .untilAsserted(
                            () -> assertThat(cluster.member(1).http("/recover").body())
                                    .contains(
                                            "waits for all its members",
                                            cluster.member(0).address()));
            cluster.member(1).awaitReady();

            assertThat(System.nanoTime() - launchNanos).isGreaterThan(3_000_000_000L);
            assertThat(cluster.member(1).log()).contains("after 3 s, under the policy PARTIAL_RECOVERY_MOST_RECENT");
            BALLAST.verify(cluster.smartClient(1));
        }
    }

    private static MemberSpec member(Path directory) {
        return Cluster.impatient().settings("""
                persistence:
                  base-dir: '%s'
                  cluster-data-recovery-policy: PARTIAL_RECOVERY_MOST_RECENT
                  validation-timeout-seconds: 3
                """.formatted(directory));
    }
}
