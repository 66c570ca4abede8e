package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;
import static io.filbert.memory.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.memory.Topology.DaxMount;
import io.filbert.memory.Topology.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyTest {
    @TempDir
    Path root;

    @Test
    void readsSocketsAndCpuLessNodes() throws IOException {
        Topology topology = FakeMachine.twoSockets(root).topology();
        assertThat(topology.node(1)).contains(new Node(1, CpuSet.of(4, 5, 6, 7), 1024 * MIB, 512 * MIB));
        assertThat(topology.cpuNodes()).extracting(Node::id).containsExactly(0, 1);
        assertThat(topology.cpuLessNodes()).extracting(Node::id).containsExactly(2, 3);
        assertThat(topology.distance(0, 3)).isEqualTo(28);
        assertThat(topology.nearestCpuNode(3)).isEqualTo(1);
        assertThat(topology.nearestCpuNode(ANY_NODE)).isEqualTo(ANY_NODE);
        assertThat(topology.nodeOfCpu(4)).isEqualTo(1);
        assertThat(topology.nodeOfCpu(8)).isEqualTo(ANY_NODE);
    }

    @Test
    void nodeNumbersMayHaveGaps() throws IOException {
        FakeMachine machine = new FakeMachine(root);
        machine.write("sys/devices/system/node/online", "0,8");
        machine.node(0, "0,2", 64, "10 40");
        machine.node(8, "1,3", 64, "40 10");
        assertThat(machine.topology().distance(0, 8)).isEqualTo(40);
        assertThat(machine.topology().nodeOfCpu(3)).isEqualTo(8);
    }

    @Test
    void aKernelWithoutNumaHasOneNode() throws IOException {
        FakeMachine machine = new FakeMachine(root);
        assertThat(machine.topology().cpuNodes()).hasSize(1);
        machine.write("sys/devices/system/cpu/online", "0-2");
        machine.write("proc/meminfo", "MemTotal:  2048 kB\nMemFree:  1024 kB");
        assertThat(machine.topology().nodes()).containsExactly(new Node(0, CpuSet.of(0, 1, 2), 2 * MIB, MIB));
    }

    @Test
    void findsDaxMountsOnDisksPartitionsAndVolumes() throws IOException {
        FakeMachine machine = FakeMachine.twoSockets(root);
        machine.write("sys/dev/block/259:0/device/numa_node", "0");
        machine.write("sys/block/pmem1/device/numa_node", "1");
        machine.write("sys/block/pmem1/pmem1p1/partition", "1");
        Files.createSymbolicLink(root.resolve("sys/dev/block/259:2"), root.resolve("sys/block/pmem1/pmem1p1"));
        machine.write("proc/self/mountinfo", """
                20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw,dax=never
                21 20 259:0 / /mnt/pmem0 rw - ext4 /dev/pmem0 rw,dax
                22 20 259:2 / /mnt/my\\040pmem rw shared:2 master:3 - xfs /dev/pmem1p1 rw,dax=always,noquota
                23 20 253:0 / /mnt/striped rw - xfs /dev/mapper/striped rw,dax=always""");
        assertThat(machine.topology().daxMounts())
                .containsExactly(
                        new DaxMount(Path.of("/mnt/pmem0"), "/dev/pmem0", "ext4", 0),
                        new DaxMount(Path.of("/mnt/my pmem"), "/dev/pmem1p1", "xfs", 1),
                        new DaxMount(Path.of("/mnt/striped"), "/dev/mapper/striped", "xfs", ANY_NODE));
    }
}
