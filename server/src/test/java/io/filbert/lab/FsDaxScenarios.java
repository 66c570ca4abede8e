package io.filbert.lab;

import static io.filbert.lab.Records.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.lab.Probe.Sample;
import io.filbert.lab.Proc.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Members on the two DAX mounts, whose nodes they must find by themselves. */
final class FsDaxScenarios {
    private static final List<Path> MOUNTS = List.of(Path.of("/mnt/pmem0"), Path.of("/mnt/pmem1"));
    private static final long LOAD_BYTES = 128 * MIB;

    private FsDaxScenarios() {}

    static List<Scenario> all() {
        return List.of(
                new Scenario("roundRobinFillsBothMountsEvenly", FsDaxScenarios::roundRobin),
                new Scenario("numaAwareReadsAreLocal", FsDaxScenarios::numaAware),
                new Scenario("tiersOverDaxMounts", () -> TierScenario.run("directories: [/mnt/pmem0, /mnt/pmem1]")),
                new Scenario("aNearlyFullMountOverflows", FsDaxScenarios::nearlyFull));
    }

    private static void roundRobin() throws IOException {
        List<Long> freeBefore = freeBytes();
        try (MemberProcess member = start("ROUND_ROBIN", "[0-1]:1,2,3")) {
            assertThat(member.log()).doesNotContain("not on a DAX mount");
            try (var records = new Records(member)) {
                records.add(LOAD_BYTES);
                List<Sample> samples = Probe.sample(member, records);
                assertEven(samples);
                assertThat(Probe.localShare(samples, records)).isBetween(0.4, 0.6);
                assertThat(Metrics.of(member).localShare()).isBetween(0.4, 0.6);
                assertMasks(member, "0-1", "2", "3");
            }
            assertThat(freeBytes().get(0)).isLessThan(freeBefore.get(0) - LOAD_BYTES / 2);
            member.terminate();
        }
        assertNothingLeft(freeBefore);
    }

    private static void numaAware() throws IOException {
        List<Long> freeBefore = freeBytes();
        try (MemberProcess member = start("NUMA_AWARE", "numa");
                var records = new Records(member)) {
            var proc = new Proc(member.pid());
            records.add(LOAD_BYTES);
            long checksum = proc.pmemChecksum(MOUNTS);
            assertLocalOnBothSockets(member, records);
            assertThat(proc.pmemChecksum(MOUNTS)).as("PMem after reads").isEqualTo(checksum);

            records.clear();
            records.add(LOAD_BYTES);
            assertLocalOnBothSockets(member, records);

            assertThat(proc.bytesByNode("prefer:0")).as("socket 0's indexes").containsOnlyKeys(0);
            assertThat(proc.bytesByNode("prefer:1")).as("socket 1's indexes").containsOnlyKeys(1);
            assertMasks(member, "0-1", "0-1", "2-3", "2-3");
            member.kill();
        }
        assertNothingLeft(freeBefore);
    }

    private static void nearlyFull() throws IOException {
        Path filler = MOUNTS.get(0).resolve("filler");
        Commands.run("fallocate", "-l", Long.toString(freeBytes().get(0) - 12 * MIB), filler.toString());
        long bareBytes = MOUNTS.stream().mapToLong(Probe::bareMemkindBytes).sum();
        try (MemberProcess member = start("NUMA_AWARE", "numa");
                var records = new Records(member)) {
            assertThat(member.log()).contains("less than the capacity");
            long heldBytes = records.addUntilRefused(400 * MIB);
            Guest.note(heldBytes / MIB + " MiB of values, where bare memkind obtains " + bareBytes / MIB + " MiB");
            assertThat(heldBytes).isGreaterThanOrEqualTo(bareBytes * 95 / 100);

            Files.delete(filler);
            // The reads take longer than the heap leaves a full region alone.
            records.checkEvery(29);
            long onFirstMount = Probe.bytesOnNode(Probe.sample(member, records), 0);
            records.add(24 * MIB);
            assertThat(Probe.bytesOnNode(Probe.sample(member, records), 0)).isGreaterThan(onFirstMount + 8 * MIB);
        } finally {
            Files.deleteIfExists(filler);
        }
    }

    private static MemberProcess start(String strategy, String affinity) {
        return Guest.startMember("""
                workers: {affinity: "%s"}
                native-memory:
                  capacity: 400 MB
                  persistent-memory:
                    enabled: true
                    allocation-strategy: %s
                    directories: [{directory: /mnt/pmem0}, {directory: /mnt/pmem1}]
                """.formatted(affinity, strategy));
    }

    private static void assertLocalOnBothSockets(MemberProcess member, Records records) throws IOException {
        List<Sample> samples = Probe.sample(member, records);
        assertEven(samples);
        assertThat(Probe.localShare(samples, records)).isGreaterThanOrEqualTo(0.99);
    }

    private static void assertEven(List<Sample> samples) {
        Guest.note("values on the mounts: " + Probe.bytesOnNode(samples, 0) / MIB + " and "
                + Probe.bytesOnNode(samples, 1) / MIB + " MiB");
        assertThat(Probe.bytesOnNode(samples, 0)).isCloseTo(LOAD_BYTES / 2, within(6 * MIB));
        assertThat(Probe.bytesOnNode(samples, 1)).isCloseTo(LOAD_BYTES / 2, within(6 * MIB));
    }

    private static void assertMasks(MemberProcess member, String... workerCpus) throws IOException {
        List<Task> tasks = new Proc(member.pid()).tasks();
        assertThat(tasks.stream().filter(FsDaxScenarios::isWorker).map(Task::cpus))
                .as("the workers among %s", tasks)
                .containsExactlyInAnyOrder(workerCpus);
        assertThat(tasks.stream().filter(task -> !isWorker(task)))
                .allMatch(task -> task.cpus().equals("0-3"));
    }

    private static boolean isWorker(Task task) {
        return task.name().contains("worker");
    }

    private static void assertNothingLeft(List<Long> freeBefore) {
        assertThat(freeBytes()).isEqualTo(freeBefore);
        assertThat(MOUNTS).allSatisfy(mount -> assertThat(mount.toFile().list()).containsOnly("lost+found"));
    }

    private static List<Long> freeBytes() {
        return MOUNTS.stream().map(mount -> mount.toFile().getUsableSpace()).toList();
    }
}
