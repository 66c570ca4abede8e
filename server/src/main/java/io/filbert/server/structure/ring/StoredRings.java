package io.filbert.server.structure.ring;

import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.server.engine.Engine;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.store.Shard;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** The ringbuffers on this member. */
final class StoredRings extends StoredObjects<BlockSettings, StoredRing> {
    private static final int TYPE_CODE = 7;
    private static final int MAX_REMOVED_PER_STEP = 256;

    private final Function<Shard, ItemKey> keys;

    StoredRings(Engine engine) {
        super(
                engine.objects(),
                RingStructure.TYPE,
                TYPE_CODE,
                engine.directory(RingStructure.TYPE, BlockSettings::decode));
        keys = ItemKey.byShard(engine.store());
    }

    /** An {@link Upkeep.ShardStep} that frees expired items, and those that a lower capacity or a merge has left over. */
    boolean trim(Shard shard, IntPredicate serves) {
        int left = MAX_REMOVED_PER_STEP;
        for (StoredRing ring : all()) {
            for (int partition : ring.partitions()) {
                if (left > 0 && objects().store().shardOf(partition) == shard && serves.test(partition)) {
                    left -= new Ring(objects(), ring, partition).trim(left);
                }
            }
        }
        return left == 0;
    }

    @Override
    protected StoredRing create(StoredObject.Identity identity, BlockSettings settings) {
        return new StoredRing(objects(), keys, identity, settings);
    }

    @Override
    protected boolean reconfigure(StoredRing ring, BlockSettings settings) {
        ring.follow(settings);
        return false;
    }
}
