package io.filbert.server.cli;

import io.filbert.memory.PageHeap;
import io.filbert.memory.Topology;
import io.filbert.memory.Topology.DaxMount;
import io.filbert.memory.Topology.Node;
import io.filbert.server.config.Sizes;
import java.util.List;

/** Describes a machine as a configuration file: the findings are comments, and the keys put its memory to use. */
final class TopologyReport {
    private static final long MIB = 1L << 20;
    private static final long MIN_MEBIBYTES = 16;
    private static final long MAX_MEBIBYTES = 4L << 20;

    /** The share of free memory to suggest. File systems, memkind and the kernel all need some of their own. */
    private static final int USABLE_PERCENT = 75;

    private final Topology topology;
    private final List<DaxMount> mounts;
    private final StringBuilder text = new StringBuilder();

    private TopologyReport(Topology topology) {
        this.topology = topology;
        this.mounts = topology.daxMounts();
    }

    static String of(Topology topology) {
        TopologyReport report = new TopologyReport(topology);
        report.findings();
        report.yaml();
        return report.text.toString();
    }

    private void findings() {
        heading("Sockets (NUMA nodes with CPUs)", topology.cpuNodes());
        for (Node node : topology.cpuNodes()) {
            line("#   node " + node.id() + ": CPUs " + node.cpus() + ", " + memoryOf(node));
        }
        heading("CPU-less nodes (KMEM-DAX or CXL memory)", topology.cpuLessNodes());
        for (Node node : topology.cpuLessNodes()) {
            line("#   node " + node.id() + ": " + memoryOf(node) + ", nearest to node "
                    + topology.nearestCpuNode(node.id()));
        }
        heading("DAX mounts", mounts);
        for (DaxMount mount : mounts) {
            line("#   " + mount.path() + ": " + mount.fileSystem() + " on " + mount.device() + ", "
                    + (hasNode(mount) ? "node " + mount.numaNode() : "node unknown") + ", "
                    + Sizes.rounded(freeBytes(mount)) + " free");
        }
    }

    private void yaml() {
        boolean sockets = topology.cpuNodes().size() > 1;
        line("");
        line("filbert:");
        line("  workers:");
        line("    affinity: " + (sockets ? "numa" : "none"));
        if (!mounts.isEmpty()) {
            long freeBytes =
                    mounts.stream().mapToLong(TopologyReport::freeBytes).sum();
            persistentMemory(freeBytes, "MOUNTED", sockets && mounts.stream().allMatch(TopologyReport::hasNode));
            line("      directories:");
            for (DaxMount mount : mounts) {
                line("        - {directory: '" + mount.path().toString().replace("'", "''") + "'"
                        + (hasNode(mount) ? ", numa-node: " + mount.numaNode() : "") + "}");
            }
        } else if (!topology.cpuLessNodes().isEmpty()) {
            long freeBytes =
                    topology.cpuLessNodes().stream().mapToLong(Node::freeBytes).sum();
            persistentMemory(freeBytes, "SYSTEM_MEMORY", sockets);
        } else {
            line("  # With no other memory here, entries lie in DRAM: by default, in up to a quarter of it.");
        }
    }

    private void persistentMemory(long freeBytes, String mode, boolean numaAware) {
        long mebibytes = freeBytes / MIB * USABLE_PERCENT / 100;
        line("  native-memory:");
        line("    capacity: " + Math.max(MIN_MEBIBYTES, Math.min(mebibytes, MAX_MEBIBYTES)) + " MiB  # "
                + USABLE_PERCENT + "% of what is free now");
        line("    persistent-memory:");
        line("      enabled: true");
        line("      mode: " + mode);
        line("      allocation-strategy: " + (numaAware ? "NUMA_AWARE" : "ROUND_ROBIN"));
    }

    private void heading(String title, List<?> items) {
        line("# " + title + (items.isEmpty() ? ": none" : ":"));
    }

    private void line(String line) {
        text.append(line.replaceAll("\\p{Cc}", "?")).append('\n');
    }

    private static String memoryOf(Node node) {
        return Sizes.rounded(node.totalBytes()) + ", " + Sizes.rounded(node.freeBytes()) + " free";
    }

    private static boolean hasNode(DaxMount mount) {
        return mount.numaNode() != PageHeap.ANY_NODE;
    }

    private static long freeBytes(DaxMount mount) {
        return mount.path().toFile().getUsableSpace();
    }
}
