package io.filbert.map;

import io.filbert.map.index.IndexSpec;
import io.filbert.map.lock.KeyLock;
import io.filbert.map.lock.LockState;
import io.filbert.map.lock.LockTable;
import io.filbert.map.lock.Lockable;
import io.filbert.map.lock.RecentUnlocks;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.Outcome;

/**
 * Replicates what a map has beside its entries: its locks, the latest unlocks and its added indexes. Callers hold the
 * shard's lock. The state of these effects is a {@link LockState}, an {@link RecentUnlocks.Release} and an {@link IndexSpec}.
 */
public final class MapReplica {
    public static final int LOCK = EffectFormat.FIRST_STATE_KIND;
    static final int RELEASE = LOCK + 1;
    public static final int INDEX = LOCK + 2;
    static final int NO_LOCKS = LOCK + 3;

    private static final byte[] NO_KEY = {};

    private MapReplica() {}

    static void copy(Maps maps, GridMap map, int partition, EffectWriter out) {
        map.addedIndexes.forEach(index -> out.addState(map, INDEX, NO_KEY, index.toBytes()));
        copyLocks(maps, map, partition, out);
    }

    public static void copyLocks(Maps maps, Lockable map, int partition, EffectWriter out) {
        if (map.usesLocks()) {
            LockTable table = maps.shardOf(partition).locks().table;
            table.releases
                    .of(partition, map.nameKey().hashCode())
                    .forEach(release -> out.addState(map, RELEASE, NO_KEY, release.toBytes()));
            for (KeyLock lock : table.all(map, partition)) {
                if (lock.state != null) {
                    out.addState(map, LOCK, lock.key, lock.state.toBytes(maps.nowMillis()));
                }
            }
        }
    }

    public static void undo(Lockable map, int partition, EffectWriter out) {
        if (map.locksIn(partition) != null) {
            out.addState(map, NO_LOCKS, NO_KEY, new byte[0]);
        }
    }

    static boolean apply(Maps maps, GridMap map, int partition, EffectReader effect) {
        if (effect.kind() == INDEX) {
            // A backup's steps do not end where its owner's do, so it takes longer ones to keep up.
            return maps.shardOf(partition).indexes().defineAndBuild(map, partition, IndexSpec.read(effect.state()), 2);
        }
        applyToLocks(maps, map, partition, effect);
        return true;
    }

    public static void applyToLocks(Maps maps, Lockable map, int partition, EffectReader effect) {
        LockTable table = maps.shardOf(partition).locks().table;
        switch (effect.kind()) {
            case LOCK -> table.apply(map, effect.key(), LockState.read(effect.state(), effect.madeAtMillis()));
            case RELEASE -> {
                map.beginUsingLocks();
                table.releases.add(partition, RecentUnlocks.Release.read(effect.state()));
            }
            case NO_LOCKS -> table.drop(map, partition);
            default -> throw new IllegalArgumentException("Unknown effect " + effect.kind());
        }
    }

    /** The losing side's indexes are kept, and its locks are lost. */
    static Outcome merge(Maps maps, GridMap map, EffectReader effect) {
        if (effect.kind() == INDEX) {
            if (!map.isOpen()) {
                return Outcome.NOT_READY;
            }
            maps.addIndex(map, IndexSpec.read(effect.state()));
        }
        return Outcome.APPLIED;
    }
}
