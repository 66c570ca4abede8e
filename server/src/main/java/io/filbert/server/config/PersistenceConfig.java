package io.filbert.server.config;

import java.nio.file.Path;
import java.time.Duration;

/**
 * Where a member stores its data, and how long the cluster waits for members that have stopped.
 *
 * @param rebalanceDelay how long the replicas of a member that has stopped are not rebuilt elsewhere
 * @param validationTimeout how long a restarted cluster waits for its members, under a partial policy
 */
public record PersistenceConfig(
        Path baseDir, Duration rebalanceDelay, RecoveryPolicy recoveryPolicy, Duration validationTimeout) {
    /** What a restarted cluster does about members that stay away. The names are Hazelcast's. */
    public enum RecoveryPolicy {
        FULL_RECOVERY_ONLY,
        PARTIAL_RECOVERY_MOST_RECENT,
        PARTIAL_RECOVERY_MOST_COMPLETE
    }

    /** Whether the cluster goes on without them after the time-out, although data may be lost by that. */
    public boolean acceptsPartialRecovery() {
        return recoveryPolicy != RecoveryPolicy.FULL_RECOVERY_ONLY;
    }
}
