package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.Outcome;
import io.filbert.object.Ownership;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.tier.Mover;

/** Tells a {@link Mover} which entries may be evicted rather than written to the disk, and evicts them. */
public record DiskAdmission(Maps maps, Ownership ownership) implements Mover.DropPolicy {
    /** Backups are always written: only their owner may evict them. */
    @Override
    public boolean mayDrop(Keyspace keyspace, int partition) {
        return maps.objects().of(keyspace) instanceof GridMap map
                && map.evicts()
                && ownership.serves(partition)
                && maps.shardOf(partition).admit(map, partition, 0) == Outcome.APPLIED;
    }

    @Override
    public boolean drop(Keyspace keyspace, int partition, EntryRecord entry) {
        GridMap map = (GridMap) maps.objects().of(keyspace);
        MapShard shard = maps.shardOf(partition);
        return !shard.isLocked(map, entry)
                && shard.evict(
                        map, entry, EvictionCause.NOT_ADMITTED, entry.words().usage());
    }

    @Override
    public void recount(Keyspace keyspace, int partition) {
        if (maps.objects().of(keyspace) instanceof GridMap map) {
            map.recount(partition);
        }
    }
}
