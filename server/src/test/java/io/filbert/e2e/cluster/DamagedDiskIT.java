package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Tiers.metric;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members with 16 MiB of memory, whose disks spoil some of their blocks. */
@EndToEnd
@Tag("all")
final class DamagedDiskIT {
    private static final String REPAIRED = "filbert_disk_repaired_entries_total";
    private static final String LOST = "filbert_disk_lost_entries_total";
    private static final Ballast BALLAST = new Ballast(16_000, 2500);

    @TempDir
    Path root;

    @Test
    void damagedEntriesAreServedFromAReplicaAndSurviveAnyMembersLeaving() throws IOException {
        try (Cluster cluster = cluster(3)) {
            cluster.startAll();
            Client client = cluster.smartClient(2);
            BALLAST.write(client);

            damage(0, 100);
            BALLAST.verify(client);
            assertThat(metric(cluster.member(0), REPAIRED)).isPositive();
            cluster.awaitSafe(0, 1, 2);

            // Nothing reads these before the damaged member hands its partitions over.
            damage(0, 20_000);
            assertThat(cluster.member(0).terminate()).isZero();
            cluster.awaitSafe(1, 2);
            BALLAST.verify(client);

            // Here the good copy leaves, and no new one is made.
            damage(2, 100);
            assertThat(cluster.member(1).terminate()).isZero();
            cluster.awaitTogether(2);
            BALLAST.verify(client);
            assertThat(metric(cluster.member(2), REPAIRED)).isPositive();
            assertThat(metric(cluster.member(2), LOST)).isZero();
        }
    }

    @Test
    @Tag("long")
    void oneFailedReadMendsTheBackupsTooAndOnlyWhatHasNoReplicaCountsAsLost() throws IOException {
        try (Cluster cluster = cluster(2)) {
            cluster.startAll();
            Client client = cluster.smartClient(1);
            IMap<Integer, byte[]> single = client.map("single");
            IntStream.range(0, 1000).forEach(key -> single.set(key, Bytes.random(key, 10_000)));
            BALLAST.write(client);

            damage(1, 100);
            List<Integer> lost = unreadableKeys(single);
            assertThat(lost).isNotEmpty();
            assertThat(unreadableKeys(single)).isEqualTo(lost);
            Cluster.eventually().until(() -> metric(cluster.member(1), REPAIRED) > 0);
            cluster.awaitSafe(0, 1);
            assertThat(metric(cluster.member(1), LOST)).isEqualTo(lost.size());
            assertThat(cluster.member(1).log()).contains("has lost an entry of map 'single'");

            cluster.member(0).kill();
            cluster.awaitTogether(1);
            BALLAST.verify(client);
        }
    }

    @Test
    void anEntryThatOnlyAMigrationFindsUnreadableIsCountedAndLogged() throws IOException {
        try (Cluster cluster = cluster(2)) {
            cluster.start(0);
            IMap<Integer, byte[]> single = cluster.smartClient(0).map("single");
            IntStream.range(0, 3000).forEach(key -> single.set(key, Bytes.random(key, 10_000)));

            damage(0, 100);
            cluster.start(1);
            cluster.awaitSafe(0, 1);

            int absent = 3000 - single.size();
            assertThat(absent).isPositive();
            assertThat(metric(cluster.member(0), LOST)).isGreaterThanOrEqualTo(absent);
            String log = cluster.member(0).log();
            assertThat(log).contains("has lost an entry of map 'single'");
            assertThat(Pattern.compile("lacks (\\d+) entries")
                            .matcher(log)
                            .results()
                            .mapToInt(match -> Integer.parseInt(match.group(1)))
                            .sum())
                    .isGreaterThanOrEqualTo(absent);
        }
    }

    private static List<Integer> unreadableKeys(IMap<Integer, byte[]> map) {
        List<Integer> keys = new ArrayList<>();
        for (int key = 0; key < 1000; key++) {
            try {
                assertThat(map.get(key)).isEqualTo(Bytes.random(key, 10_000));
            } catch (RuntimeException error) {
                assertThat(error).hasMessageContaining("No backup has it");
                keys.add(key);
            }
        }
        return keys;
    }

    /** Spoils one page in 32. */
    private void damage(int member, int offset) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(root.resolve(member + "/filbert-tier.data").toFile(), "rw")) {
            for (long at = offset; at < file.length(); at += 128 << 10) {
                file.seek(at);
                file.writeLong(-1);
            }
            file.getFD().sync();
        }
    }

    private Cluster cluster(int size) throws IOException {
        List<MemberSpec> specs = new ArrayList<>();
        for (int member = 0; member < size; member++) {
            Path directory = Files.createDirectories(root.resolve(String.valueOf(member)));
            specs.add(Cluster.patient()
                    .settings("map: {single: {backup-count: 0}}")
                    .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: '" + directory
                            + "', capacity: 1 GB}}"));
        }
        return new Cluster(specs);
    }
}
