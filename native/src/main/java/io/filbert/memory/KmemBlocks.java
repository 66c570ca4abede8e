package io.filbert.memory;

import static io.filbert.memory.Units.MIB;

import io.filbert.memory.Topology.Node;
import java.util.List;

/**
 * Blocks on one KMEM node. {@code MEMKIND_DAX_KMEM_ALL} puts a page on the node nearest to the CPU that first writes
 * it, so each block is written in full from this node's socket. The kernel is then asked where it lies: a block that
 * went astray is discarded, and the node counts as full.
 */
final class KmemBlocks extends KindBlocks {
    /** Address space only, until its blocks are written. */
    private static final long CHUNK_BYTES = 64L * MIB;

    private final Node node;
    private final Topology topology;

    /** The allowed CPUs that are nearer to this node than to any other of the kind. */
    private final CpuSet nearCpus;

    KmemBlocks(long limitBytes, Node node, Topology topology) {
        super(new KmemKind(Units.roundUp(limitBytes, MIB)), limitBytes, MIB, CHUNK_BYTES);
        this.node = node;
        this.topology = topology;
        nearCpus = nearCpus(node, KmemKind.nodes(topology), topology).intersect(Affinity.allowedCpus());
    }

    static CpuSet nearCpus(Node node, List<Node> kmemNodes, Topology topology) {
        return CpuSet.of(topology.cpuNodes().stream()
                .filter(socket -> kmemNodes.stream()
                        .allMatch(other -> other.id() == node.id()
                                || topology.distance(socket.id(), other.id())
                                        > topology.distance(socket.id(), node.id())))
                .flatMapToInt(socket -> socket.cpus().stream())
                .toArray());
    }

    @Override
    void prepareChunk(long address, long bytes) {
        if (nearCpus.isEmpty()) {
            // No writer would choose this node: its socket has a second one, or is outside the process's cpuset.
            long start = Units.roundDown(address, 4 * Units.KIB);
            Pages.prefer(start, address + bytes - start, node.id());
        }
    }

    @Override
    boolean place(long address, int usedBytes) {
        // Others may have taken what was free at the start. A quarter of the headroom absorbs the counter's lag.
        if (topology.freeBytesNow(node.id()) < KmemKind.headroomBytes(node) * 3 / 4) {
            return false;
        }
        if (nearCpus.isEmpty()) {
            Pages.touch(address, usedBytes);
        } else {
            Affinity.runOn(nearCpus, () -> Pages.touch(address, usedBytes));
        }
        if (Pages.nodeOf(address) == node.id() && Pages.nodeOf(address + usedBytes - 1) == node.id()) {
            return true;
        }
        Pages.discard(address, usedBytes);
        return false;
    }
}
