package io.filbert.map;

import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.store.index.ExpirySweep;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryRecord;
import java.util.function.IntPredicate;

/** Removes one shard's expired entries that nobody touches. Callers hold the shard's lock. */
public record Expirer(Maps maps, MapShard shard) {

    /**
     * Does one bounded step of a sweep, and returns false when that sweep has ended.
     *
     * @param serves whether this member may change a partition now; backups wait for their owner's removals
     */
    public boolean step(IntPredicate serves) {
        return shard.shard().expirySweep().step(maps.nowMillis(), new ExpirySweep.Reaper() {
            @Override
            public boolean mayReap(Keyspace keyspace, int partition) {
                return serves.test(partition)
                        && !maps.objects().of(keyspace).removesItsExpired()
                        && shard.admit(mapOf(keyspace), partition, 0) == Outcome.APPLIED;
            }

            @Override
            public void reap(Keyspace keyspace, EntryRecord entry) {
                GridMap map = mapOf(keyspace);
                if (!shard.isLocked(map, entry)) {
                    shard.remove(map, entry, Effect.Kind.EXPIRED);
                }
            }

            @Override
            public boolean needsEntries(Keyspace keyspace, int partition) {
                return shard.needsEntryToRemove(mapOf(keyspace), partition);
            }

            @Override
            public void reapUnread(Keyspace keyspace, int partition, long place, long address) {
                GridMap map = mapOf(keyspace);
                map.counters(shard.shard().number()).expirations +=
                        shard.discard(map, partition, place, address) ? 1 : 0;
            }
        });
    }

    /** Only maps leave their expired entries to the sweep. */
    private GridMap mapOf(Keyspace keyspace) {
        return (GridMap) maps.objects().of(keyspace);
    }
}
