package io.filbert.catalog;

import java.util.Set;

/** Picks the one block of settings that applies to a name. Blocks inherit nothing from each other. */
public final class NamePatterns {
    /** The block for the names that nothing else matches. */
    public static final String DEFAULT = "default";

    /** As in Hazelcast, the ringbuffer of a reliable topic has the block of the topic's own name. */
    private static final String TOPIC_RING_PREFIX = "_hz_rb_";

    private NamePatterns() {}

    /**
     * The block of this exact name, else the matching pattern with the most literal characters, else {@link #DEFAULT},
     * which may be absent. Anything from an {@code @} on is a partition key and no part of the name.
     *
     * @throws AmbiguousNameException if two patterns match equally well
     */
    public static String select(Set<String> blocks, ObjectName object) {
        String name = nameInBlocks(object);
        if (blocks.contains(name)) {
            return name;
        }
        String best = "";
        String tied = null;
        for (String pattern : blocks) {
            if (pattern.length() >= best.length() && matches(pattern, name)) {
                tied = pattern.length() == best.length() ? best : null;
                best = pattern;
            }
        }
        if (tied != null) {
            throw new AmbiguousNameException(new ObjectName(object.type(), name) + " matches the blocks '" + tied
                    + "' and '" + best + "' equally well; give it a block of its own");
        }
        return best.isEmpty() ? DEFAULT : best;
    }

    /** Whether a block applies to an object unless a better one does. */
    static boolean mayApply(ObjectName block, ObjectName object) {
        String name = nameInBlocks(object);
        return block.type().equals(object.type())
                && (block.name().equals(name) || block.name().equals(DEFAULT) || matches(block.name(), name));
    }

    private static String nameInBlocks(ObjectName object) {
        String name = object.name();
        boolean ofTopic = object.type().label().equals("ringbuffer") && name.startsWith(TOPIC_RING_PREFIX);
        int at = name.indexOf('@');
        return name.substring(ofTopic ? TOPIC_RING_PREFIX.length() : 0, at < 0 ? name.length() : at);
    }

    /** As in Hazelcast, the two ends may overlap: {@code a*ab} matches {@code ab}. */
    private static boolean matches(String pattern, String name) {
        int star = pattern.indexOf('*');
        int suffix = pattern.length() - star - 1;
        return star >= 0
                && name.regionMatches(0, pattern, 0, star)
                && name.regionMatches(name.length() - suffix, pattern, star + 1, suffix);
    }
}
