package io.filbert.memory;

import static io.filbert.memory.Units.HUGE_PAGE_BYTES;
import static io.filbert.memory.Units.MIB;

import io.filbert.memory.Topology.Node;
import java.util.List;

/**
 * {@code MEMKIND_DAX_KMEM_ALL}. memkind never reports it full: the kernel kills a process that writes more than the
 * nodes hold. So each node has a budget, which is its free memory less some headroom.
 */
final class KmemKind extends MemoryKind {
    private final long handle;

    KmemKind(long capacityBytes) {
        super("KMEM", capacityBytes, PageHeap.ANY_NODE);
        handle = handle();
    }

    /** The nodes named by memkind's environment variable, or else those with memory and no CPUs. */
    static List<Node> nodes(Topology topology) {
        String named = System.getenv(Memkind.KMEM_NODES_VARIABLE);
        if (named == null) {
            return topology.cpuLessNodes();
        }
        try {
            CpuSet ids = CpuSet.parse(named);
            return topology.nodes().stream().filter(n -> ids.contains(n.id())).toList();
        } catch (IllegalArgumentException e) {
            throw new MemoryException(Memkind.KMEM_NODES_VARIABLE + " must list NUMA nodes, like 2-3", e);
        }
    }

    /** The same, in the list form that the kernel uses for nodes as for CPUs. */
    static CpuSet nodeIds(Topology topology) {
        return CpuSet.of(nodes(topology).stream().mapToInt(Node::id).toArray());
    }

    /** What stays free for the kernel's watermarks and its per-CPU page lists. */
    static long headroomBytes(Node node) {
        return 40L * MIB + node.totalBytes() / 64;
    }

    static long budgetBytes(Node node) {
        return Math.max(0, Units.roundDown(node.freeBytes() - headroomBytes(node), MIB));
    }

    static void requireRoom(Topology topology, long capacityBytes) {
        List<Node> nodes = nodes(topology);
        if (nodes.isEmpty()) {
            throw new MemoryException("SYSTEM_MEMORY needs NUMA nodes with memory and no CPUs (KMEM-DAX or CXL), and"
                    + " this machine has none; see 'filbert topology'");
        }
        long budgetBytes = nodes.stream().mapToLong(KmemKind::budgetBytes).sum();
        if (capacityBytes > budgetBytes) {
            throw new MemoryException("A capacity of " + Units.format(capacityBytes) + " does not fit NUMA nodes "
                    + nodeIds(topology) + ": less headroom for the kernel, they have " + budgetBytes / MIB
                    + " MiB free");
        }
    }

    static long handle() {
        Memkind.load();
        requireNumaCalls();
        long handle = Memkind.kmemKind();
        if (handle == 0) {
            throw new MemoryException("libmemkind reports MEMKIND_DAX_KMEM_ALL as unavailable; a container must allow"
                    + " NUMA system calls (CAP_SYS_NICE)");
        }
        return handle;
    }

    /** memkind does not always notice that they are denied. No block could be placed, and the heap would seem full. */
    private static void requireNumaCalls() {
        long page = Pages.map(MIB, MIB, true);
        if (page == 0) {
            throw new MemoryException("The process cannot map any more memory");
        }
        Pages.touch(page, 1);
        // If the first call is denied, it gives no node, which the second then refuses.
        boolean allowed = Pages.prefer(page, MIB, Pages.nodeOf(page));
        Pages.unmap(page, MIB);
        if (!allowed) {
            throw new MemoryException("SYSTEM_MEMORY needs the NUMA system calls mbind and get_mempolicy, which are"
                    + " denied to this process; give its container the capability CAP_SYS_NICE");
        }
    }

    @Override
    long obtain(long bytes) {
        // Large allocations must not share a huge page: the first to write it would place its neighbour too.
        return bytes < HUGE_PAGE_BYTES
                ? Memkind.malloc(handle, bytes)
                : Memkind.mallocAligned(handle, bytes, HUGE_PAGE_BYTES);
    }

    @Override
    void release(long address, long bytes) {
        // Under hog, memkind would keep the pages, and hand them to a thread on any socket.
        Pages.discard(address, bytes);
        Memkind.free(handle, address);
    }

    @Override
    boolean isDetectedAt(long address) {
        return Memkind.detectKind(address) == handle;
    }
}
