package io.filbert.e2e.backup;

import static io.filbert.e2e.backup.Backups.at;
import static io.filbert.e2e.backup.Backups.backUp;
import static io.filbert.e2e.backup.Backups.count;
import static io.filbert.e2e.backup.Backups.filbert;
import static io.filbert.e2e.backup.Backups.fill;
import static io.filbert.e2e.backup.Backups.has;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MaxSizePolicy;
import com.hazelcast.config.QueueConfig;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.importing.Relay;
import io.filbert.e2e.persistence.OneOfEach;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.FileInput;
import io.filbert.server.cli.InProcess;
import io.filbert.store.record.EntryMeta;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups of one member, restored to another that has fewer partitions and little memory. */
@EndToEnd
final class BackupIT {
    /** It has {@link OneOfEach} and a topic. Never write it anew. */
    private static final String SAMPLE = "server/src/test/resources/backup/format-1.backup";

    private MemberProcess source;
    private MemberProcess target;
    private Client from;
    private Client to;
    private Path directory;
    private Path file;

    @BeforeAll
    void start() {
        // With this heap, 8 MiB of changes can wait for a backup.
        source = MemberSpec.filbert().jvmOptions("-Xmx128m", "-Xms128m").launch();
        target = MemberSpec.filbert()
                .settings("native-memory: {capacity: 32 MB}\nproperties: {hazelcast.partition.count: 31}")
                .start();
        from = Client.smart(source.awaitReady());
        to = Client.smart(target);
    }

    @BeforeEach
    void chooseFile(@TempDir Path temporary) {
        directory = temporary;
        file = directory.resolve("grid.backup");
    }

    @AfterEach
    void destroyAll() {
        Stream.of(from, to)
                .forEach(client -> client.instance().getDistributedObjects().forEach(DistributedObject::destroy));
    }

    @AfterAll
    void stop() {
        from.close();
        to.close();
        source.close();
        target.close();
        assertThat(source.log() + target.log()).doesNotContain("\n\tat ");
    }

