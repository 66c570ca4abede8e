package io.filbert.server.structure.map.store;

import static java.util.Objects.requireNonNull;

import io.filbert.map.GridMap;
import io.filbert.object.Effect;
import io.filbert.object.ObjectShard;
import io.filbert.server.engine.Entries;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.store.Shard;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the owner of a partition knows of one map's queue there, from when it gains the partition until it loses it. Guarded by
 * the partition's lock.
 *
 * <p>The queue has no order of its own. A <em>round</em> walks it once, and takes the keys that are due. So that no walk is
 * needed to know when that is, each waiting key is covered by one of three times: {@link #waitingSince}, that of the round
 * under way, or that of the batch which has it.
 */
final class Tenure {

    static final long NOTHING = Long.MAX_VALUE;

    /** Keys that fail beyond these are tried again with every round. */
    private static final int MAX_TROUBLED = 64;

    private static final long LONG_AGO = Long.MIN_VALUE / 2;
    private static final int MAX_VISITS_PER_STEP = 2048;
    private static final int MAX_WRITES_PER_KEY = 256;
    private static final long MIN_GAP_MILLIS = 200;

    private static final int MAX_GROUP_BYTES = 32 << 10;

    /** About what a removal's effect has beside its key and its object's name. */
    private static final int EFFECT_BYTES = 20;

    // A round also reads the writes that are not due. So rounds are this far apart, which makes a write late by as
    // much.
    private static final int ROUNDS_PER_DELAY = 8;
    private static final long USUAL_GAP_MILLIS = 1000;

    final int partition;

    /** All that came up to then is due at once. */
    long flushUpToMillis = Long.MIN_VALUE;

    /**
     * Whether the queue may have writes that did not come through this tenure. Their times are another clock's, and the map
     * may lack the last of them.
     */
    boolean inherited;

    private final Backing backing;
    private final List<Batch.Part> parts = new ArrayList<>(1);

    /** The keys that earlier rounds have in batches. A round meets no key twice, so its own need not be here. */
    private final Set<ByteBuffer> inBatches = new HashSet<>();

    private final Map<ByteBuffer, Trouble> troubles = new HashMap<>();
    private long waitingSince = NOTHING;
    private long roundSince = NOTHING;
    private long cursor = Shard.END;
    private long roundMillis = LONG_AGO;
    private boolean roundFoundAny;

    /** Whether the last round has left nothing behind that was due, so far. */
    private boolean roundIsClean;

    /** A key whose write has failed by itself. */
    private record Trouble(long pauseMillis, long retryMillis) {}

    Tenure(Backing backing, int partition) {
        this.backing = backing;
        this.partition = partition;
    }

    void noteWaiting(long sinceMillis) {
        if (sinceMillis < waitingSince) {
            waitingSince = sinceMillis;
        }
    }

    /** No write that waits has come before then. */
    long oldestMillis() {
        long oldest = Math.min(waitingSince, roundSince);
        for (Batch.Part part : parts) {
            oldest = Math.min(oldest, part.sinceMillis);
        }
        return oldest;
    }

    /** Looks at every write again, and at its entry. */
    void inherit(long nowMillis) {
        inherited = true;
        roundIsClean = false;
        noteWaiting(nowMillis);
    }

    boolean isInRound() {
        return cursor != Shard.END;
    }

    /** Whether a round is under way or due. */
    boolean hasWork(WriteQueue queue, long nowMillis, boolean hurries) {
        if (queue.keyspace().size(partition) == 0) {
            waitingSince = NOTHING;
            endRound();
            inherited = false;
            troubles.clear();
            return false;
        }
        if (oldestMillis() == NOTHING) {
            // A merge has brought it, or it is left over.
            inherit(nowMillis);
        }
        long gapMillis = hurries || waitingSince <= flushUpToMillis
                ? (troubles.isEmpty() ? 1 : MIN_GAP_MILLIS)
                : roundIsClean && !inherited
                        ? Math.max(USUAL_GAP_MILLIS, backing.drain.delayMillis() / ROUNDS_PER_DELAY)
                        : MIN_GAP_MILLIS;
        return cursor != Shard.END
                || (waitingSince != NOTHING
                        && waitingSince <= dueUpTo(nowMillis, hurries)
                        && nowMillis - roundMillis >= gapMillis);
    }

    /** Takes one step of a round, and adds what is due to the batch. May throw {@link OnDisk}, with nothing taken. */
    void take(WriteQueue queue, Batch batch, long nowMillis, boolean hurries) {
        if (cursor == Shard.END) {
            cursor = Shard.START;
            roundSince = waitingSince;
            waitingSince = NOTHING;
            roundMillis = nowMillis;
            roundFoundAny = false;
            roundIsClean = true;
            for (Batch.Part earlier : parts) {
                earlier.keys.listIterator(earlier.settled).forEachRemaining(taken -> inBatches.add(taken.id()));
            }
        }
        Shard shard = backing.engine.store().shardOf(partition);
        QueuedWrite write = backing.stores.queues.scratchOf(shard).old;
        long dueUpTo = dueUpTo(nowMillis, hurries);
        Batch.Part part = new Batch.Part(this, nowMillis);
        int[] visits = {0};
        Predicate<EntryRecord> visitor = entry -> {
            if (write.read(entry).isLatest()) {
                roundFoundAny = true;
                offer(entry, write, part, dueUpTo);
            }
            return ++visits[0] < MAX_VISITS_PER_STEP && batch.hasRoomBeside(part);
        };
        long next = shard.scanner().scan(queue.keyspace(), partition, cursor, visitor, unreadable -> {});
        addEarlier(queue, batch, part);
        batch.visits += visits[0] + 1;
        cursor = next;
        if (!part.keys.isEmpty()) {
            parts.add(part);
            batch.add(part);
        }
        if (next == Shard.END) {
            endRound();
            if (!roundFoundAny && oldestMillis() == NOTHING && backing.stores.shards.serves(partition)) {
                backing.engine.objects().shardOf(partition).clear(queue, partition, Effect.Kind.CLEARED, null);
            }
            endInheritance();
        }
    }

    /** Takes what the database has out of the queue. It has to be repeated if it returns false or throws. */
    boolean settle(WriteQueue queue, Batch.Part part, long nowMillis, BooleanSupplier admits) {
        while (part.settled < part.keys.size()) {
            if (inherited || !removeStored(queue, part, nowMillis, admits)) {
                Batch.Taken taken = part.keys.get(part.settled);
                if (!settle(queue, taken, part.takenMillis, admits)) {
                    return false;
                }
                noteSettled(taken, nowMillis);
            }
        }
        parts.remove(part);
        endInheritance();
        return true;
    }

    /**
     * The usual case: removes the next keys whose only write the database has, with one record for the backups. Returns
     * whether there were any.
     */
    private boolean removeStored(WriteQueue queue, Batch.Part part, long nowMillis, BooleanSupplier admits) {
        ObjectShard shard = backing.engine.objects().shardOf(partition);
        int bytes = 0;
        boolean groups = queue.gainsByGroups(partition);
        if (groups) {
            shard.beginGroup();
        }
        try {
            while (part.settled < part.keys.size() && bytes < MAX_GROUP_BYTES) {
                Batch.Taken taken = part.keys.get(part.settled);
                if (!taken.isWhole() || taken.done > 1 || !admits.getAsBoolean()) {
                    break;
                }
                Key key = backing.writes.keyOf(taken.key);
                EntryRecord entry = shard.shard().find(queue.keyspace(), key);
                if (entry == null || entry.version() != taken.version) {
                    break;
                }
                shard.remove(queue, Effect.Kind.REMOVED, key, entry, null);
                noteSettled(taken, nowMillis);
                bytes += EFFECT_BYTES + queue.nameBytes.length + taken.key.length;
            }
            return bytes > 0;
        } finally {
            if (groups) {
                shard.endGroup();
            }
        }
    }

    private boolean settle(WriteQueue queue, Batch.Taken taken, long takenMillis, BooleanSupplier admits) {
        if (!admits.getAsBoolean()) {
            return false;
        }
        boolean whole = taken.isWhole();
        roundIsClean &= whole;
        if (!taken.hasLatest && taken.done == taken.changes.size()) {
            // The key has more, which need not wait for the gap between rounds.
            roundMillis = LONG_AGO;
        }
        Key key = backing.writes.keyOf(taken.key);
        Shard shard = backing.engine.store().shardOf(partition);
        EntryRecord entry = taken.done == 0 ? null : shard.find(queue.keyspace(), key);
        if (entry == null) {
            noteWaiting(taken.sinceMillis);
            return true;
        }
        boolean ends = whole && entry.version() == taken.version;

        int latest = requireNonNull(queue.read(key)).number();
        int first = taken.first + Math.min(taken.done, latest - taken.first);
        for (int number = taken.first; number != first; number++) {
            queue.remove(queue.earlierKey(taken.key, number));
            if (!admits.getAsBoolean()) {
                return false;
            }
        }
        if (ends) {
            if (inherited) {
                evictIfOutdated(key, requireNonNull(queue.read(key)).value());
            }
            queue.remove(key);
            return true;
        }
        long sinceMillis = whole ? takenMillis : taken.sinceMillis;
        boolean rewritten = queue.put(key, requireNonNull(queue.read(key)).setStart(sinceMillis, first));
        noteWaiting(rewritten ? sinceMillis : taken.sinceMillis);
        return true;
    }

    /** A merge may have brought the write, or the former owner may have died between the queue's effect and the map's. */
    private void evictIfOutdated(Key key, byte @Nullable [] stored) {
        GridMap map = backing.map;
        EntryRecord entry = map.maps().shardOf(partition).peek(map, key);
        if (entry != null && map.backed != null && (stored == null || !entry.hasValue(Writes.valueOf(stored)))) {
            backing.writes.evict(Entries.of(key));
        }
    }

    private void noteSettled(Batch.Taken taken, long nowMillis) {
        Trouble before = troubles.isEmpty() || (taken.done == 0 && !taken.failed) ? null : troubles.remove(taken.id());
        if (taken.failed && troubles.size() < MAX_TROUBLED) {
            long pauseMillis = Drain.backOff(before == null ? 0 : before.pauseMillis);
            troubles.put(taken.id(), new Trouble(pauseMillis, nowMillis + pauseMillis));
        }
        if (!inBatches.isEmpty()) {
            inBatches.remove(taken.id());
        }
        taken.part.settled++;
    }

    private void offer(EntryRecord entry, QueuedWrite write, Batch.Part part, long dueUpTo) {
        long sinceMillis = Math.min(write.sinceMillis(), part.takenMillis);
        if (sinceMillis > dueUpTo) {
            noteWaiting(sinceMillis);
            return;
        }
        byte[] key = Entries.keyOf(entry);
        Trouble trouble = troubles.isEmpty() ? null : troubles.get(Slot.idOf(key));
        if (trouble != null && trouble.retryMillis > part.takenMillis) {
            roundIsClean = false;
            noteWaiting(sinceMillis);
        } else if (inBatches.isEmpty() || !inBatches.contains(Slot.idOf(key))) {
            Batch.Taken taken = new Batch.Taken(part, key, entry.version(), write, sinceMillis, trouble != null);
            part.add(taken, new Change(key, write.value(), write.expiresMillis()));
        }
    }

    /** Puts a key's earlier writes before its latest, or in its place if they are too many. */
    private void addEarlier(WriteQueue queue, Batch batch, Batch.Part part) {
        Scanner scanner = backing.engine.store().shardOf(partition).scanner();
        for (Batch.Taken taken : backing.engine.store().disk() == null ? List.<Batch.Taken>of() : part.keys) {
            for (int i = 0; i < Math.min(taken.earlier, MAX_WRITES_PER_KEY); i++) {
                scanner.want(queue.keyspace(), queue.earlierKey(taken.key, taken.first + i));
            }
        }
        scanner.requireWanted();
        for (Batch.Taken taken : part.keys) {
            if (taken.earlier == 0) {
                continue;
            }
            Change latest = taken.changes.remove(0);
            int count = 0;
            do {
                part.addChange(taken, earlier(queue, taken, count++));
            } while (count < Math.min(taken.earlier, MAX_WRITES_PER_KEY) && batch.hasBytesBeside(part));
            taken.hasLatest = count == taken.earlier;
            if (taken.hasLatest) {
                taken.changes.add(latest);
            }
        }
    }

    /** One that is gone counts as done. */
    private static Change earlier(WriteQueue queue, Batch.Taken taken, int index) {
        QueuedWrite write;
        try {
            write = queue.read(queue.earlierKey(taken.key, taken.first + index));
        } catch (DiskFault fault) {
            if (fault.overloaded) {
                throw fault;
            }
            write = null;
        }
        Change change =
                new Change(taken.key, write == null ? null : write.value(), write == null ? 0 : write.expiresMillis());
        change.done = write == null;
        return change;
    }

    private long dueUpTo(long nowMillis, boolean hurries) {
        return hurries || inherited ? nowMillis : Math.max(nowMillis - backing.drain.delayMillis(), flushUpToMillis);
    }

    private void endRound() {
        cursor = Shard.END;
        roundSince = NOTHING;
    }

    private void endInheritance() {
        inherited &= !(roundIsClean && cursor == Shard.END && parts.isEmpty());
    }
}
