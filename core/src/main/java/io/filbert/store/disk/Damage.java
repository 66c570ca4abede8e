package io.filbert.store.disk;

import io.filbert.store.disk.log.DiskPlace;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry on disk that could not be read. Its key is unknown, so it goes by its fingerprint, which is the same on every
 * member. Whoever needs the entry waits until this is ended through the shard's {@link EntryRepair}. Guarded by that
 * shard's lock.
 */
public final class Damage {
    final Table table;
    final DiskPlace place;

    /** The other entries on disk that have its fingerprint, held until the end so that they can be told from it. */
    List<DiskPlace> twins = List.of();

    /** Null once it has gone on. */
    @Nullable
    OnDisk waiter;

    private final int expectedBytes;

    Damage(Table table, DiskPlace place, int expectedBytes, OnDisk waiter) {
        this.table = table;
        this.place = place;
        this.expectedBytes = expectedBytes;
        this.waiter = waiter;
    }

    public Keyspace keyspace() {
        return table.keyspace;
    }

    public int partition() {
        return table.partition;
    }

    public int fingerprint() {
        return place.fingerprint();
    }

    /** At least the entry's size, and at most twice that. */
    public int expectedBytes() {
        return expectedBytes;
    }

    long hash() {
        return DiskSlot.hashOf(place.fingerprint());
    }

    long reference() {
        return DiskSlot.reference(place.fingerprint(), place.page());
    }
}
