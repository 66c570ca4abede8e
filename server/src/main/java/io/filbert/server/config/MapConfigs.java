package io.filbert.server.config;

import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * All {@code map} blocks. A map takes exactly one of them, and blocks inherit nothing from each other.
 *
 * @param blocks by name or pattern, in the file's order
 */
public record MapConfigs(Map<String, MapConfig> blocks) {

    public MapConfigs {
        blocks = Collections.unmodifiableMap(new LinkedHashMap<>(blocks));
    }

    /**
     * The block of this exact name, else the matching pattern with the most literal characters, else {@code default}.
     * Anything from an {@code @} on is a partition key and no part of the name.
     *
     * @throws ConfigException if two patterns match equally well
     */
    public MapConfig forName(String mapName) {
        int at = mapName.indexOf('@');
        String name = at < 0 ? mapName : mapName.substring(0, at);
        MapConfig exact = blocks.get(name);
        if (exact != null) {
            return exact;
        }
        String best = "";
        String tied = null;
        for (String pattern : blocks.keySet()) {
            if (pattern.length() >= best.length() && matches(pattern, name)) {
                tied = pattern.length() == best.length() ? best : null;
                best = pattern;
            }
        }
        if (tied != null) {
            throw new ConfigException("map '" + name + "' matches the blocks '" + tied + "' and '" + best
                    + "' equally well; give it a block of its own");
        }
        return blocks.getOrDefault(best.isEmpty() ? "default" : best, MapConfig.DEFAULT);
    }

    /** The most backups that any map can have, synchronous and asynchronous together. */
    public int maxBackupCount() {
        return backupCounts().getMax();
    }

    /** The fewest backups that any map can have. */
    public int minBackupCount() {
        return backupCounts().getMin();
    }

    private IntSummaryStatistics backupCounts() {
        IntSummaryStatistics counts = new IntSummaryStatistics();
        if (!blocks.containsKey("default") && !blocks.containsKey("*")) {
            counts.accept(MapConfig.DEFAULT.backupCount());
        }
        blocks.values().forEach(block -> counts.accept(block.backupCount() + block.asyncBackupCount()));
        return counts;
    }

    /** As in Hazelcast, the two ends may overlap: {@code a*ab} matches {@code ab}. */
    private static boolean matches(String pattern, String name) {
        int star = pattern.indexOf('*');
        return star >= 0 && name.startsWith(pattern.substring(0, star)) && name.endsWith(pattern.substring(star + 1));
    }
}
