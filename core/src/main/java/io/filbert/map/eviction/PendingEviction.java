package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import org.jspecify.annotations.Nullable;

/** What a request has written to a map with a policy, and has to evict for once it has left the shard. */
public final class PendingEviction {
    /** Null while nothing has been written. */
    @Nullable
    GridMap map;

    int partition;
    int entries;
    long bytes;
    long lastKeyHash;

    public void add(GridMap to, int inPartition, long keyHash, int entryBytes) {
        if (map == null) {
            entries = 0;
            bytes = 0;
        }
        map = to;
        partition = inPartition;
        lastKeyHash = keyHash;
        entries++;
        bytes += MapQuota.storedBytes(entryBytes);
    }

    void moveTo(PendingEviction other) {
        other.map = map;
        other.partition = partition;
        other.entries = entries;
        other.bytes = bytes;
        other.lastKeyHash = lastKeyHash;
        map = null;
    }
}
