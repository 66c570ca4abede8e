package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageWriter;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Predicate;

/**
 * Numbers the invalidations of each map and partition, so that a client can tell when it has missed some. A partition's
 * UUID changes whenever any of its sequences restarts. A partition's numbers are written under its lock.
 */
final class Sequences {
    /** So many maps keep their sequences although nobody listens, since forgetting them costs every UUID. */
    private static final int MIN_MAPS_KEPT = 1024;

    private final Predicate<ObjectName> hasListeners;
    private final Map<ObjectName, AtomicLongArray> byMap = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<UUID> uuids;

    /** By partition, each written under its lock. */
    private final boolean[] owned;

    private int pruneAtSize = MIN_MAPS_KEPT;

    Sequences(int partitionCount, Predicate<ObjectName> hasListeners) {
        this.hasListeners = hasListeners;
        uuids = new AtomicReferenceArray<>(partitionCount);
        owned = new boolean[partitionCount];
        renewUuids();
    }

    void setOwned(int partition, boolean isOwned) {
        if (isOwned) {
            byMap.values().forEach(sequences -> sequences.set(partition, 0));
            uuids.set(partition, randomUuid());
        }
        owned[partition] = isOwned;
    }

    /** Gives an invalidation its number. */
    void stamp(Event event) {
        AtomicLongArray sequences = byMap.get(event.subject);
        if (sequences == null) {
            sequences = create(event.subject);
        }
        event.sequence = sequences.incrementAndGet(event.partition);
        event.partitionUuid = uuids.get(event.partition);
    }

    /**
     * Writes the fixed part of an invalidation that is no event of the partition, and repeats its last number. If this
     * member is not the owner, the client takes the UUID for a change of owner, which errs on the safe side.
     */
    void writeLast(MessageWriter out, ObjectName map, int partition) {
        AtomicLongArray sequences = byMap.get(map);
        out.putUuid(uuids.get(partition)).putLong(Math.max(1, sequences == null ? 0 : sequences.get(partition)));
    }

    /** Writes the answer to a client's fetch: the owned partitions' UUIDs, and their sequences other than 0. */
    void writeMetadata(MessageWriter out, Collection<ObjectName> maps) {
        out.begin();
        for (ObjectName map : maps) {
            AtomicLongArray sequences = byMap.get(map);
            // The Node.js client needs an entry for each map, even an empty one.
            out.string(map.name()).frame();
            if (sequences != null) {
                for (int partition = 0; partition < owned.length; partition++) {
                    long sequence = sequences.get(partition);
                    if (owned[partition] && sequence != 0) {
                        out.putInt(partition).putLong(sequence);
                    }
                }
            }
        }
        out.end().frame();
        for (int partition = 0; partition < owned.length; partition++) {
            if (owned[partition]) {
                out.putInt(partition).putUuid(uuids.get(partition));
            }
        }
    }

    private synchronized AtomicLongArray create(ObjectName map) {
        if (byMap.size() >= pruneAtSize) {
            if (byMap.keySet().removeIf(hasListeners.negate())) {
                renewUuids();
            }
            pruneAtSize = byMap.size() + MIN_MAPS_KEPT;
        }
        return byMap.computeIfAbsent(map, name -> new AtomicLongArray(owned.length));
    }

    private void renewUuids() {
        for (int partition = 0; partition < uuids.length(); partition++) {
            uuids.set(partition, randomUuid());
        }
    }

    private static UUID randomUuid() {
        return new UUID(
                ThreadLocalRandom.current().nextLong(),
                ThreadLocalRandom.current().nextLong());
    }
}
