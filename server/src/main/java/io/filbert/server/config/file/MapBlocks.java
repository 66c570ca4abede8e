package io.filbert.server.config.file;

import static java.util.Objects.requireNonNull;

import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.SplitBrainProtection;
import java.util.List;

/** Reads the blocks that clients add. Each is YAML too, so it is checked and refused exactly as one in a file would be. */
public final class MapBlocks {
    private MapBlocks() {}

    /**
     * Reads the keys of one block, given as a YAML mapping on one line. The member's features decide what it may ask for.
     *
     * @throws ConfigException if a file with this block would be refused
     */
    public static MapConfig read(String name, String keys, List<SplitBrainProtection> rules, MemberConfig member) {
        StringBuilder yaml = new StringBuilder("filbert: {map: {? " + quote(name) + " : " + keys + "}, ");
        yaml.append("persistence: {enabled: ")
                .append(member.persistence() != null)
                .append("}, ");
        if (member.userCode().directory() != null || member.application() != null) {
            yaml.append("user-code: {directory: .}, ");
        }
        yaml.append("split-brain-protection: {");
        rules.forEach(protection -> yaml.append(quote(protection.name()))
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
