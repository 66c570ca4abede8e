package io.filbert.map;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.SlotWords;

/** What becomes of an entry from the losing side when a split heals. All but {@link #DISCARD} add an absent one. */
public enum MergePolicy {
    PUT_IF_ABSENT("PutIfAbsent"),
    PASS_THROUGH("PassThrough"),
    DISCARD("Discard"),
    LATEST_UPDATE("LatestUpdate"),
    LATEST_ACCESS("LatestAccess"),
    HIGHER_HITS("HigherHits"),
    EXPIRATION_TIME("ExpirationTime");

    private final String stem;

    MergePolicy(String stem) {
        this.stem = stem;
    }

    /** The simple name of the class that stands for it in Hazelcast. */
    public String className() {
        return stem + "MergePolicy";
    }

    boolean needsStatistics() {
        return this == LATEST_UPDATE || this == LATEST_ACCESS || this == HIGHER_HITS;
    }

    /** Whether the merging entry replaces the existing one. As in Hazelcast, it wins a tie. */
    boolean replaces(EntryMeta merging, EntryMeta existing) {
        return switch (this) {
            case PUT_IF_ABSENT, DISCARD -> false;
            case PASS_THROUGH -> true;
            case LATEST_UPDATE -> merging.updatedMillis >= existing.updatedMillis;
            case LATEST_ACCESS -> merging.lastAccessMillis >= existing.lastAccessMillis;
            case HIGHER_HITS -> merging.hits >= existing.hits;
            case EXPIRATION_TIME -> end(merging) >= end(existing);
        };
    }

    private static long end(EntryMeta meta) {
        return meta.deadline == SlotWords.NEVER ? Long.MAX_VALUE : meta.deadline;
    }
}
