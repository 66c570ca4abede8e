package io.filbert.server.config.keys;

import io.filbert.server.config.MemberConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes the effective settings as YAML that reads back to the same settings. */
public final class ConfigWriter {
    private final Map<String, Object> root = new LinkedHashMap<>();

    private ConfigWriter() {}

    public static String toYaml(MemberConfig config) {
        ConfigWriter writer = new ConfigWriter();
        Keys.write(config, writer);
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setSplitLines(false)
                .build();
        return new Dump(settings).dumpToString(Map.of("filbert", writer.root));
    }

    void put(ConfigKey<?> key, Object value) {
        put(key, "", value);
    }

    /** {@code blockName} stands for the path's wildcard. A key for repeated blocks takes all of them as its value. */
    @SuppressWarnings("unchecked") // Sections are made only here.
    void put(ConfigKey<?> key, String blockName, Object value) {
        String[] steps = key.path
                .replaceFirst("/[" + ConfigKey.ANY + ConfigKey.ITEM + "]$", "")
                .split("/", -1);
        Map<String, Object> section = root;
        for (int i = 0; i < steps.length - 1; i++) {
            String step = steps[i].equals(ConfigKey.ANY) ? blockName : steps[i];
            section = (Map<String, Object>) section.computeIfAbsent(step, unused -> new LinkedHashMap<>());
        }
        section.put(steps[steps.length - 1], value);
    }
}
