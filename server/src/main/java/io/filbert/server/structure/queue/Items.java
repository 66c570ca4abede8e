package io.filbert.server.structure.queue;

import io.filbert.object.Effect;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.ItemNumbers;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import org.jspecify.annotations.Nullable;

/** One call's cursor over a queue's items, from the head. It lasts for one hold of the partition's lock. */
final class Items {
    /** The most items that one call looks at or takes, which bounds its time under the lock. */
    static final int MAX_PER_CALL = 32_768;

    final StoredQueue queue;

    private final Request request;
    private final int partition;
    private final ObjectStore objects;
    private final ObjectShard shard;
    private final ItemKey keys;
    private long number = ItemNumbers.NONE;

    Items(StoredQueues queues, Request request) {
        this.request = request;
        queue = request.object(StoredQueue.class);
        partition = request.partition;
        objects = queues.objects();
        shard = objects.shardOf(partition);
        keys = queue.keysOf(shard.shard());
    }

    long size() {
        return queue.size(partition);
    }

    long room() {
        return queue.room(partition);
    }

    /** Has to precede changes; see {@link ObjectShard#admit}. */
    Outcome admit(int bytes) {
        return shard.admit(queue, partition, bytes);
    }

    /** Adds the request's value at the tail. Returns false if there is no memory for it. */
    boolean append(int members) {
        Key key = keys.of(partition, queue.numbers(partition).next(objects.nowMillis(), members));
        return shard.put(queue, Effect.Kind.ADDED, key, request.value, EntryMeta.NONE, null, request.client);
    }

    /**
     * Moves to the next item, or returns null at the end. An item that the disk has lost {@linkplain EntryRecord#isUnknown
     * is unknown}. May throw {@code OnDisk}.
     */
    @Nullable
    EntryRecord next() {
        while (size() > 0 && (number = queue.numbers(partition).after(number)) != ItemNumbers.NONE) {
            EntryRecord item = moveTo(number);
            if (item != null) {
                return item;
            }
            queue.numbers(partition).remove(number);
        }
        return null;
    }

    long number() {
        return number;
    }

    @Nullable
    EntryRecord moveTo(long itemNumber) {
        number = itemNumber;
        return shard.shard().find(queue.keyspace(), keys.of(partition, number));
    }

    /** Removes the item that the cursor is at. */
    void remove(EntryRecord item) {
        shard.remove(queue, Effect.Kind.REMOVED, keys.of(partition, number), item, request.client);
    }

    /** Removes all that are left at once, without events. */
    Outcome clear() {
        return shard.clear(queue, partition, Effect.Kind.CLEARED, request.client);
    }

    /**
     * Has those of the first items that are on disk read together, by throwing {@code OnDisk}. Returns how many of them can
     * be looked at now, which is fewer than {@code count} if those on disk reach {@code maxBytes}.
     */
    int fetch(int count, long maxBytes) {
        if (objects.store().disk() == null || size() == 0) {
            return count;
        }
        Scanner scanner = shard.shard().scanner();
        ItemNumbers numbers = queue.numbers(partition);
        int fetched = 0;
        long bytes = 0;
        long each = numbers.after(ItemNumbers.NONE);
        for (; each != ItemNumbers.NONE && fetched < count && bytes < maxBytes; each = numbers.after(each), fetched++) {
            bytes += scanner.want(queue.keyspace(), keys.of(partition, each));
        }
        scanner.requireWanted();
        return each == ItemNumbers.NONE ? count : fetched;
    }

    /** Ends a call that has changed the queue. */
    Outcome served() {
        queue.served(request);
        return Outcome.APPLIED;
    }

    RequestException lost(String consequence) {
        return new RequestException(
                ErrorCode.GENERAL,
                "An item of the " + queue.objectName() + " cannot be read from the disk tier, and no backup has it. "
                        + consequence);
    }

    RequestException unreadable() {
        return lost("The poll that comes to it will remove it");
    }
}
