package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.Topology;
import io.filbert.server.config.file.Configs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports on a two-socket machine, written out as sysfs and procfs would show it. */
class TopologyReportTest {
    @TempDir
    Path root;

    @BeforeEach
    void twoSockets() throws IOException {
        write("sys/devices/system/node/online", "0-1");
        node(0, "0-3", "10 21 28");
        node(1, "4-7", "21 10 17");
    }

    @Test
    void daxMountsBecomeDirectories() throws IOException {
        write("proc/self/mountinfo", """
                30 1 259:0 / /mnt/pmem0 rw - ext4 /dev/pmem0 rw,dax=always
                31 1 259:1 / /mnt/it's,\\040odd rw - xfs /dev/pmem1 rw,dax
                """);
        write("sys/dev/block/259:0/device/numa_node", "0");
        write("sys/dev/block/259:1/device/numa_node", "1");

        String report = TopologyReport.of(Topology.read(root));

        assertThat(report).contains("node 1: CPUs 4-7, 8 GiB, 4 GiB free", "/mnt/pmem0: ext4 on /dev/pmem0, node 0");
        HeapSpec heap = Configs.parse(report).memory().heap();
        assertThat(heap.strategy()).isEqualTo(Strategy.NUMA_AWARE);
        assertThat(heap.directories())
                .containsExactly(
                        new Directory(Path.of("/mnt/pmem0"), 0, 0), new Directory(Path.of("/mnt/it's, odd"), 1, 0));
    }

    @Test
    void aMountWithoutANodeGetsRoundRobin() throws IOException {
        write("proc/self/mountinfo", "30 1 253:0 / /mnt/lvm rw - ext4 /dev/dm-0 rw,dax");

        String report = TopologyReport.of(Topology.read(root));

        assertThat(report).contains("node unknown");
        assertThat(Configs.parse(report).memory().heap().strategy()).isEqualTo(Strategy.ROUND_ROBIN);
    }

    @Test
    void cpuLessNodesBecomeSystemMemory() throws IOException {
        write("sys/devices/system/node/online", "0-2");
        node(2, "", "28 17 10");

        String report = TopologyReport.of(Topology.read(root));

        assertThat(report).contains("node 2: 8 GiB, 4 GiB free, nearest to node 1");
        assertThat(Configs.parse(report).memory().heap())
                .isEqualTo(new HeapSpec(Mode.SYSTEM_MEMORY, 3L << 30, Strategy.NUMA_AWARE, List.of()));
    }

    private void node(int id, String cpus, String distances) throws IOException {
        String directory = "sys/devices/system/node/node" + id;
        write(directory + "/cpulist", cpus);
        write(directory + "/distance", distances);
        write(directory + "/meminfo", "Node 0 MemTotal: 8388608 kB\nNode 0 MemFree: 4194304 kB\n");
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text);
    }
}
