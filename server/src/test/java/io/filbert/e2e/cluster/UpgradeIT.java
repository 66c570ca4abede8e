package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.server.ThisRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A cluster under load goes to the next release, back, and on again. That release is this one with a higher level. */
@EndToEnd
@Tag("all")
final class UpgradeIT {
    private static final int LEVEL = ThisRelease.get().highestLevel();
    private static final int NEXT_LEVEL = LEVEL + 1;
    private static final String NEXT_RELEASE = """
            package io.filbert.server;

            import io.filbert.cluster.table.Release;

            public final class ThisRelease {
                public static Release get() {
                    return Release.of("next", %d);
                }
            }
            """.formatted(NEXT_LEVEL);

    /** The ballast has no backup, so it survives only by being handed over. */
    private final List<MemberSpec> specs = Stream.generate(
                    () -> Cluster.patient().settings("map: {ballast: {backup-count: 0}}"))
            .limit(3)
            .toList();

    private final Cluster cluster = new Cluster(specs);
    private final CheckedLoad load = new CheckedLoad();

    @Test
    @Timeout(400) // It starts 14 processes, one after another.
    @Tag("long")
    void anUpgradeAndTheWayBackLoseNothing() throws IOException {
        Path next = compileNextRelease();
        try (cluster;
                load) {
            cluster.startAll();
            Client smart = cluster.smartClient(0);
            Ballast.SMALL.write(smart);
            load.through(smart.map("load")).through(cluster.clientOf(0).map("load"));
            assertThat(cluster.filbert(0, "upgrade")).startsWith("0").contains("already at wire level " + LEVEL);

            restart(next, 0, 1);
            checkTheMixedCluster();
            restart(next, 2);
            restart(null, 2, 0, 1);
            restart(next, 1, 2, 0);
            assertLevel(LEVEL, 0, 1, 2);

            assertThat(cluster.filbert(0, "upgrade")).startsWith("0").contains("now at wire level " + NEXT_LEVEL);
            assertLevel(NEXT_LEVEL, 0, 1, 2);

            // Member 1 is the coordinator, so its successor has to know the level too.
            cluster.member(1).terminate();
            checkThatTheOldReleaseIsRefused(1, 2);
            specs.get(1).patchedWith(next);
            cluster.start(1);
            cluster.awaitSafe(0, 1, 2);
            assertLevel(NEXT_LEVEL, 0, 1, 2);

            load.awaitProgress();
            load.stopAndVerify(smart.map("load"));
            Ballast.SMALL.verify(smart);
        }
    }

    private void checkTheMixedCluster() {
        String levels = LEVEL + "-" + NEXT_LEVEL;
        for (int asked : new int[] {0, 2}) {
            assertThat(cluster.filbert(asked, "upgrade"))
                    .startsWith("2")
                    .contains("stays at wire level " + LEVEL, cluster.member(2).address() + " runs Filbert ")
                    .doesNotContain("Filbert next");
        }
        assertThat(cluster.filbert(2, "status"))
                .contains("Wire level: " + LEVEL)
                .containsPattern(cluster.member(0).address() + " +\\d+ +next +" + levels);
        assertThat(cluster.member(0).http("/metrics").body())
                .contains("filbert_release_lowest_wire_level{version=\"next\"} " + LEVEL)
                .contains("filbert_release_highest_wire_level{version=\"next\"} " + NEXT_LEVEL);
    }

    private void checkThatTheOldReleaseIsRefused(int index, int coordinator) {
        specs.get(index).patchedWith(null);
        cluster.launch(index);
        MemberProcess old = cluster.member(index);

        assertThat(old.awaitExit()).isEqualTo(2);
        assertThat(old.log())
                .contains("Cannot join the member at ")
                .contains("its cluster is at wire level " + NEXT_LEVEL + ", and this member runs Filbert ");
        eventually()
                .untilAsserted(() -> assertThat(cluster.member(coordinator).log())
                        .contains("Staying apart from the member at " + old.address() + ": it runs Filbert ")
                        .contains("this member's cluster is at wire level " + NEXT_LEVEL));
    }

    /** Restarts members one by one, as the given release or else as this one. */
    private void restart(Path release, int... indexes) {
        for (int index : indexes) {
            load.awaitProgress();
            cluster.member(index).terminate();
            specs.get(index).patchedWith(release);
            cluster.start(index);
            cluster.awaitSafe(0, 1, 2);
        }
    }

    private void assertLevel(int level, int... indexes) {
        for (int index : indexes) {
            eventually()
                    .untilAsserted(() -> assertThat(
                                    cluster.member(index).http("/metrics").body())
                            .contains("\nfilbert_cluster_wire_level " + level));
        }
    }

    private static Path compileNextRelease() throws IOException {
        Path directory = Checkout.newWorkDirectory("next-release");
        Path source = Files.writeString(directory.resolve("ThisRelease.java"), NEXT_RELEASE);
        String[] arguments = {
            "-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString(), source.toString()
        };
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        return directory;
    }
}
