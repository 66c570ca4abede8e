package io.filbert.lab;

import static io.filbert.lab.Records.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.lab.Probe.Sample;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.MemoryException;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Members, and bare heaps, on the CPU-less nodes 2 and 3 of 256 MiB each. */
final class KmemScenarios {
    /** The NUMA policy of MEMKIND_DAX_KMEM_ALL. */
    private static final String KMEM = "bind:2-3";

    private KmemScenarios() {}

    static List<Scenario> all() {
        return List.of(
                new Scenario("kmemPagesLieNearTheirWorkers", KmemScenarios::nearWorkers),
                new Scenario("kmemSpillsToTheFarNodeThenRefuses", KmemScenarios::spillThenRefuse),
                new Scenario("tiersOverKmemNodes", () -> TierScenario.run("mode: SYSTEM_MEMORY")),
                new Scenario("kmemHeapsThatCompeteAreNotKilled", KmemScenarios::competingHeaps),
                new Scenario("kmemRoundRobinReachesASocketOutsideTheCpuset", KmemScenarios::outsideTheCpuset));
    }

    private static void nearWorkers() throws IOException {
        try (MemberProcess member = start("numa");
                var records = new Records(member)) {
            for (int round = 0; round < 2; round++) {
                records.clear();
                records.add(128 * MIB);
                List<Sample> samples = Probe.sample(member, records);
                assertThat(samples).extracting(Sample::node).containsOnly(2, 3);
                assertThat(Probe.localShare(samples, records)).isGreaterThanOrEqualTo(0.99);
            }
            assertThat(Metrics.of(member).localShare()).isGreaterThanOrEqualTo(0.99);
        }
    }

    private static void spillThenRefuse() throws IOException {
        try (MemberProcess member = start("[2-3]");
                var records = new Records(member)) {
            var proc = new Proc(member.pid());
            records.add(160 * MIB);
            assertThat(proc.bytesByNode(KMEM)).containsOnlyKeys(3);

            long heldBytes = records.addUntilRefused(400 * MIB);
            Map<Integer, Long> bytesByNode = proc.bytesByNode(KMEM);
            Guest.note(heldBytes / MIB + " MiB of values; bytes by node: " + bytesByNode);
            assertThat(heldBytes).isGreaterThan(360 * MIB);
            assertThat(bytesByNode.get(3)).isGreaterThan(200 * MIB);
            assertThat(bytesByNode.get(2)).isBetween(160 * MIB, 200 * MIB);

            // A cleared map is freed in the background, and until then its far pages take new records.
            await().atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
                records.clear();
                records.add(8 * MIB);
                assertThat(Probe.sample(member, records))
                        .extracting(Sample::node)
                        .containsOnly(3);
            });
        }
    }

    /** Both heaps open while the nodes are empty, so together their budgets exceed the memory. */
    private static void competingHeaps() {
        assertThatThrownBy(() -> openHeap(500))
                .isInstanceOf(MemoryException.class)
                .hasMessageContaining("does not fit NUMA nodes 2-3");
        try (UnifiedHeap first = openHeap(400);
                UnifiedHeap second = openHeap(400)) {
            assertThat(take(first, 300)).isEqualTo(300);
            assertThat(take(second, 400)).isBetween(100, 170);
        }
    }

    private static void outsideTheCpuset() throws IOException {
        var proc = new Proc(ProcessHandle.current().pid());
        Commands.run("taskset", "-pc", "0-1", Long.toString(proc.pid()));
        try (UnifiedHeap heap = openHeap(64)) {
            assertThat(take(heap, 65)).isEqualTo(64);
            assertThat(proc.bytesByNode("prefer:3")).isEqualTo(Map.of(3, 32 * MIB));
            assertThat(proc.bytesByNode(KMEM).get(2)).isBetween(32 * MIB, 34 * MIB);
        } finally {
            Commands.run("taskset", "-pc", "0-3", Long.toString(proc.pid()));
        }
    }

    private static MemberProcess start(String affinity) {
        return Guest.startMember("""
                workers: {affinity: "%s"}
                native-memory:
                  capacity: 400 MB
                  persistent-memory: {enabled: true, mode: SYSTEM_MEMORY, allocation-strategy: NUMA_AWARE}
                """.formatted(affinity));
    }

    private static UnifiedHeap openHeap(long mebibytes) {
        var spec = new HeapSpec(Mode.SYSTEM_MEMORY, mebibytes * MIB, Strategy.ROUND_ROBIN, List.of());
        return UnifiedHeap.open(spec, (int) MIB, Guest::note);
    }

    private static int take(UnifiedHeap heap, int atMostPages) {
        int pages = 0;
        while (pages < atMostPages && heap.take(PageHeap.ANY_NODE) != PageHeap.NO_PAGE) {
            pages++;
        }
        return pages;
    }
}
