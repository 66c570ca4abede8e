package io.filbert.map.eviction;

import java.util.Locale;

/** Why the member evicted an entry. */
public enum EvictionCause {
    PER_NODE,
    PER_PARTITION,
    /** The map took more memory than its limit. */
    USED_MEMORY,
    /** The member had less free memory than some map's limit. */
    FREE_MEMORY,
    /** The member's memory was full, or nearly. */
    MEMORY_FULL,
    /** A member that keeps the entry's backup was short of memory. */
    BACKUP_FULL,
    /** It had to leave memory, and was not admitted to the disk tier. */
    NOT_ADMITTED;

    /** The value of the metric's label, which is public API. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
