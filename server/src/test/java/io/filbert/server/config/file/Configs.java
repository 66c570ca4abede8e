package io.filbert.server.config.file;

import io.filbert.catalog.NamePatterns;
import io.filbert.map.Maps;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapConfigs;
import io.filbert.server.config.MemberConfig;
import java.util.Map;

/** Settings from text. */
public final class Configs {
    private Configs() {}

    /** The settings of a member without a file. */
    public static MemberConfig defaults() {
        return parse("filbert:");
    }

    /** The block that a map takes if no client adds any. */
    public static MapConfig blockOf(MapConfigs maps, String name) {
        return maps.blocks()
                .getOrDefault(NamePatterns.select(maps.blocks().keySet(), Maps.TYPE.named(name)), MapConfig.DEFAULT);
    }

    /** Ignores system properties, and drops warnings. */
    public static MemberConfig parse(String yaml) {
        return ConfigReader.read("<text>", yaml, Map.of()).config();
    }
}
