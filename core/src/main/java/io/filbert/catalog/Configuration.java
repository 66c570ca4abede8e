package io.filbert.catalog;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The part of a member's file on which the cluster has to agree. The order of the file's blocks makes no difference.
 *
 * @param defaults for the objects to which no block applies
 * @param rules by name, also those that no block uses, since an added block may
 */
public record Configuration(
        Map<ObjectType, ObjectSettings> defaults,
        Map<ObjectName, ObjectSettings> blocks,
        Map<String, Protection> rules) {
    public Configuration {
        defaults = Collections.unmodifiableMap(new TreeMap<>(defaults));
        blocks = Collections.unmodifiableMap(new TreeMap<>(blocks));
        rules = Collections.unmodifiableMap(new TreeMap<>(rules));
    }

    /** The types whose objects count towards this one's limit. Those that store entries, and so have defaults, share one. */
    Set<ObjectType> countedWith(ObjectType type) {
        return defaults.containsKey(type) ? defaults.keySet() : Set.of(type);
    }

    /** Those types, for a message. */
    String labelsCountedWith(ObjectType type) {
        return countedWith(type).size() > 1 ? "maps and other objects" : type.label() + "s";
    }
}
