package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns an affinity setting into the CPUs and the home node of each worker. It pins nothing.
 *
 * <pre>
 * none                  unpinned
 * numa                  spread evenly over the nodes with CPUs, each worker free within its node
 * 4,5,6 or 4-6          three workers, one CPU each
 * [4-6]                 three workers, each free on all three CPUs
 * [0-7]:4,[8-15]:4      four workers on each set
 * </pre>
 */
public final class WorkerPlacement {
    public static final int MAX_WORKERS = 1024;

    /** One item and the comma after it: a bracketed set with an optional count, or else a CPU or a range. */
    private static final Pattern ITEM =
            Pattern.compile("\\G(?:\\[([0-9,-]+)](?::([0-9]{1,9}))?|([0-9-]+))(?:,(?!$)|$)");

    /** An unpinned worker has no CPUs. It has no home, {@link PageHeap#ANY_NODE}, and nor has one that spans nodes. */
    public record Worker(CpuSet cpus, int homeNode) {}

    private WorkerPlacement() {}

    /**
     * Places the workers. Without a count there is one for each allowed CPU; CPU sets fix the count themselves.
     *
     * @throws MemoryException if the text is malformed, contradicts the count, or names a CPU that is not allowed
     */
    public static List<Worker> plan(String affinity, OptionalInt count, Topology topology, CpuSet allowedCpus) {
        int workers = count.orElse(Math.min(allowedCpus.size(), MAX_WORKERS));
        if (workers < 1 || workers > MAX_WORKERS) {
            throw new MemoryException("The worker count must be from 1 to " + MAX_WORKERS + ", not " + workers);
        }
        String text = affinity.strip().replaceAll("\\s+", " ");
        if (text.equalsIgnoreCase("none")) {
            return Collections.nCopies(workers, new Worker(CpuSet.EMPTY, ANY_NODE));
        }
        if (text.equalsIgnoreCase("numa")) {
            return spreadOverNodes(workers, topology, allowedCpus);
        }
        List<Worker> placed;
        try {
            placed = fromCpuSets(text.replaceAll(" ?([^0-9 ]) ?", "$1"), topology, allowedCpus);
        } catch (IllegalArgumentException e) {
            throw new MemoryException("Affinity '" + text + "': " + e.getMessage(), e);
        }
        if (count.isPresent() && workers != placed.size()) {
            throw new MemoryException("Affinity '" + text + "' makes " + placed.size()
                    + " workers, but the worker count is " + workers + "; leave the count out");
        }
        return placed;
    }

    private static List<Worker> spreadOverNodes(int workers, Topology topology, CpuSet allowedCpus) {
        List<Worker> perNode = topology.cpuNodes().stream()
                .map(node -> new Worker(node.cpus().intersect(allowedCpus), node.id()))
                .filter(worker -> !worker.cpus().isEmpty())
                .toList();
        if (perNode.isEmpty()) {
            throw new MemoryException("Affinity 'numa': no NUMA node has any of the allowed CPUs " + allowedCpus);
        }
        List<Worker> placed = new ArrayList<>();
        for (int i = 0; i < workers; i++) {
            placed.add(perNode.get(i % perNode.size()));
        }
        return List.copyOf(placed);
    }

    private static List<Worker> fromCpuSets(String text, Topology topology, CpuSet allowedCpus) {
        List<Worker> placed = new ArrayList<>();
        CpuSet unused = allowedCpus;
        Matcher item = ITEM.matcher(text);
        do {
            if (!item.find()) {
                throw new IllegalArgumentException("expected none, numa, or CPU sets such as 0-3 or [0-7]:4,[8-15]:4");
            }
            boolean shared = item.group(1) != null;
            CpuSet cpus = CpuSet.parse(item.group(shared ? 1 : 3));
            if (!cpus.minus(allowedCpus).isEmpty()) {
                throw new IllegalArgumentException(
                        "the process may use CPUs " + allowedCpus + ", but not " + cpus.minus(allowedCpus));
            }
            if (!cpus.minus(unused).isEmpty()) {
                throw new IllegalArgumentException("CPU " + cpus.minus(unused) + " appears twice");
            }
            unused = unused.minus(cpus);
            int workers = item.group(2) == null ? cpus.size() : Integer.parseInt(item.group(2));
            if (workers < 1 || workers > MAX_WORKERS - placed.size()) {
                throw new IllegalArgumentException("each set needs a worker, and all together at most " + MAX_WORKERS);
            }
            if (shared) {
                placed.addAll(Collections.nCopies(workers, pinnedTo(cpus, topology)));
            } else {
                cpus.stream().forEach(cpu -> placed.add(pinnedTo(CpuSet.of(cpu), topology)));
            }
        } while (item.end() < text.length());
        return List.copyOf(placed);
    }

    private static Worker pinnedTo(CpuSet cpus, Topology topology) {
        int[] nodes = cpus.stream().map(topology::nodeOfCpu).distinct().toArray();
        return new Worker(cpus, nodes.length == 1 ? nodes[0] : ANY_NODE);
    }
}
