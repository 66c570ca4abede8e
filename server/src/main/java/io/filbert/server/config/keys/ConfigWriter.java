package io.filbert.server.config.keys;

import io.filbert.server.config.MemberConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

    void put(ConfigKey<?> key, @Nullable Object value) {
        put(key, "", value);
    }

    /**
     * Leaves the key out if its value is null or empty. {@code blockName} stands for the path's wildcard. A key for
     * repeated blocks takes all of them as its value.
     */
    @SuppressWarnings("unchecked") // Sections are made only here.
    void put(ConfigKey<?> key, String blockName, @Nullable Object value) {
        if (value == null || value.equals("") || value.equals(List.of()) || value.equals(Map.of())) {
            return;
        }
        String[] steps = key.path
                .replaceFirst("/[" + ConfigKey.ANY + ConfigKey.ITEM + "]$", "")
                .split("/", -1);
        Map<String, Object> section = root;
        for (int i = 0; i < steps.length - 1; i++) {
            String step = steps[i].equals(ConfigKey.ANY) ? blockName : steps[i];
            section = (Map<String, Object>) section.computeIfAbsent(step, unused -> new LinkedHashMap<>());
        }
        section.put(steps[steps.length - 1], plain(value));
    }

    /** A list is copied, because the writer would turn one that it meets twice into an alias. */
    private static Object plain(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(ConfigWriter::plain).toList();
        }
        return value instanceof Boolean || value instanceof Number || value instanceof Map ? value : value.toString();
    }
}
