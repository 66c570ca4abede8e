package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;

import io.filbert.memory.Affinity;
import io.filbert.memory.MemoryException;
import io.filbert.memory.Topology;
import io.filbert.memory.WorkerPlacement;
import io.filbert.server.config.WorkersConfig;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;

/** The keys under {@code workers}, and their meaning. */
final class WorkerKeys {

    // spotless:off
    private final ConfigKey<Integer> workerCount = key("workers/count", integer(1, WorkersConfig.MAX_COUNT));
    private final ConfigKey<String> workerAffinity = key("workers/affinity", Values::text);
    private final ConfigKey<String> threadAffinity = key("properties/hazelcast.operation.thread.affinity", Values::text);
    // spotless:on

    /** {@code numaAware} says that the memory's strategy needs workers that have a home. */
    WorkersConfig read(boolean numaAware, Block root) {
        ConfigKey<String> source = root.has(threadAffinity) ? threadAffinity : workerAffinity;
        String affinity = root.get(source, numaAware ? "numa" : "none").toLowerCase(Locale.ROOT);
        int cpus = Math.min(Runtime.getRuntime().availableProcessors(), WorkersConfig.MAX_COUNT);
        int usualCount = root.isSmall() ? 1 : root.process().defaultWorkers(cpus);
        boolean cpuSets = !affinity.equals("none") && !affinity.equals("numa");
        OptionalInt count = cpuSets && root.find(workerCount) == null
                ? OptionalInt.empty()
                : OptionalInt.of(root.get(workerCount, usualCount));
        try {
            WorkersConfig workers = new WorkersConfig(
                    affinity, WorkerPlacement.plan(affinity, count, Topology.detect(), Affinity.allowedCpus()));
            if (workers.count() > WorkersConfig.MAX_COUNT) {
                root.error(
                        source, "that makes " + workers.count() + " workers; use at most " + WorkersConfig.MAX_COUNT);
            } else if (numaAware && !workers.haveHomes()) {
                root.error(
                        source,
                        "NUMA_AWARE needs each worker pinned inside one node; write 'numa', or use ROUND_ROBIN");
            }
            return workers;
        } catch (MemoryException e) {
            root.error(source, String.valueOf(e.getMessage()));
            return new WorkersConfig(affinity, List.of());
        }
    }

    void write(WorkersConfig workers, ConfigWriter out) {
        out.put(workerCount, workers.count());
        out.put(workerAffinity, workers.affinity());
    }
}
