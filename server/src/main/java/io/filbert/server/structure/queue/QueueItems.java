package io.filbert.server.structure.queue;

import io.filbert.object.Outcome;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.ValueItems;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.ItemNumbers;
import io.filbert.store.record.Key;
import org.jspecify.annotations.Nullable;

/** A queue's items, from the head. */
final class QueueItems extends ValueItems {
    /** A walk ends with the item that was the last when it began. */
    private record Position(long number, long last) {}

    final StoredQueue queue;
    private final ItemKey keys;
    private long number = ItemNumbers.NONE;
    private long last = Long.MAX_VALUE;

    QueueItems(Engine engine, Request request) {
        super(engine, request);
        queue = (StoredQueue) object;
        keys = queue.keysOf(shard.shard());
    }

    @Override
    public int capacity() {
        return queue.capacity;
    }

    @Override
    public Outcome add() {
        number = queue.numbers(partition).next(objects.nowMillis(), engine.memberCount());
        return put(key(), given(), null);
    }

    @Override
    public void begin(@Nullable Object position) {
        if (size() == 0) {
            return;
        }
        ItemNumbers numbers = queue.numbers(partition);
        Position from = position instanceof Position known ? known : new Position(ItemNumbers.NONE, numbers.last());
        number = from.number;
        last = from.last;
        long[] ahead = {number};
        fetch(() -> (ahead[0] = numbers.after(ahead[0])) == ItemNumbers.NONE
                ? -1
                : scanner().want(queue.keyspace(), keys.of(partition, ahead[0])));
    }

    @Override
    public Object position() {
        return new Position(number, last);
    }

    @Override
    protected boolean advance() {
        while (size() > 0 && (number = queue.numbers(partition).after(number)) != ItemNumbers.NONE && number <= last) {
            if (load()) {
                return true;
            }
            queue.numbers(partition).remove(number);
        }
        return false;
    }

    @Override
    protected Key key() {
        return keys.of(partition, number);
    }

    @Override
    protected void changed() {
        queue.served(request);
    }
}
