package io.filbert.memory;

import static io.filbert.memory.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KmemRulesTest {
    @TempDir
    Path root;

    private static void open(Topology topology, long capacityBytes, Directory... directories) {
        HeapSpec spec = new HeapSpec(Mode.SYSTEM_MEMORY, capacityBytes, Strategy.NUMA_AWARE, List.of(directories));
        UnifiedHeap.open(spec, MIB, topology, warning -> {}).close();
    }

    @Test
    void aMachineWithoutSuchNodesIsRefused() {
        assertThatThrownBy(() -> open(Topology.read(root), MIB)).hasMessageContaining("this machine has none");
    }

    @Test
    void aCapacityWithoutHeadroomIsRefused() throws IOException {
        Topology topology = FakeMachine.twoSockets(root).topology();
        assertThatThrownBy(() -> open(topology, 500 * MIB))
                .hasMessageContainingAll("500 MiB does not fit NUMA nodes 2-3", "416 MiB free");
    }

    @Test
    void directoriesAreRefused() {
        assertThatThrownBy(() -> open(Topology.read(root), MIB, new Directory(root, 0, 0)))
                .hasMessageContaining("SYSTEM_MEMORY uses no directories");
    }

    @Test
    void onlyASocketsSingleNearestNodeCanBeChosenByFirstTouch() throws IOException {
        FakeMachine machine = FakeMachine.twoSockets(root);
        assertThat(nearCpus(machine.topology())).containsExactly("0-3", "4-7");
        machine.node(1, "4-7", 1024, "21 10 17 17");
        assertThat(nearCpus(machine.topology())).containsExactly("0-3", "");
    }

    private static List<String> nearCpus(Topology topology) {
        return topology.cpuLessNodes().stream()
                .map(node -> KmemBlocks.nearCpus(node, topology.cpuLessNodes(), topology)
                        .toString())
                .toList();
    }
}
