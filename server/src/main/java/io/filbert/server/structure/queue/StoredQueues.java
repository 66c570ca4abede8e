package io.filbert.server.structure.queue;

import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.store.Shard;
import java.util.function.Function;

/** The queues on this member. */
final class StoredQueues extends StoredObjects<BlockSettings, StoredQueue> {
    private static final int TYPE_CODE = 2;

    final Function<Shard, ItemKey> keys;

    /** An {@link Operation.InPartition} on the queue that its request names. */
    interface Handler {
        Outcome run(Items items, Request request, Outbox out);
    }

    StoredQueues(Engine engine) {
        super(
                engine.objects(),
                QueueStructure.TYPE,
                TYPE_CODE,
                engine.directory(QueueStructure.TYPE, BlockSettings::decode));
        keys = ItemKey.byShard(engine.store());
    }

    Operation call(MessageType type, Operation.Access access, Action action, Handler handler) {
        return Operation.inPartition(
                        type,
                        access,
                        Need.on(type(), action),
                        (request, out) -> handler.run(new Items(this, request), request, out))
                .on(this);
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
