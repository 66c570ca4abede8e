package io.filbert.server.structure.queue;

import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.NumberedObject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One queue on this member. */
final class StoredQueue extends NumberedObject {
    volatile int capacity;

    /** Negative if it stays however long it is empty. */
    volatile long emptyTtlMillis;

    /** Whether it has changed since {@link #hasRested} was last asked. Guarded by the partition's lock. */
    private boolean used;

    private final StoredQueues queues;

    private final Map<Integer, Waiters> waiters = new ConcurrentHashMap<>(2);

    StoredQueue(StoredQueues queues, Identity identity, BlockSettings settings) {
        super(identity, settings, queues.keys);
        this.queues = queues;
        follow(settings);
    }

    void follow(BlockSettings settings) {
        capacity = CollectionBlock.capacityOf(settings);
        emptyTtlMillis = TimeUnit.SECONDS.toMillis(settings.block().get(QueueStructure.EMPTY_TTL));
    }

    private long room(int partition) {
        return Math.max(0, capacity - size(partition));
    }

    /** Whether it has been empty since this was last asked, and nobody waits for it. */
    boolean hasRested(int partition) {
        boolean rested = !used && size(partition) == 0 && waiters.isEmpty();
        used = false;
        return rested;
    }

    Waiters waiters(int partition) {
        return waiters.computeIfAbsent(
                partition,
                unused -> new Waiters(
                        queues.objects().shardOf(partition).waitQueues(), partition, () -> callWaiters(partition)));
    }

    /** Takes the place of a call that has been served, and tells those that now can be. */
    void served(Request request) {
        used = true;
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
