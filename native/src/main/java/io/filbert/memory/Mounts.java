package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;
import static io.filbert.memory.Units.MIB;

import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.PageHeap.Region;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rules of {@link HeapSpec.Mode#MOUNTED}. */
final class Mounts {
    /** memkind has room for about twice as many kinds in a process. */
    private static final int MAX_DIRECTORIES = 128;

    /** Little enough for the last of a nearly full file system, and enough to make memkind's padding vanish. */
    private static final long CHUNK_BYTES = 16L * MIB;

    private Mounts() {}

    static List<RegionPlan> plan(
            HeapSpec spec, @Nullable HeapFiles files, Topology topology, Consumer<String> warnings) {
        if (spec.directories().isEmpty() || spec.directories().size() > MAX_DIRECTORIES) {
            throw new MemoryException("Mode MOUNTED needs from 1 to " + MAX_DIRECTORIES + " directories, not "
                    + spec.directories().size());
        }
        List<RegionPlan> plans = new ArrayList<>();
        List<Path> seen = new ArrayList<>();
        Map<String, Long> roomByDevice = new HashMap<>();
        for (Directory directory : spec.directories()) {
            Path path = usableDirectory(directory.path());
            refuseDuplicate(directory.path(), path, seen);
            int node = nodeOf(directory, spec.strategy(), topology, warnings);
            long limitBytes = limitOf(directory, spec.capacityBytes());
            Memkind.load();
            if (!Memkind.isDax(path)) {
                warnings.accept("Directory " + directory.path() + " is not on a DAX mount: its entries go through the"
                        + " page cache to an ordinary file, not to persistent memory");
            }
            long freeBytes = path.toFile().getUsableSpace()
                    + (files == null ? 0 : files.on(path).toFile().length());
            long roomBytes = Math.min(limitBytes, freeBytes);
            // Directories on one file system share its free space.
            roomByDevice.merge(Topology.deviceOf(path), roomBytes, (a, b) -> Math.min(freeBytes, a + b));
            plans.add(new RegionPlan(
                    new Region("pmem", path.toString(), node),
                    limitBytes,
                    roomBytes,
                    limitOf(directory, freeBytes),
                    bytes -> new KindBlocks(
                            new PmemKind(path, fileLimit(directory, bytes), node), bytes, MIB, CHUNK_BYTES)));
        }
        long roomBytes =
                roomByDevice.values().stream().mapToLong(Long::longValue).sum();
        if (roomBytes < spec.capacityBytes()) {
            warnings.accept("The directories have room for " + Units.format(roomBytes) + ", less than the capacity of "
                    + Units.format(spec.capacityBytes()) + ": writes will be refused early");
        }
        return plans;
    }

    /** The real path of a directory in which files can be created, or a {@link MemoryException}. */
    static Path usableDirectory(Path directory) {
        if (!Files.isDirectory(directory)) {
            throw new MemoryException(
                    "Directory " + directory + (Files.exists(directory) ? " is not a directory" : " does not exist"));
        }
        try {
            // Permissions do not tell: root passes them, even in /proc.
            Files.delete(Files.createFile(directory.resolve(".filbert-" + Long.toHexString(System.nanoTime()))));
            return directory.toRealPath();
        } catch (IOException e) {
            throw new MemoryException(
                    "Directory " + directory + " is not writable by user " + System.getProperty("user.name"), e);
        }
    }

    private static void refuseDuplicate(Path named, Path real, List<Path> seen) {
        for (Path earlier : seen) {
            try {
                if (Files.isSameFile(earlier, real)) {
                    throw new MemoryException("Directory " + named + " is listed twice"
                            + (named.equals(earlier) ? "" : ": it is the same as " + earlier));
                }
            } catch (IOException e) {
                throw new MemoryException("Directory " + named + " cannot be read", e);
            }
        }
        seen.add(real);
    }

    private static int nodeOf(Directory directory, Strategy strategy, Topology topology, Consumer<String> warnings) {
        int named = directory.numaNode();
        int detected = topology.nodeOfDirectory(directory.path());
        if (named == ANY_NODE) {
            if (detected == ANY_NODE && strategy == Strategy.NUMA_AWARE) {
                throw new MemoryException("Directory " + directory.path()
                        + " has no detectable NUMA node, which NUMA_AWARE needs; set its numa-node");
            }
            return detected;
        }
        if (topology.node(named).isEmpty()) {
            throw new MemoryException("Directory " + directory.path() + " has numa-node " + named
                    + ", but this machine's nodes are "
                    + topology.nodes().stream().map(Topology.Node::id).toList());
        }
        if (detected != ANY_NODE && detected != named) {
            warnings.accept("Directory " + directory.path() + " has numa-node " + named
                    + ", but the kernel puts it on node " + detected + ": accesses that count as local will be remote");
        }
        return named;
    }

    private static long limitOf(Directory directory, long heapBytes) {
        long ownBytes = directory.capacityBytes();
        if (ownBytes != 0 && ownBytes < MIB) {
            throw new MemoryException("Directory " + directory.path() + " needs a capacity of at least 1 MiB, not "
                    + Units.format(ownBytes));
        }
        return ownBytes == 0 ? heapBytes : Math.min(heapBytes, Units.roundDown(ownBytes, MIB));
    }

    /**
     * memkind grows its file in ever larger steps, and loses up to a block with each. A directory's own limit bounds the
     * file, losses included; otherwise the file gets enough slack for the heap to reach its capacity.
     */
    private static long fileLimit(Directory directory, long limitBytes) {
        long withSlack = limitBytes + limitBytes / 256 + 64L * MIB;
        return directory.capacityBytes() == 0 ? withSlack : Math.min(withSlack, directory.capacityBytes());
    }
}
