package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;

import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.PageHeap.Region;
import io.filbert.memory.Topology.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A region that has passed all checks and holds no memory yet.
 *
 * @param limitBytes what its blocks may add up to
 * @param roomBytes what it is expected to hold, which a small file system makes less than the limit
 * @param maxBytes what it could hold if the heap's capacity were raised
 * @param opener opens a source of so many bytes
 */
record RegionPlan(Region region, long limitBytes, long roomBytes, long maxBytes, LongFunction<BlockSource> opener) {
    /** The heap's tables have an entry for every possible block: 100 MB of Java heap at this size. */
    private static final long MAX_CAPACITY_BYTES = 16L << 40;

    /** The regions of a heap, or a {@link MemoryException}. */
    static List<RegionPlan> of(HeapSpec spec, @Nullable HeapFiles files, Topology topology, Consumer<String> warnings) {
        if (spec.capacityBytes() <= 0 || spec.capacityBytes() > MAX_CAPACITY_BYTES) {
            throw new MemoryException("The capacity must be above 0 and at most " + Units.format(MAX_CAPACITY_BYTES)
                    + ", not " + Units.format(spec.capacityBytes()));
        }
        if (spec.mode() != Mode.MOUNTED && !spec.directories().isEmpty()) {
            throw new MemoryException("Mode " + spec.mode() + " uses no directories; remove them or use MOUNTED");
        }
        if (spec.mode() == Mode.SYSTEM_MEMORY && files != null) {
            throw new MemoryException("Mode SYSTEM_MEMORY has no files, so its memory cannot outlive the process");
        }
        return switch (spec.mode()) {
            case DRAM -> dram(spec, topology, warnings);
            case MOUNTED -> Mounts.plan(spec, files, topology, warnings);
            case SYSTEM_MEMORY -> systemMemory(spec, topology);
        };
    }

    private static List<RegionPlan> dram(HeapSpec spec, Topology topology, Consumer<String> warnings) {
        long capacityBytes = spec.capacityBytes();
        long machineBytes =
                topology.nodes().stream().mapToLong(Node::totalBytes).sum();
        if (machineBytes > 0 && capacityBytes > machineBytes) {
            warnings.accept("A DRAM capacity of " + Units.format(capacityBytes) + " exceeds the machine's "
                    + Units.format(machineBytes) + ": the kernel may kill the process before the heap is full");
        }
        List<Node> sockets = topology.cpuNodes().stream()
                .filter(node -> node.totalBytes() > 0)
                .toList();
        if (spec.strategy() == Strategy.ROUND_ROBIN || sockets.isEmpty()) {
            int node = topology.nodes().size() == 1 ? topology.nodes().get(0).id() : ANY_NODE;
            Region region = new Region("dram", "dram", node);
            return List.of(new RegionPlan(
                    region, capacityBytes, capacityBytes, machineBytes, bytes -> dramBlocks(bytes, ANY_NODE)));
        }
        // A node is a preference only, so nodes that are too small must not make the capacity unreachable.
        boolean fits = sockets.stream()
                        .mapToLong(node -> Units.roundDown(node.totalBytes(), spec.blockBytes()))
                        .sum()
                >= capacityBytes + spec.blockBytes();
        List<RegionPlan> plans = new ArrayList<>();
        for (Node node : sockets) {
            long limitBytes = fits
                    ? Math.min(capacityBytes, Units.roundDown(node.totalBytes(), spec.blockBytes()))
                    : capacityBytes;
            Region region = new Region("dram", "dram-node" + node.id(), node.id());
            plans.add(new RegionPlan(
                    region, limitBytes, limitBytes, node.totalBytes(), bytes -> dramBlocks(bytes, node.id())));
        }
        return plans;
    }

    private static BlockSource dramBlocks(long limitBytes, int numaNode) {
        return NativeLibrary.isLoaded() ? new DramBlocks(limitBytes, numaNode) : new BufferBlocks();
    }

    private static List<RegionPlan> systemMemory(HeapSpec spec, Topology topology) {
        Bridge.load();
        KmemKind.requireRoom(topology, spec.capacityBytes());
        KmemKind.handle();
        List<RegionPlan> plans = new ArrayList<>();
        for (Node node : KmemKind.nodes(topology)) {
            long limitBytes = Math.min(spec.capacityBytes(), KmemKind.budgetBytes(node));
            if (limitBytes > 0) {
                Region region = new Region("kmem", "kmem-node" + node.id(), node.id());
                plans.add(new RegionPlan(
                        region,
                        limitBytes,
                        limitBytes,
                        KmemKind.budgetBytes(node),
                        bytes -> new KmemBlocks(bytes, node, topology)));
            }
        }
        return plans;
    }
}
