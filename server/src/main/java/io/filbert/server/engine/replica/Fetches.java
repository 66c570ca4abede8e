package io.filbert.server.engine.replica;

import io.filbert.store.disk.OnDisk;
import org.jspecify.annotations.Nullable;

/**
 * At most one read from the disk for each partition, held until the work that needed it has been done again. Each is
 * guarded by its partition's lock.
 */
final class Fetches {
    private final @Nullable OnDisk[] byPartition;
    private final Runnable onFetched;

    Fetches(int partitionCount, Runnable onFetched) {
        byPartition = new OnDisk[partitionCount];
        this.onFetched = onFetched;
    }

    /** Does nothing while a read is under way: its end has the work tried again anyway. */
    void begin(int partition, OnDisk onDisk) {
        OnDisk earlier = byPartition[partition];
        if (earlier == null || earlier.isFetched()) {
            release(partition);
            byPartition[partition] = onDisk;
            onDisk.fetch(onFetched);
        }
    }

    void release(int partition) {
        OnDisk fetch = byPartition[partition];
        if (fetch != null) {
            fetch.release();
            byPartition[partition] = null;
        }
    }
}
