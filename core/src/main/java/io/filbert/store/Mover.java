package io.filbert.store;

import java.util.List;

/** The background work between tiers, for some of a store's shards. Confined to one thread, which holds no lock. */
public final class Mover {
    private final List<Shard> shards;

    public Mover(Store store, List<Shard> shards) {
        this.shards = shards;
    }

    /** Does one bounded step in each shard, and returns true if there is more to do at once. */
    public boolean step() {
        boolean busy = false;
        for (Shard shard : shards) {
            synchronized (shard) {
                busy |= shard.moveBetweenTiers();
            }
        }
        return busy;
    }
}
