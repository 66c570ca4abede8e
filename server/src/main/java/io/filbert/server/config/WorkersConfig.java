package io.filbert.server.config;

import io.filbert.memory.PageHeap;
import io.filbert.memory.WorkerPlacement.Worker;
import java.util.List;

/**
 * The threads that serve requests.
 *
 * @param affinity {@code none}, {@code numa}, or CPU sets such as {@code [0-7]:4,[8-15]:4}
 * @param placement each worker's CPUs and home node on this machine
 */
public record WorkersConfig(String affinity, List<Worker> placement) {
    public static final int MAX_COUNT = 256;

    public WorkersConfig {
        placement = List.copyOf(placement);
    }

    public int count() {
        return placement.size();
    }

    /** Whether every worker is pinned inside one NUMA node. */
    public boolean haveHomes() {
        return placement.stream().allMatch(worker -> worker.homeNode() != PageHeap.ANY_NODE);
    }
}
