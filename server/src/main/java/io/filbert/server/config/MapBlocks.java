package io.filbert.server.config;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code map} blocks in force: the file's, and those that clients have added. An added block is YAML too, so it is
 * read, checked and refused exactly as one in the file would be. Thread-safe.
 */
public final class MapBlocks {
    public static final int MAX_ADDED = 4096;

    private final MemberConfig config;

    /** By name, the text of each added block. Guarded by this. */
    private final Map<String, String> addedTexts = new TreeMap<>();

    private volatile MapConfigs current;

    public MapBlocks(MemberConfig config) {
        this.config = config;
        current = config.maps();
    }

    public MapConfigs current() {
        return current;
    }

    /**
     * Reads the keys of one block, given as a YAML mapping on one line.
     *
     * @throws ConfigException if a file with this block would be refused
     */
    public MapConfig read(String name, String keys) {
        StringBuilder yaml = new StringBuilder("filbert: {map: {? " + quote(name) + " : " + keys + "}, ");
        if (config.userCode().directory() != null) {
            yaml.append("user-code: {directory: .}, ");
        }
        yaml.append("split-brain-protection: {");
        config.cluster()
                .protections()
                .forEach((rule, protection) -> yaml.append(quote(rule))
                        .append(": {minimum-cluster-size: ")
                        .append(protection.minimumClusterSize())
                        .append(", protect-on: ")
                        .append(protection.protectOn())
                        .append("}, "));
        String text = yaml.append("}}").toString();
        return requireNonNull(ConfigReader.readVerbatim("addMapConfig", text)
                .config()
                .maps()
                .blocks()
                .get(name));
    }

    /** The blocks as they would be with one more. */
    public MapConfigs with(String name, MapConfig block) {
        Map<String, MapConfig> blocks = new LinkedHashMap<>(current.blocks());
        blocks.put(name, block);
        return new MapConfigs(blocks);
    }

    /**
     * Adds a block unless the file has one of that name. Of two added at the same time, the one whose text sorts first
     * stays, so that all members agree whatever order they hear in.
     */
    public synchronized void add(String name, String keys) {
        String rival = addedTexts.get(name);
        if (!config.maps().blocks().containsKey(name) && (rival == null || keys.compareTo(rival) < 0)) {
            current = with(name, read(name, keys));
            addedTexts.put(name, keys);
        }
    }

    public boolean isFull() {
        return current.blocks().size() - config.maps().blocks().size() >= MAX_ADDED;
    }

    public @Nullable MapConfig named(String name) {
        return current.blocks().get(name);
    }

    /** A user's text as a YAML scalar that can mean nothing else. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            boolean plain = point >= ' ' && point <= '~' && point != '"' && point != '\\';
            quoted.append(plain ? Character.toString(point) : String.format("\\U%08x", point));
        });
        return quoted.append('"').toString();
    }
}
