package io.filbert.server.structure.queue;

import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.server.engine.Engine;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.store.Shard;
import java.util.function.Function;

/** The queues on this member. */
final class StoredQueues extends StoredObjects<BlockSettings, StoredQueue> {
    private static final int TYPE_CODE = 2;

    final Function<Shard, ItemKey> keys;

    StoredQueues(Engine engine) {
        super(
                engine.objects(),
                QueueStructure.TYPE,
                TYPE_CODE,
                engine.directory(QueueStructure.TYPE, BlockSettings::decode));
        keys = ItemKey.byShard(engine.store());
    }

    @Override
    protected StoredQueue create(StoredObject.Identity identity, BlockSettings settings) {
        return new StoredQueue(this, identity, settings);
    }

    @Override
    protected boolean reconfigure(StoredQueue queue, BlockSettings settings) {
        queue.follow(settings);
        return false;
    }
}
