package io.filbert.server.config;

import java.time.Duration;
import java.util.Map;

/**
 * Everything a member is told at start-up, checked and with defaults filled in.
 *
 * @param gracefulShutdown whether a signal makes the member hand its partitions over before it exits
 * @param gracefulShutdownMaxWait the bound on that handover
 */
public record MemberConfig(
        String clusterName,
        NetworkConfig network,
        WorkersConfig workers,
        MemoryConfig memory,
        MapConfigs maps,
        ClusterConfig cluster,
        boolean gracefulShutdown,
        Duration gracefulShutdownMaxWait) {

    /** The settings of a member without a file. */
    public static MemberConfig defaults() {
        return parse("filbert:");
    }

    /**
     * Reads YAML text, ignoring system properties and dropping warnings.
     *
     * @throws ConfigException with every mistake in it
     */
    public static MemberConfig parse(String yaml) {
        return ConfigReader.read("<text>", yaml, Map.of()).config();
    }
}
