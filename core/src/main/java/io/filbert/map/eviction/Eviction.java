package io.filbert.map.eviction;

/**
 * A map's eviction settings. The constants' names are those of the configuration file.
 *
 * @param size entries, MiB or percent, as the limit says; 0 for no limit
 */
public record Eviction(Policy policy, Limit limit, int size) {
    public static final Eviction NONE = new Eviction(Policy.NONE, Limit.PER_NODE, 0);

    /** Which entry goes first. */
    public enum Policy {
        NONE,
        LRU,
        LFU,
        RANDOM,
        TINY_LFU
    }

    /** What the size means. All entries lie in native memory, so a limit on the heap is one on that. */
    public enum Limit {
        PER_NODE(EvictionCause.PER_NODE, false),
        PER_PARTITION(EvictionCause.PER_PARTITION, false),
        USED_NATIVE_MEMORY_SIZE(EvictionCause.USED_MEMORY, false),
        USED_NATIVE_MEMORY_PERCENTAGE(EvictionCause.USED_MEMORY, true),
        FREE_NATIVE_MEMORY_SIZE(EvictionCause.FREE_MEMORY, false),
        FREE_NATIVE_MEMORY_PERCENTAGE(EvictionCause.FREE_MEMORY, true),
        USED_HEAP_SIZE(EvictionCause.USED_MEMORY, false),
        USED_HEAP_PERCENTAGE(EvictionCause.USED_MEMORY, true),
        FREE_HEAP_SIZE(EvictionCause.FREE_MEMORY, false),
        FREE_HEAP_PERCENTAGE(EvictionCause.FREE_MEMORY, true);

        final EvictionCause cause;
        private final boolean percentage;

        Limit(EvictionCause cause, boolean percentage) {
            this.cause = cause;
            this.percentage = percentage;
        }

        public int maxSize() {
            return percentage ? 100 : Integer.MAX_VALUE;
        }
    }

    public boolean isOn() {
        return policy != Policy.NONE;
    }

    /** The limit in entries or bytes if it is of this kind, and else {@code otherwise}. */
    long bound(EvictionCause kind, long capacityBytes, long otherwise) {
        // Hazelcast's clients send the largest int for "no limit".
        if (limit.cause != kind || size == 0 || size == Integer.MAX_VALUE) {
            return otherwise;
        }
        if (kind == EvictionCause.PER_NODE || kind == EvictionCause.PER_PARTITION) {
            return size;
        }
        return limit.percentage ? capacityBytes * size / 100 : (long) size << 20;
    }
}
