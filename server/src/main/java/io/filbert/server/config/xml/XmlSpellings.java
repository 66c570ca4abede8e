package io.filbert.server.config.xml;

import static java.util.Map.entry;

import io.filbert.server.config.keys.ConfigKey;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The few places where Hazelcast's XML has other names than its YAML. All else follows from the keys themselves. */
final class XmlSpellings {
    private static final String TCP_IP = "network/join/tcp-ip/";
    private static final String FILTER = "serialization/java-serialization-filter/";
    private static final String SIMPLE = "security/realms/-/authentication/simple/";

    /** By the path of an element that may be repeated, the list of which it is an item. */
    private static final Map<String, String> LISTS = Map.ofEntries(
            entry("config-replacers/replacer", "replacers"),
            entry("network/interfaces/interface", "interfaces"),
            entry(TCP_IP + "member", "member-list"),
            entry(TCP_IP + "members", "member-list"),
            entry(TCP_IP + "member-list", "member-list"),
            entry(TCP_IP + "interface", "interface"),
            entry("partition-group/member-group", "member-group"),
            entry(SIMPLE + "user", "users"),
            entry(SIMPLE + "users/-/role", "roles"));

    /** By a section's path, the key that its text stands for. */
    private static final Map<String, String> TEXTS = Map.of(
            "serialization/data-serializable-factories/-", "class-name",
            "serialization/portable-factories/-", "class-name",
            "serialization/global-serializer", "class-name",
            "serialization/compact-serialization/serializers/-", "serializer",
            "serialization/compact-serialization/classes/-", "class");

    /** Lists that may be written with nothing in them. */
    private static final Set<String> OPTIONAL_LISTS =
            Set.of("member-list", "trusted-interfaces", "endpoints", "actions");

    private XmlSpellings() {}

    /** The list in the section that takes elements of this name; null if they are not repeated. */
    static @Nullable String listOf(ConfigKey<?> section, String element) {
        if (section.path.equals("security/client-permissions") && element.matches(".+-permissions?")) {
            return element.substring(0, element.lastIndexOf('-'));
        }
        return section.path.startsWith(FILTER) ? element : LISTS.get(section.path + "/" + element);
    }

    static @Nullable String textKeyOf(ConfigKey<?> section) {
        return TEXTS.getOrDefault(section.path, section.shorthand == null ? null : section.shorthand.name());
    }

    static boolean isEmptyList(XmlElement element) {
        return OPTIONAL_LISTS.contains(element.name())
                && element.isOnlyText()
                && element.text().isEmpty();
    }

    /** Whether the key's element wraps others that carry their names, as {@code <properties>} does. */
    static boolean hasNamedChildren(ConfigKey<?> key) {
        return key.path.matches("(.*/)?properties|member-attributes") || isNamedByText(key) || isNamedByElement(key);
    }

    /** Whether the blocks under the key are named by their text, and not by an attribute. */
    static boolean isNamedByText(ConfigKey<?> key) {
        return key.path.equals("map/*/attributes");
    }

    /** Whether they are named by a {@code <name>} within them. */
    static boolean isNamedByElement(ConfigKey<?> key) {
        return key.path.matches("cp-subsystem/(semaphores|locks)");
    }

    /** Whether YAML has this child beside the list that XML puts it in. */
    static boolean standsOutside(XmlElement child) {
        return child.name().equals("global-serializer");
    }
}
