package io.filbert.server.structure.map.store;

import io.filbert.catalog.ObjectType;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.store.Shard;
import java.util.List;
import java.util.function.IntConsumer;

/** The write-behind queues on this member. Each is its map's companion, and so is kept just as that is. */
final class WriteQueues extends StoredObjects<MapSettings, WriteQueue> {

    private static final ObjectType TYPE = new ObjectType("write-behind queue");
    private static final int TYPE_CODE = 17;

    private final IntConsumer onOwnerChange;
    private final List<Scratch> scratches;

    /** What one shard reuses, under its lock. */
    static final class Scratch {

        final QueuedWrite next = new QueuedWrite();

        /** The latest write of the key that was added to last, if {@link #hadOld}. */
        final QueuedWrite old = new QueuedWrite();

        boolean hadOld;

        /** What the queue has counted for that write. */
        int countedBytes;

        /** The writes in a row that the queue has had room for, and the map has not. */
        int undoneInARow;
    }

    WriteQueues(ObjectStore objects, ObjectDirectory<MapSettings> ofMaps, IntConsumer onOwnerChange) {
        super(objects, TYPE, TYPE_CODE, ofMaps);
        this.onOwnerChange = onOwnerChange;
        scratches =
                objects.store().shards().stream().map(shard -> new Scratch()).toList();
    }

    Scratch scratchOf(Shard shard) {
        return scratches.get(shard.number());
    }

    /** Called between pieces of work, under the shard's lock. */
    void trim(Shard shard) {
        scratchOf(shard).next.trim();
        scratchOf(shard).old.trim();
    }

    @Override
    public boolean isSpread() {
        return true;
    }

    @Override
    protected ObjectType listedAs() {
        return Maps.TYPE;
    }

    @Override
    protected WriteQueue create(StoredObject.Identity identity, MapSettings settings) {
        return new WriteQueue(this, identity, settings);
    }

    @Override
    protected boolean reconfigure(WriteQueue queue, MapSettings settings) {
        return false;
    }

    @Override
    protected void ownerChanged(int partition) {
        onOwnerChange.accept(partition);
    }
}
