package io.filbert.server.structure.queue;

import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.ObjectCalls;
import io.filbert.server.engine.event.Subjects;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Destroys the queues that have been empty and unused for their {@code empty-queue-ttl}. The owner of a queue's partition
 * watches it, and a new owner begins to count anew. Confined to one worker.
 */
final class EmptyQueues {
    static final long ROUND_MILLIS = 250;

    /** Each asks all partitions. */
    private static final int MAX_AT_ONCE = 16;

    private final Engine engine;
    private final StoredQueues queues;
    private final Set<StoredQueue> ending = new HashSet<>();
    private Map<StoredQueue, Long> emptySinceMillis = new HashMap<>();

    EmptyQueues(Engine engine, StoredQueues queues) {
        this.engine = engine;
        this.queues = queues;
    }

    boolean round(Worker worker) {
        Map<StoredQueue, Long> before = emptySinceMillis;
        emptySinceMillis = new HashMap<>();
        long nowMillis = engine.objects().nowMillis();
        for (StoredQueue queue : queues.all()) {
            long ttlMillis = queue.emptyTtlMillis;
            if (ttlMillis < 0 || engine.catalog().find(queue.objectName()) == null || !isIdle(worker, queue)) {
                continue;
            }
            Long since = before.get(queue);
            if (since == null || nowMillis - since < ttlMillis || ending.size() == MAX_AT_ONCE) {
                emptySinceMillis.put(queue, since == null ? nowMillis : since);
            } else if (ending.add(queue)) {
                new ObjectCalls(engine)
                        .destroyIfEmpty(worker, queue.objectName(), MessageType.QUEUE_SIZE, () -> ending.remove(queue));
            }
        }
        return false;
    }

    private boolean isIdle(Worker worker, StoredQueue queue) {
        // Clients place a queue by what follows the first @ in its name, if there is one.
        String name = queue.name();
        int partition = Subjects.partitionOf(
                QueueStructure.TYPE.named(name.substring(name.indexOf('@') + 1)),
                engine.store().partitionCount());
        return worker.shards.enter(
                engine.store().shardOf(partition), () -> worker.shards.serves(partition) && queue.hasRested(partition));
    }
}
