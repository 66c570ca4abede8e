package io.filbert.server.config;

import java.util.Collections;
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
}
