package io.filbert.server.structure.queue;

import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.object.Outcome;
import io.filbert.object.ReplicaSettings;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.store.Shard;
import java.util.List;

/** The queues on this member. */
final class StoredQueues extends StoredObjects<StoredQueues.Settings, StoredQueue> {
    private static final int TYPE_CODE = 2;

    private final List<ItemKey> keys;

    /** {@code capacity} is {@link Integer#MAX_VALUE} for a queue without a bound. */
    record Settings(int syncBackups, int asyncBackups, int minMembersToRead, int minMembersToWrite, int capacity)
            implements ReplicaSettings {}

    /** An {@link Operation.InPartition} on the queue that its request names. */
    interface Handler {
        Outcome run(Items items, Request request, Outbox out);
    }

    StoredQueues(Engine engine) {
        super(
                engine.objects(),
                QueueStructure.TYPE,
                TYPE_CODE,
                engine.directory(QueueStructure.TYPE, StoredQueues::decode));
        keys = engine.store().shards().stream()
                .map(shard -> new ItemKey(engine.store()))
                .toList();
    }

    Operation call(MessageType type, Operation.Access access, Action action, Handler handler) {
        return Operation.inPartition(
                        type,
                        access,
                        Need.on(type(), action),
                        (request, out) -> handler.run(new Items(this, request), request, out))
                .on(this);
    }

    ItemKey keysOf(Shard shard) {
        return keys.get(shard.number());
    }

    @Override
    protected StoredQueue create(StoredObject.Identity identity, Settings settings) {
        return new StoredQueue(this, identity, settings);
    }

    @Override
    protected boolean reconfigure(StoredQueue queue, Settings settings) {
        queue.capacity = settings.capacity();
        return false;
    }

    private static Settings decode(ObjectSettings settings) {
        int maxSize = BlockCodec.decodePlain(settings).get(QueueStructure.MAX_SIZE);
        Protection rule = settings.protection();
        return new Settings(
                settings.syncBackups(),
                settings.asyncBackups(),
                rule == null ? 0 : rule.minMembersToRead(),
                rule == null ? 0 : rule.minMembersToWrite(),
                maxSize == 0 ? Integer.MAX_VALUE : maxSize);
    }
}
