package io.filbert.store.tier;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The background work between tiers, for some of a store's shards. Confined to one thread, which holds no lock. */
public final class Mover implements AutoCloseable {
    /** What moving entries to the disk has to know of maps. Each method is called under the partition's lock. */
    public interface DropPolicy {

        /** Whether a partition's entries may be evicted now. */
        default boolean mayDrop(Keyspace keyspace, int partition) {
            return false;
        }

        /** Evicts an entry that was not admitted to the disk, unless it has to stay. */
        default boolean drop(Keyspace keyspace, int partition, EntryRecord entry) {
            return false;
        }

        /** Says that a partition's bytes have changed although its entries have not. */
        default void recount(Keyspace keyspace, int partition) {}
    }

    /** A shard with little to do is entered in one round of so many, since entering it can delay a request. */
    private static final int ROUNDS_PER_VISIT = 16;

    private final List<Shard> shards;
    private final @Nullable DiskWriter diskWriter;
    private int round;

    public Mover(Store store, List<Shard> shards, DropPolicy policy) {
        this.shards = shards;
        diskWriter = store.disk == null ? null : new DiskWriter(store, store.disk, shards, policy);
    }

    /** Does one bounded step in each shard, and one on the disk. Returns true if there is more to do at once. */
    public boolean step() {
        boolean busy = false;
        round++;
        for (Shard shard : shards) {
            if (requireNonNull(shard.tiering).isPressed() || (round + shard.number()) % ROUNDS_PER_VISIT == 0) {
                synchronized (shard) {
                    busy |= shard.moveBetweenTiers();
                }
            }
        }
        return (diskWriter != null && diskWriter.step()) || busy;
    }

    @Override
    public void close() {
        if (diskWriter != null) {
            diskWriter.close();
        }
    }
}
