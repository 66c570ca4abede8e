package io.filbert.server.structure.queue;

import io.filbert.object.StoredObject;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One queue on this member. Clients choose its partition, so what it keeps beside its entries goes by partition, under that
 * partition's lock, although only one is ever in use.
 */
final class StoredQueue extends StoredObject {
    private volatile int capacity;

    private final StoredQueues queues;
    private final Map<Integer, ItemNumbers> numbers = new ConcurrentHashMap<>(2);
    private final Map<Integer, Waiters> waiters = new ConcurrentHashMap<>(2);

    StoredQueue(StoredQueues queues, Identity identity, BlockSettings settings) {
        super(identity, settings);
        this.queues = queues;
        follow(settings);
    }

    void follow(BlockSettings settings) {
        int maxSize = settings.block().get(QueueStructure.MAX_SIZE);
        capacity = maxSize == 0 ? Integer.MAX_VALUE : maxSize;
    }

    long size(int partition) {
        return keyspace().size(partition);
    }

    /** A merge or a lower bound can leave it overfull. */
    long room(int partition) {
        return Math.max(0, capacity - size(partition));
    }

    /** They can include some whose entry a repair has discarded. */
    ItemNumbers numbers(int partition) {
        return numbers.computeIfAbsent(partition, unused -> new ItemNumbers());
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

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        long number = queues.keysOf(shard).numberOf(key);
        long stored = super.store(shard, key, value, version, meta);
        if (stored >= 0) {
            numbers(key.partition()).add(number);
        }
        return stored;
    }

    @Override
    protected void erase(Shard shard, Key key) {
        long number = queues.keysOf(shard).numberOf(key);
        super.erase(shard, key);
        if (size(key.partition()) == 0) {
            numbers.remove(key.partition());
        } else {
            numbers(key.partition()).remove(number);
        }
    }

    @Override
    protected long clear(Shard shard, int partition) {
        numbers.remove(partition);
        return super.clear(shard, partition);
    }

    @Override
    protected void saveDerived(ImageOutput out) throws IOException {
        out.writeInt(numbers.size());
        for (var ofPartition : numbers.entrySet()) {
            out.writeInt(ofPartition.getKey());
            ofPartition.getValue().save(out);
        }
    }

    @Override
    protected void loadDerived(ImageInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            numbers(in.readInt()).load(in);
        }
    }

    /** Takers of a queue that nobody has written to yet must be found by the first offer. */
    @Override
    protected boolean hasSharedState() {
        return !waiters.isEmpty();
    }
}
