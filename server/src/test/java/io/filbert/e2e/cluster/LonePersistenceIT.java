package io.filbert.e2e.cluster;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.DataPersistenceConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.QueueConfig;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.EntryView;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.memory.MemoryKind;
import io.filbert.server.cli.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One member with persistence, as its user meets it: what comes back, and what is refused. */
@EndToEnd
@Tag("all")
final class LonePersistenceIT {
    private static final Ballast BALLAST = new Ballast(5000, 10_000);
    private static final int MAX_ADDED_INDEXES = 32;
    private static final int BRIEF_MILLIS = 1500;

    @TempDir
    Path root;

    /** What a restart must not change, although the test cannot foresee it. */
    private record Noted(Set<Integer> unevicted, EntryView<String, String> timed) {}

    @Test
    void everythingComesBackAfterAKillAndAfterASignal() throws IOException, InterruptedException {
        assumeTrue(Checkout.inCi() || MemoryKind.isMemkindAvailable(), "libmemkind is not installed");
        MemberSpec spec = member().settings("""
                native-memory:
                  capacity: 16 MB
                  dram-tier: {capacity: 16 MB}
                  persistent-memory: {directories: ['%s']}
                  disk-tier: {directory: '%s', capacity: 128 MB}
                map:
                  "cache.*": {data-persistence: {enabled: false}}
                  bounded: {eviction: {eviction-policy: LRU, size: 300}}
                """.formatted(
                        Files.createDirectory(root.resolve("pmem")), Files.createDirectory(root.resolve("tier"))));
        Noted noted;
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            noted = fill(client);
            assertInEveryTier(member);
            client.map("timed").set("brief", "ends while the member is down", BRIEF_MILLIS, MILLISECONDS);
            member.kill();
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data())))
                .isEqualTo("rwx------");
        Thread.sleep(BRIEF_MILLIS);
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            check(client, noted);
            assertInEveryTier(member);
            assertThat(member.terminate()).isZero();
            assertThat(member.log()).contains("after a crash").doesNotContain("\n\tat ");
        }
        // A member that seeks no peers starts and stops by another path.
        try (MemberProcess member = spec.jvmOptions("-Dhz.network.join.tcp-ip.enabled=false")
                        .start();
                Client client = Client.smart(member)) {
            check(client, noted);
            IMap<String, String> timed = client.map("timed");
            timed.set("long", "again");
            assertThat(timed.getEntryView("long").getVersion()).isGreaterThan(noted.timed.getVersion());
            assertThat(member.log()).contains("after a clean stop").doesNotContain("\n\tat ");
            assertThat(InProcess.filbert(List.of("status", "--address", member.address())))
                    .contains("ACTIVE, ALONE, and safe to stop", "Stored:");
            assertThat(Tiers.metric(member, "filbert_persistence_log_bytes"))
                    .isGreaterThan(BALLAST.count() * (double) BALLAST.valueBytes());
            assertThat(Tiers.metric(member, "filbert_persistence_sync_duration_seconds_count"))
                    .isPositive();
            String dashboard = Files.readString(Checkout.root().resolve("examples/grafana-persistence.json"));
            assertThat(member.http("/metrics").body())
                    .contains(Pattern.compile("filbert_\\w+")
                            .matcher(dashboard)
                            .results()
                            .map(MatchResult::group)
                            .toList());
        }
    }

    @Test
    void aDirectoryThatDoesNotFitIsRefusedAndLosesNothing() {
        MemberSpec spec = member().settings("native-memory: {capacity: 128 MB}");
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            BALLAST.write(client);
            assertThat(refusalOf(member())).contains(data() + " is locked by another member");
        }
        assertThat(refusalOf(member().settings("properties: {hazelcast.partition.count: 7}")))
                .contains("271 partitions, and this member has 7");
        assertThat(refusalOf(member().settings("native-memory: {capacity: 16 MB}")))
                .contains(data().toString(), "capacity", "Nothing is lost");
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            BALLAST.verify(client);
        }
    }

    @Test
    void aFullDiskRefusesGrowthWhileReadsAndDeletesGoOn() throws IOException {
        assumeTrue(Checkout.inCi() || Commands.run("id", "-u").strip().equals("0"), "mounting needs root");
        Path copy = root.resolve("copy");
        int[] stored = {0};
        try (MemberProcess member = member().settings("native-memory: {capacity: 256 MB}")
                        .withOwnFileSystem(Files.createDirectory(data()), 64)
                        .start();
                Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map("full");
            assertThatThrownBy(() -> {
                        for (; stored[0] < 2000; stored[0]++) {
                            map.set(stored[0], value(stored[0]));
                        }
                    })
                    .hasMessageContaining(data() + " is full");
            assertThat(stored[0]).as("entries of 50 KB in 64 MiB").isGreaterThan(300);
            assertThat(Tiers.metric(member, "filbert_persistence_disk_full")).isOne();
            assertThat(map.get(0)).isEqualTo(value(0));
            assertThat(map.containsKey(stored[0])).isFalse();

            IntStream.range(0, 200).forEach(map::delete);
            Cluster.eventually().until(() -> catchThrowable(() -> map.set(stored[0], value(stored[0]))) == null);

            // The file system goes with the member, so the crash is a copy of it.
            member.signal("STOP");
            Commands.run("cp", "-a", "/proc/" + member.pid() + "/root" + data(), copy.toString());
            member.kill();
        }
        try (MemberProcess member = member(copy).start();
                Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map("full");
            assertThat(map.size()).isEqualTo(stored[0] + 1 - 200);
            assertThat(IntStream.rangeClosed(200, stored[0])).allMatch(key -> Arrays.equals(map.get(key), value(key)));
        }
    }

    private static Noted fill(Client client) {
        var config = client.instance().getConfig();
        config.addMapConfig(new MapConfig("sessions").setTimeToLiveSeconds(5000));
        config.addMapConfig(new MapConfig("cache.timed").setTimeToLiveSeconds(5000));
        config.addMapConfig(
                new MapConfig("cache.kept").setDataPersistenceConfig(new DataPersistenceConfig().setEnabled(true)));
        config.addQueueConfig(new QueueConfig("jobs").setMaxSize(10));
        for (String name : List.of("sessions", "cache.plain", "cache.timed", "cache.kept", "cleared", "destroyed")) {
            client.map(name).set(1, "one");
        }
        client.map("cleared").clear();
        client.map("destroyed").destroy();

        IMap<Integer, GenericRecord> people = client.map("people");
        people.addIndex(IndexType.SORTED, "age");
        IntStream.range(1, MAX_ADDED_INDEXES).forEach(index -> people.addIndex(IndexType.HASH, "field" + index));
        IntStream.range(0, 100)
                .forEach(age -> people.set(
                        age,
                        GenericRecordBuilder.compact("person")
                                .setInt32("age", age)
                                .build()));
        people.delete(41);
        people.evict(42);

        IQueue<Integer> jobs = client.instance().getQueue("jobs");
        jobs.addAll(List.of(1, 2, 3, 4, 5));
        jobs.poll();
        jobs.remove(4);

        IMap<Integer, Integer> bounded = client.map("bounded");
        IntStream.range(0, 900).forEach(key -> bounded.set(key, key));

        IMap<String, String> timed = client.map("timed");
        timed.set("expired", "long ago", 1, MILLISECONDS);
        IntStream.range(0, 3).forEach(round -> timed.set("long", "round " + round, 1, HOURS));
        timed.set("idle", "unread", 0, SECONDS, 1, SECONDS);

        BALLAST.write(client);
        assertThat(bounded.size()).isBetween(1, 600);
        return new Noted(Set.copyOf(bounded.keySet()), timed.getEntryView("long"));
    }

    private static void check(Client client, Noted noted) {
        assertThat(client.instance().getDistributedObjects())
                .map(DistributedObject::getName)
                .contains("people", "jobs", "cleared")
                .doesNotContain("destroyed");
        IMap<String, String> timed = client.map("timed");
        assertThat(timed.keySet()).containsExactly("long");
        EntryView<String, String> view = timed.getEntryView("long");
        assertThat(view.getValue()).isEqualTo("round 2");
        assertThat(view.getVersion()).isPositive().isEqualTo(noted.timed.getVersion());
        assertThat(view.getExpirationTime()).isCloseTo(noted.timed.getExpirationTime(), within(1000L));

        for (String name : List.of("cache.plain", "cache.timed", "cleared")) {
            assertThat(client.map(name).size()).as(name).isZero();
        }
        assertThat(client.map("cache.kept").get(1)).isEqualTo("one");
        IMap<Integer, String> sessions = client.map("sessions");
        assertThat(sessions.get(1)).isEqualTo("one");
        sessions.set(2, "two");
        assertThat(sessions.getEntryView(2).getTtl()).isEqualTo(5_000_000);

        // This client has never seen the schema.
        IMap<Integer, GenericRecord> people = client.map("people");
        assertThat(people.get(7).getInt32("age")).isEqualTo(7);
        assertThat(people.keySet(Predicates.between("age", 40, 43))).containsExactlyInAnyOrder(40, 43);
        assertThatThrownBy(() -> people.addIndex(IndexType.HASH, "another"))
                .hasMessageContaining(String.valueOf(MAX_ADDED_INDEXES));

        IQueue<Integer> jobs = client.instance().getQueue("jobs");
        assertThat(jobs.toArray()).containsExactly(2, 3, 5);
        assertThat(jobs.remainingCapacity()).isEqualTo(7);

        assertThat(client.<Integer, Integer>map("bounded").keySet()).hasSameElementsAs(noted.unevicted);
        BALLAST.verify(client);
    }

    private static void assertInEveryTier(MemberProcess member) {
        for (String tier : List.of("dram", "pmem", "disk")) {
            assertThat(Tiers.metric(member, "filbert_tier_used_bytes", tier))
                    .as(tier)
                    .isGreaterThan(Bytes.MIB);
        }
    }

    private static String refusalOf(MemberSpec spec) {
        try (MemberProcess member = spec.launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log()).doesNotContain("\n\tat ");
            return member.log();
        }
    }

    private static byte[] value(int key) {
        return Bytes.random(key, 50_000);
    }

    private Path data() {
        return root.resolve("data");
    }

    private MemberSpec member() {
        return member(data());
    }

    private static MemberSpec member(Path directory) {
        return MemberSpec.filbert()
                .clusterName("stored")
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .settings("persistence: {base-dir: '" + directory + "'}");
    }
}
