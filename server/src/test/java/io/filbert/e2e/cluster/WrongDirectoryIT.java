package io.filbert.e2e.cluster;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A directory that is damaged, wiped, copied or another cluster's does the cluster's data no harm. */
@EndToEnd
@Tag("all")
final class WrongDirectoryIT {
    private static final Ballast BALLAST = new Ballast(1000, 100);

    @TempDir
    private Path directories;

    @Test
    void aDamagedLogIsRepairedFromTheOtherMembers() throws IOException {
        try (Cluster cluster = Cluster.persistent(2, directories, "")) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                Ballast.SMALL.write(client);
            }
            cluster.endAll("TERM");
            Path damaged = damage(0, 2 * Bytes.MIB);

            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);

            assertThat(cluster.member(0).log()).contains(damaged.getFileName().toString());
            // The repair has to be on its disk too.
            cluster.endAll("KILL");
            cluster.launch(0);
            cluster.awaitMissing(0, 1);
            assertThat(cluster.filbert(0, "recover", "--accept-loss")).startsWith("0");
            cluster.awaitSafe(0);
            Ballast.SMALL.verify(cluster.smartClient(0));
        }
    }

    @Test
    void anotherClustersDirectoryAndACopiedOneAreRefused() {

        Path foreign = directories.resolve("foreign");
        Path copied = directories.resolve("copied");
        try (Cluster cluster = Cluster.persistent(1, directories, "")) {
            MemberSpec stranger = Cluster.persistent(foreign, "");
            cluster.start(0);
            MemberProcess member = cluster.member(0);
            stranger.clusterName(member.clusterName());
            try (MemberProcess alone = stranger.start();
                    Client client = Client.smart(alone)) {
                client.map("ballast").set(-1, "foreign");
            }
            Client client = cluster.smartClient(0);
            BALLAST.write(client);
            Commands.run("cp", "-a", directories.resolve("0").toString(), copied.toString());

            MemberSpec twin = Cluster.persistent(copied, "").clusterName(member.clusterName());
            List<String> seeds = List.of(member.address());
            try (MemberProcess first = stranger.seeds(seeds).launch();
                    MemberProcess second = twin.seeds(seeds).launch()) {
                assertThat(first.awaitExit()).isEqualTo(2);
                assertThat(first.log())
                        .contains(foreign + " belongs to another cluster")
                        .doesNotContain("\n\tat ");
                assertThat(second.awaitExit()).isEqualTo(2);
                assertThat(second.log())
                        .contains(copied + " is a copy of another member's")
                        .doesNotContain("\n\tat ");
            }

            cluster.awaitSafe(0);
            BALLAST.verify(client);
            member.kill();
            try (MemberProcess alone = stranger.seeds(List.of()).start();
                    Client own = Client.smart(alone)) {
                assertThat(new HashMap<>(own.map("ballast"))).isEqualTo(Map.of(-1, "foreign"));
            }
        }
    }

    @Test
    void aMemberThatHasJoinedExitsOnceItsDamageProvesBeyondRepair() throws IOException {
        try (Cluster cluster = Cluster.persistent(3, directories, "")) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                BALLAST.write(client);
            }
            // Frozen first, so that it takes nothing over from the other.
            cluster.member(2).signal("STOP");
            cluster.member(1).kill();
            cluster.member(2).kill();
            cluster.awaitTogether(0);
            Path damaged = damage(1, 100 * Bytes.KIB);
            damage(2, 100 * Bytes.KIB);

            cluster.start(1);
            cluster.launch(2);

            assertThat(cluster.member(1).awaitExit()).isEqualTo(2);
            assertThat(cluster.member(1).log()).contains(damaged.toString(), "--accept-damage");
            assertThat(cluster.member(2).awaitExit()).isEqualTo(2);
        }
    }

    @Test
    void theDataOutlivesAWipedMemberThatFoundsAClusterFirst() {
        try (Cluster cluster = Cluster.persistent(2, directories, "")) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                BALLAST.write(client);
            }
            cluster.endAll("TERM");
            wipe(0);
            cluster.start(0);
            try (Client client = Client.smart(cluster.member(0))) {
                Ballast.map(client).set(1, new byte[1]);
            }

            cluster.launch(1);
            assertThat(cluster.member(1).awaitExit()).isEqualTo(2);
            assertThat(cluster.member(1).log())
                    .contains(directories.resolve("1") + " belongs to another cluster", "stop them, start this member");

            cluster.member(0).terminate();
            wipe(0);
            cluster.launch(1);
            cluster.awaitMissing(1, 0);
            cluster.launch(0);
            cluster.awaitMissing(0, 0);
            assertThat(cluster.filbert(0, "recover", "--accept-loss")).startsWith("0");
            cluster.awaitSafe(0, 1);
            BALLAST.verify(cluster.smartClient(0));
        }
    }

    private void wipe(int index) {
        Commands.run("rm", "-r", directories.resolve(String.valueOf(index)).toString());
    }

    /** Overwrites a part of a member's oldest file, and returns that. */
    private Path damage(int index, long offset) throws IOException {
        Path oldest;
        try (Stream<Path> files = Files.list(directories.resolve(String.valueOf(index)))) {
            oldest = files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .findFirst()
                    .orElseThrow();
        }
        try (FileChannel file = FileChannel.open(oldest, WRITE)) {
            file.write(ByteBuffer.wrap(Bytes.random(1, 64)), offset);
        }
        return oldest;
    }
}
