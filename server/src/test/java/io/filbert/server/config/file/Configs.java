package io.filbert.server.config.file;

import io.filbert.server.config.MemberConfig;
import java.util.Map;

/** Settings from text. */
public final class Configs {
    private Configs() {}

    /** The settings of a member without a file. */
    public static MemberConfig defaults() {
        return parse("filbert:");
    }

    /** Ignores system properties, and drops warnings. */
    public static MemberConfig parse(String yaml) {
        return ConfigReader.read("<text>", yaml, Map.of()).config();
    }
}
