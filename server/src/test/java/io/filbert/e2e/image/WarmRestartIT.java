package io.filbert.e2e.image;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.image.Manifest;
import io.filbert.memory.MemoryKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One member that stops, and starts on the memory that it has left. */
@EndToEnd
@Tag("all")
final class WarmRestartIT {
    private static final String SMALL = "capacity: 32 MiB";

    @TempDir(factory = Images.class)
    private Path memory;

    @TempDir
    private Path disk;

    @Test
    void everythingComesBackInPrivateFilesAndTheDowntimeCounts() throws IOException, InterruptedException {
        run(warm(SMALL), (member, client) -> {
            Contents.write(client);
            client.map("times").set("short", "gone", 3, SECONDS);
            client.map("times").set("long", "stays", 3600, SECONDS);
            client.map("locks").lock("held", 3600, SECONDS);
        });
        for (String name : Images.namesIn(image())) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(image().resolve(name))))
                    .isEqualTo("rw-------");
        }
        Thread.sleep(3000);

        for (int start = 0; start < 2; start++) {
            run(warm(SMALL), (member, client) -> {
                assertThat(client.map("times").keySet()).containsExactly("long");
                assertThat(client.map("times").getEntryView("long").getExpirationTime() - System.currentTimeMillis())
                        .isBetween(3_000_000L, 3_598_000L);
                assertThat(client.map("locks").isLocked("held")).isTrue();
                Contents.check(client);
                assertThat(member.log()).contains("Attached ");
                await().until(() -> client.map("times").size() == 1);
            });
        }
    }

    @Test
    void allTiersComeBackAndGoOnWorking() throws IOException {
        assumeTrue(Checkout.inCi() || MemoryKind.isMemkindAvailable());
        String settings = warm("""
                capacity: 24 MiB, index-capacity: 16 MiB, dram-tier: {capacity: 16 MiB},
                  disk-tier: {directory: "%s", capacity: 256 MiB},
                  persistent-memory: {directories: [{directory: "%s"}, {directory: "%s"}]}""".formatted(disk, mount("a"), mount("b")));
        Churn churn = new Churn(80_000);
        run(settings, (member, client) -> {
            // The disk's segments are freed, and then filled a second time.
            fill(client.map("junk"), 60_000);
            client.map("junk").destroy();
            await().until(() -> usedBytes(member, "disk") == 0);
            Contents.write(client);
            churn.write(client);
        });
        run(settings, (member, client) -> {
            for (String tier : List.of("dram", "pmem", "disk")) {
                assertThat(usedBytes(member, tier)).as(tier).isGreaterThan(4 * Bytes.MIB);
            }
            Contents.check(client);
            churn.check(client);
            churn.write(client);
        });
        run(settings, (member, client) -> {
            churn.check(client);
            client.instance().getDistributedObjects().forEach(object -> object.destroy());
            await().until(() -> usedBytes(member, "dram") + usedBytes(member, "pmem") + usedBytes(member, "disk") == 0);
        });
        assertThat(Images.namesIn(mount("a"))).hasSize(1);

        // The records are another run's, as if the directory had been put back from a copy.
        Commands.run("cp", "-a", image().toString(), memory.resolve("copy").toString());
        run(settings, (member, client) -> client.map("map").set(1, 1));
        Commands.run("cp", "-aT", memory.resolve("copy").toString(), image().toString());
        assertRefused(settings, "left by another run", "filbert discard-image");

        // It finds the mounts without being told.
        assertThat(Images.discard(
                        disk, settings.replace(mount("b").toString(), mount("c").toString())))
                .startsWith("0");
        assertThat(Images.namesIn(image())).containsExactly("lock");
        assertThat(Images.namesIn(mount("b"))).isEmpty();
        assertThat(Images.namesIn(disk)).doesNotContain("filbert-tier.data");
    }

    @Test
    void theImageOfACrashIsNeverServed() throws IOException {
        run(warm(SMALL), (member, client) -> Contents.write(client));
        try (MemberProcess member = spec(warm(SMALL)).start()) {
            assertRefused(warm(SMALL), "locked by another member");
            assertThat(Images.discard(disk, warm(SMALL))).startsWith("2").contains("locked by another member");
            member.kill();
        }

        assertRefused(warm(SMALL), "did not stop cleanly", "filbert discard-image");
        assertRefused(warm(SMALL), "did not stop cleanly", "filbert discard-image");

        assertThat(Images.discard(disk, warm(SMALL))).startsWith("0");
        run(
                warm(SMALL),
                (member, client) -> assertThat(client.map("map").size()).isZero());
    }

    @Test
    @Tag("long")
    void anImageThatIsRefusedStaysWhole() throws IOException {
        run(warm(SMALL), (member, client) -> Contents.write(client));
        Path manifest = image().resolve("manifest");
        byte[] whole = Files.readAllBytes(manifest);

        Files.write(manifest, Arrays.copyOf(whole, 1000));
        assertRefused(warm(SMALL), "damaged or half written", "filbert discard-image");
        Files.write(manifest, ByteBuffer.wrap(whole.clone()).putInt(8, 99).array());
        assertRefused(warm(SMALL), "has the layout 99", "filbert discard-image");
        Files.write(manifest, whole);
        assertRefused(
                warm(SMALL + ", pre-touch: true, disk-tier: {capacity: 64 MiB, directory: \"" + disk + "\"}"),
                "other tiers");
        assertRefused(warm(SMALL) + "properties: {hazelcast.partition.count: 7}", "271 partitions");

        run(warm(SMALL + ", pre-touch: true"), (member, client) -> Contents.check(client));
    }

    @Test
    @Tag("long")
    void theCapacityChangesBetweenRunsIfTheDataFits() {
        Churn churn = new Churn(40_000);
        run(warm("capacity: 48 MiB"), (member, client) -> churn.write(client));

        assertRefused(warm("capacity: 16 MiB"), "too small", "Nothing is lost");
        String cache = "map: {cache: {eviction: {eviction-policy: LRU, max-size-policy: PER_NODE, size: 1000000}}}\n";
        run(
                warm("capacity: 1 GiB") + cache + "workers: {count: 1}",
                (member, client) -> fill(client.map("cache"), 100_000));
        assertThat(allocatedMib()).isGreaterThan(100);
        for (int start = 0; start < 2; start++) {
            run(warm("capacity: 64 MiB") + cache, (member, client) -> {
                await().atMost(60, SECONDS).until(() -> allocatedMib() <= 68);
                assertThat(client.map("cache").size()).isBetween(5000, 40_000);
                churn.check(client);
                churn.write(client);
            });
        }
    }

    @Test
    @Tag("long")
    void theLogAndTheImageStandInForEachOther() throws IOException {
        String persistence = "persistence: {base-dir: \"%s\"}\nmap: {cache: {data-persistence: {enabled: false}}}\n"
                .formatted(disk.resolve("log"));
        String both = warm(SMALL) + persistence;
        run(warm(SMALL), (member, client) -> Contents.write(client));
        run(both, (member, client) -> client.map("cache").set(1, "not in the log"));

        try (MemberProcess member = spec(both).start();
                Client client = Client.smart(member)) {
            assertThat(client.map("cache").size()).isOne();
            assertThat(member.log()).contains("Attached ").doesNotContain("Recovered");
            client.map("later").set(1, "first");
            member.kill();
        }
        run(both, (member, client) -> {
            assertThat(member.log()).contains("after a crash");
            assertThat(client.map("later").get(1)).isEqualTo("first");
            Contents.check(client);
        });
        run(
                "native-memory: {" + SMALL + "}\n" + persistence,
                (member, client) -> client.map("later").set(1, "second"));
        assertRefused(warm(SMALL), "has since run with the log");
        run(both, (member, client) -> {
            assertThat(member.log()).contains("the log has changed since");
            assertThat(client.map("later").get(1)).isEqualTo("second");
        });
        run(warm(SMALL), (member, client) -> {
            Contents.check(client);
            client.map("later").set(1, "third");
        });
        assertRefused(both, "not made with the log");
        Files.delete(image().resolve("manifest"));
        assertRefused(both, "not made with the log");
    }

    @Test
    @Tag("long")
    void aDirectoryThatOthersHaveFilledRefusesWritesAndStillTakesTheManifest() {
        assumeTrue(Checkout.inCi() || Commands.run("id", "-u").strip().equals("0"), "mounting needs root");
        try (MemberProcess member = spec(Images.settings(disk, SMALL))
                        .withOwnFileSystem(disk, 40)
                        .start();
                Client client = Client.smart(member)) {
            Path seen = Path.of("/proc/" + member.pid() + "/root" + disk);
            Commands.run("fallocate", "-l", "24M", seen.resolve("other").toString());

            assertThat(catchThrowable(() -> fill(client.map("map"), 100_000))).hasMessageContaining("memory is full");
            Commands.run(
                    "sh",
                    "-c",
                    "cat /dev/zero >> \"$0\" || true",
                    seen.resolve("other").toString());
            assertThat(client.<Integer, byte[]>map("map").get(1)).hasSize(1000);
            assertThat(client.map("a new map changes the state").size()).isZero();

            assertThat(member.terminate()).isZero();
            assertThat(member.log()).contains("Kept ");
        }
    }

    /** Run with {@code -Dimage.write.sample=true} to write the sample of a new layout. */
    @Test
    void theSampleOfThisLayoutIsAttached() {
        String sample = Checkout.root()
                .resolve("server/src/test/resources/image/layout-" + Manifest.LAYOUT + ".tar.gz")
                .toString();
        if (Boolean.getBoolean("image.write.sample")) {
            run(warm("capacity: 16 MiB"), (member, client) -> Contents.write(client));
            Commands.run(
                    "tar",
                    "-czSf",
                    sample,
                    "--owner=0",
                    "--group=0",
                    "--numeric-owner",
                    "-C",
                    memory.toString(),
                    "image");
        }
        Commands.run("tar", "-xzf", sample, "--no-same-owner", "-C", memory.toString());

        run(warm("capacity: 16 MiB"), (member, client) -> Contents.check(client));
    }

    private void run(String settings, BiConsumer<MemberProcess, Client> use) {
        try (MemberProcess member = spec(settings).start();
                Client client = Client.smart(member)) {
            use.accept(member, client);
            assertThat(member.terminate()).isZero();
            assertThat(member.log()).doesNotContain("\n\tat ");
        }
    }

    private void assertRefused(String settings, String... words) {
        try (MemberProcess member = spec(settings).launch()) {
            assertThat(member.awaitExit()).as(member::log).isEqualTo(2);
            assertThat(member.log()).contains(words).doesNotContain("\n\tat ");
        }
    }

    private static MemberSpec spec(String settings) {
        return MemberSpec.filbert().jvmOptions("-XX:TieredStopAtLevel=1").settings(settings);
    }

    private String warm(String keys) {
        return Images.settings(image(), keys);
    }

    private Path image() {
        return memory.resolve("image");
    }

    private Path mount(String name) throws IOException {
        return Files.createDirectories(memory.resolve(name));
    }

    private int allocatedMib() {
        return Integer.parseInt(Commands.run("du", "-sm", image().toString()).split("\\s", 2)[0]);
    }

    private static void fill(IMap<Integer, byte[]> map, int keys) {
        for (int first = 0; first < keys; first += 1000) {
            map.setAll(IntStream.range(first, first + 1000)
                    .boxed()
                    .collect(Collectors.toMap(key -> key, key -> new byte[1000])));
        }
    }

    private static double usedBytes(MemberProcess member, String tier) {
        String series = "filbert_tier_used_bytes{tier=\"" + tier + "\"} ";
        return member.http("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }
}