    @Test
    void everyKindOfThingComesBackButLocks() throws IOException {
        OneOfEach.fill(from);
        from.instance().getTopic("news");
        from.instance().getConfig().addQueueConfig(new QueueConfig("short").setMaxSize(2));
        from.instance().getQueue("short@jobs").add("beside the jobs");
        IMap<String, String> indexed = from.map("indexed");
        IntStream.range(0, 32).forEach(field -> indexed.addIndex(IndexType.HASH, "field" + field));
        from.map("map").lock("updated");
        await().until(() -> !from.map("map").containsKey("expired"));

        assertThat(filbert(source, "backup", file))
                .startsWith("0 ")
                .contains(
                        "Reading: 100%",
                        "Saved 16 entries in 7 objects of cluster '" + source.clusterName() + "' at 2");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(directory.toFile().list()).containsExactly("grid.backup");
        assertThat(filbert(target, "restore", file))
                .startsWith("0 Verifying: 100%")
                .contains("Restoring: 100%", "Restored 16 entries in 7 objects");

        assertThat(to.instance().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .containsExactlyInAnyOrder("map", "cleared", "people", "indexed", "jobs", "short@jobs", "news");
        assertThat(to.map("map").isLocked("updated")).isFalse();
        assertThat(to.instance().getQueue("short@jobs").remainingCapacity()).isOne();
        assertThatThrownBy(() -> to.map("indexed").addIndex(IndexType.HASH, "another"))
                .hasMessageContaining("At most 32");
        OneOfEach.checkRestored(to);
    }

    @Test
    void theCommittedSampleIsRestored() {
        try (MemberProcess fresh = MemberSpec.filbert().start();
                Client client = Client.smart(fresh)) {
            assertThat(filbert(fresh, "restore", Checkout.root().resolve(SAMPLE)))
                    .contains("Restored 15 entries in 5 objects");
            OneOfEach.checkRestored(client);
        }
    }

    @Test
    void deadlinesKeepRunningAndReadsStillPutThemOff() throws InterruptedException {
        fill(from, "ballast", 4000, 1000);
        IMap<String, String> map = from.map("timed");
        map.set("ttl", "value", 1, HOURS);
        map.set("idle", "value", 0, HOURS, 2, HOURS);
        map.set("both", "value", 3, HOURS, 2, HOURS);
        map.set("brief", "for ever");
        long[] briefEnd = {0};
        backUp(source, file, at(1, () -> {
            map.set("brief", "value", 1, SECONDS);
            briefEnd[0] = System.currentTimeMillis() + 1000;
        }));
        Thread.sleep(Math.max(0, briefEnd[0] + 1000 - System.currentTimeMillis()));

        assertThat(filbert(target, "restore", file)).startsWith("0 ");
        IMap<String, String> restored = to.map("timed");
        assertThat(restored.keySet()).containsExactlyInAnyOrder("ttl", "idle", "both");
        assertThat(restored.getEntryView("ttl").getExpirationTime())
                .isCloseTo(map.getEntryView("ttl").getExpirationTime(), within(1500L));
        assertThat(restored.getEntryView("both").getTtl()).isEqualTo(HOURS.toMillis(3));
        long idleEnd = restored.getEntryView("idle").getExpirationTime();
        assertThat(idleEnd).isCloseTo(System.currentTimeMillis() + HOURS.toMillis(2), within(60_000L));
        await().until(() ->
                restored.get("idle") != null && restored.getEntryView("idle").getExpirationTime() > idleEnd);
    }

    @Test
    void aReadDuringTheBackupKeepsItsEntryAlive() {
        IMap<String, String> map = from.map("sessions");
        map.set("in use", "value", 0, SECONDS, 1, HOURS);
        long first = System.currentTimeMillis() + HOURS.toMillis(1);
        backUp(
                source,
                file,
                at(
                        1,
                        () -> await().until(() -> map.get("in use") != null
                                && System.currentTimeMillis() + HOURS.toMillis(1) > first + 2000)));

        // Asking a member for the deadline would put it off.
        List<Long> deadlines = new ArrayList<>();
        try (FileInput input = new FileInput(file)) {
            input.read(records -> {
                while (records.next()) {
                    deadlines.add(records.readMeta(new EntryMeta()).deadline);
                }
            });
        }
        assertThat(Collections.max(deadlines)).isGreaterThan(first + 1500);
    }

    @Test
    void whatChangesDuringTheWalkIsInTheFileAsItWasAtTheCut() {
        var ballast = fill(from, "ballast", 15_000, 1000);
        Random random = new Random(1);
        List<String> names = List.of("kept", "cleared", "locked", "destroyed");
        IQueue<Integer> queue = from.instance().getQueue("queue");
        Runnable write = () -> {
            for (String name : names) {
                IMap<Integer, Integer> map = from.map(name);
                map.putAll(random.ints(200, 0, 1000)
                        .distinct()
                        .boxed()
                        .collect(Collectors.toMap(key -> key, key -> random.nextInt())));
                random.ints(30, 0, 1000).forEach(map::delete);
            }
            random.ints(10).forEach(queue::add);
            queue.poll();
        };
        write.run();
        IntStream.range(0, 50).forEach(from.map("locked")::lock);
        from.map("destroyed").addIndex(IndexType.HASH, "this");
        DoubleConsumer events = at(0.4, () -> {
                    from.map("cleared").clear();
                    from.map("locked").clear();
                    from.map("destroyed").destroy();
                    from.map("brief").set(1, 1);
                })
                .andThen(at(0.7, () -> from.map("brief").destroy()))
                .andThen(at(0.7, () -> from.map("kept").addIndex(IndexType.SORTED, "this")));
        AtomicInteger rounds = new AtomicInteger();
        backUp(source, file, events.andThen(fraction -> {
            if (fraction < 1) {
                rounds.incrementAndGet();
                write.run();
            }
        }));
        assertThat(rounds).hasValueGreaterThan(10);

        assertThat(filbert(target, "restore", file)).startsWith("0 ").doesNotContain("The backup has");
        assertThat(to.instance().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .doesNotContain("brief");
        names.forEach(name -> assertThat(Map.copyOf(to.map(name))).as(name).isEqualTo(Map.copyOf(from.map(name))));
        assertThat(to.map("kept").keySet(Predicates.greaterThan("this", 2_000_000_000)))
                .isNotEmpty()
                .isEqualTo(from.map("kept").keySet(Predicates.greaterThan("this", 2_000_000_000)));
        assertThat(to.instance().getQueue("queue").toArray()).isEqualTo(queue.toArray());
        assertThat(has(to, "ballast", ballast)).isTrue();
    }

    @Test
    void writersDoNotWaitForACommandThatHasStalled() {
        fill(from, "ballast", 5000, 1000);
        AtomicReference<Map<Integer, ByteBuffer>> written = new AtomicReference<>();
        List<String> notes = backUp(source, file, at(1, () -> written.set(fill(from, "burst", 2000, 8000))));

        assertThat(notes).singleElement().asString().contains("read again", "writes came faster");
        assertThat(filbert(target, "restore", file)).startsWith("0 ");
        assertThat(has(to, "burst", written.get())).isTrue();
    }

    @Test
    void objectsThatAreNotEmptyAreReplacedOnlyWhenAsked() {
        from.map("map").putAll(Map.of("both", "saved", "saved only", "saved"));
        from.map("empty in the file");
        from.map("empty in the cluster").set(1, 1);
        from.instance().getConfig().addMapConfig(new MapConfig("disputed").setTimeToLiveSeconds(100));
        to.instance().getConfig().addMapConfig(new MapConfig("disputed").setTimeToLiveSeconds(200));
        to.map("map").putAll(Map.of("both", "present", "present only", "present"));
        to.map("map").lock("present only");
        to.map("empty in the file").set(1, 1);
        to.map("empty in the cluster");
        to.map("unrelated").set(1, 1);
        BlockingQueue<Object> added = new LinkedBlockingQueue<>();
        to.map("map").addEntryListener((EntryAddedListener<Object, Object>) event -> added.add(event.getKey()), false);
        filbert(source, "backup", file);

        assertThat(filbert(target, "restore", file))
                .startsWith("2 ")
                .contains("not empty: map 'empty in the file', map 'map'. Add --replace");
        assertThat(to.map("map").get("both")).isEqualTo("present");
        assertThat(to.map("empty in the cluster").size()).isZero();

        assertThat(filbert(target, "restore", file, "--replace"))
                .startsWith("0 ")
                .contains("other settings for map 'disputed'");
        assertThat(Map.copyOf(to.map("map"))).isEqualTo(Map.of("both", "saved", "saved only", "saved"));
        assertThat(to.map("empty in the file").size()).isZero();
        assertThat(to.map("empty in the cluster").size()).isOne();
        assertThat(to.map("unrelated").size()).isOne();
        await().untilAsserted(() -> assertThat(added).containsExactlyInAnyOrder("both", "saved only"));
    }

    @Test
    void patternsSelectMapsAndTheirSettings() {
        from.instance().getConfig().addMapConfig(new MapConfig("cart*").setTimeToLiveSeconds(4321));
        from.instance().getConfig().addMapConfig(new MapConfig("orders").setTimeToLiveSeconds(4321));
        Stream.of("carts.eu", "carts.us", "users", "orders")
                .forEach(name -> from.map(name).set(1, name));
        from.instance().getQueue("carts.queue").add(1);

        assertThat(filbert(source, "backup", file, "--map", "crats*"))
                .isEqualTo("2 No map in the cluster matches 'crats*'");
        assertThat(filbert(source, "backup", file, "--map", "carts.*", "--map", "users"))
                .contains("Saved 3 entries in 3 objects");
        assertThat(filbert(target, "restore", file, "--map", "orders"))
                .startsWith("2 ")
                .endsWith("matches 'orders'");
        assertThat(filbert(target, "restore", file, "--map", "*.eu")).contains("Restored 1 entry in 1 object");

        assertThat(to.instance().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .containsExactly("carts.eu");
        Stream.of("carts.eu", "orders").forEach(name -> to.map(name).set(2, "new"));
        assertThat(to.map("carts.eu").getEntryView(2).getTtl()).isEqualTo(4_321_000);
        assertThat(to.map("orders").getEntryView(2).getTtl()).isNotEqualTo(4_321_000);
    }

    @Test
    void settingsThatWouldDoHarmAreRefusedBeforeAnythingChanges() {
        try (MemberProcess other = MemberSpec.filbert()
                        .settings("split-brain-protection: {three: {enabled: true, minimum-cluster-size: 3}}")
                        .start();
                Client client = Client.smart(other)) {
            client.instance().getConfig().addMapConfig(new MapConfig("shared*").setTimeToLiveSeconds(4321));
            client.instance().getConfig().addMapConfig(new MapConfig("tie*").setTimeToLiveSeconds(4321));
            Stream.of("shared.saved", "tie.end")
                    .forEach(name -> client.map(name).set(1, 1));
            client.instance().getConfig().addMapConfig(new MapConfig("guarded").setSplitBrainProtectionName("three"));

            assertThat(filbert(other, "backup", file)).startsWith("0 ");
        }
        to.map("shared.present");
        to.instance().getConfig().addMapConfig(new MapConfig("*end"));

        assertThat(filbert(target, "restore", file))
                .startsWith("2 ")
                .contains("Nothing was restored", "map 'guarded' have the split-brain rule 'three', which needs 3");
        assertThat(filbert(target, "restore", file, "--map", "shared*"))
                .startsWith("2 ")
                .contains("Nothing was restored", "map 'shared*' would also apply to map 'shared.present'");
        assertThat(filbert(target, "restore", file, "--map", "tie*"))
                .startsWith("2 ")
                .contains("Nothing was restored", "map 'tie.end' matches the blocks");
        assertThat(to.instance().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .containsExactly("shared.present");
        for (String name : List.of("shared.present", "tie", "guarded")) {
            to.map(name).set(1, 1);
            assertThat(to.map(name).getEntryView(1).getExpirationTime()).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    void aConnectionThatBreaksInTheCatalogLosesNothing() throws IOException {
        from.map("map").set(1, "value");
        try (Relay relay = new Relay(source)) {
            relay.cutsAtReplyTo = MessageType.BACKUP_CATALOG;
            assertThat(InProcess.filbert(List.of(
                            "backup",
                            file.toString(),
                            "--address",
                            relay.address(),
                            "--cluster-name",
                            source.clusterName())))
                    .startsWith("0 ");
            assertThat(relay.cutsAtReplyTo).isNull();
        }
        assertThat(filbert(target, "restore", file)).contains("Restored 1 entry in 1 object");
    }

    @Test
    void aBatchThatHasWaitedKeepsItsDeadlines() throws IOException {
        from.map("map").set(1, "value", 1, HOURS);
        assertThat(filbert(source, "backup", file)).startsWith("0 ");
        try (Relay relay = new Relay(target)) {
            relay.delaysRequestsOf = MessageType.RESTORE_WRITE;
            assertThat(InProcess.filbert(List.of(
                            "restore",
                            file.toString(),
                            "--address",
                            relay.address(),
                            "--cluster-name",
                            target.clusterName())))
                    .startsWith("0 ");
            assertThat(relay.delaysRequestsOf).isNull();
        }
        assertThat(to.map("map").getEntryView(1).getExpirationTime())
                .isCloseTo(from.map("map").getEntryView(1).getExpirationTime(), within(1500L));
    }

    @Test
    void aFileThatIsCutOffOrDamagedChangesNothing() throws IOException {
        fill(from, "map", 5000, 1000);
        to.map("map").set("present", "value");
        filbert(source, "backup", file);
        byte[] whole = Files.readAllBytes(file);

        Files.write(file, Arrays.copyOf(whole, whole.length - 1));
        assertThat(filbert(target, "restore", file, "--replace"))
                .startsWith("2 ")
                .contains(file + " is cut off");
        whole[whole.length * 9 / 10] ^= 1;
        Files.write(file, whole);
        assertThat(filbert(target, "restore", file, "--replace"))
                .startsWith("2 ")
                .contains(file + " is damaged");
        assertThat(Map.copyOf(to.map("map"))).isEqualTo(Map.of("present", "value"));
    }

    @Test
    void theClustersEvictionLimitApplies() {
        fill(from, "bounded", 5000, 10);
        MapConfig bounded = new MapConfig("bounded");
        bounded.getEvictionConfig()
                .setEvictionPolicy(EvictionPolicy.LRU)
                .setMaxSizePolicy(MaxSizePolicy.PER_NODE)
                .setSize(1000);
        to.instance().getConfig().addMapConfig(bounded);
        filbert(source, "backup", file);

        assertThat(filbert(target, "restore", file)).startsWith("0 ");
        await().untilAsserted(() -> assertThat(to.map("bounded").size()).isBetween(900, 1000));
    }

    @Test
    void fullMemoryIsReported() {
        fill(from, "map", 4000, 10_000);
        filbert(source, "backup", file);

        assertThat(filbert(target, "restore", file))
                .startsWith("2 ")
                .contains(
                        "left its objects incomplete", "Native memory is full", "native-memory.capacity", "--replace");
    }

    @Test
    void aBackupThatFailsLeavesTheOldFileAndNothingOnTheMember() throws IOException {
        fill(from, "map", 5000, 1000);
        Files.writeString(file, "the old backup");
        int logged = source.log().length();
        assertThat(filbert(source, "backup", file))
                .isEqualTo("2 " + file + " exists; choose another name, or add --overwrite");
        assertThat(filbert(source, "backup", directory.resolve("absent/file")))
                .startsWith("2 Cannot write")
                .endsWith("No such file or directory");

        assertThatThrownBy(() -> backUp(source, file, at(0.5, () -> {
                    throw new ArithmeticException();
                })))
                .isInstanceOf(ArithmeticException.class);

        assertThat(directory.toFile().list()).containsExactly("grid.backup");
        assertThat(file).hasContent("the old backup");
        await().until(() -> count(source.log(), "A backup has begun") == count(source.log(), "A backup has ended"));
        assertThat(source.log().substring(logged)).doesNotContain("has not read for");
    }
}
