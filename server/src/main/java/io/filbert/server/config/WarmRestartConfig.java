package io.filbert.server.config;

import java.nio.file.Path;
import java.time.Duration;

/**
 * Where a member keeps its memory from one run to the next.
 *
 * @param rebalanceDelay how long the cluster waits for a member that has stopped, before it rebuilds its replicas
 */
public record WarmRestartConfig(Path directory, Duration rebalanceDelay) {
    /** What the manifest may need beside so much DRAM. */
    public static long manifestBytes(long dramBytes) {
        return dramBytes / 256 + 2 * Sizes.MIB;
    }
}
