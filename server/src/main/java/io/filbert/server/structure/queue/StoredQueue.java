package io.filbert.server.structure.queue;

import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.NumberedObject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One queue on this member. */
final class StoredQueue extends NumberedObject {
    private volatile int capacity;

    private final StoredQueues queues;

    private final Map<Integer, Waiters> waiters = new ConcurrentHashMap<>(2);

    StoredQueue(StoredQueues queues, Identity identity, BlockSettings settings) {
        super(identity, settings, queues.keys);
        this.queues = queues;
        follow(settings);
    }

    void follow(BlockSettings settings) {
        int maxSize = settings.block().get(QueueStructure.MAX_SIZE);
        capacity = maxSize == 0 ? Integer.MAX_VALUE : maxSize;
    }

    /** A merge or a lower bound can leave it overfull. */
    long room(int partition) {
        return Math.max(0, capacity - size(partition));
    }

    Waiters waiters(int partition) {
        return waiters.computeIfAbsent(
                partition,
                unused -> new Waiters(
                        queues.objects().shardOf(partition).waitQueues(), partition, () -> callWaiters(partition)));
    }

    /** Takes the place of a call that has been served, and tells those that now can be. */
    void served(Request request) {
        Waiters present = waiters.get(request.partition);
        if (present != null) {
            present.leave(request);
            callWaiters(request.partition);
        }
    }

    void callWaiters(int partition) {
        Waiters present = waiters.get(partition);
        if (present != null && !present.call(size(partition), room(partition))) {
            waiters.remove(partition);
        }
    }

    /** Takers of a queue that nobody has written to yet must be found by the first offer. */
    @Override
    protected boolean hasSharedState() {
        return !waiters.isEmpty();
    }
}
