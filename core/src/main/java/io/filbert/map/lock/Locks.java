package io.filbert.map.lock;

import static java.util.Objects.requireNonNull;

import io.filbert.failure.Fatal;
import io.filbert.map.GridMap;
import io.filbert.map.MapReplica;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.CopyBuffer;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.WaitQueue;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The key locks of one shard. Callers hold the shard's lock and, unless a method takes a {@code serves}, own the
 * partition.
 *
 * <p>Only the owner ends a lock, even when its lease is over, and always with an effect. So all replicas agree, at each
 * point of the stream, on which keys are locked, and a clear spares the same entries on each.
 *
 * <p>A client's reference ids rise, and one thread's calls for a key keep their order. So a call whose id is not above
 * the last one served for that thread and key is a repeat, and changes nothing.
 */
public final class Locks {
    private static final int MAX_RELEASES_PER_STEP = 1024;

    public final LockTable table;

    private final Maps maps;
    private final MapShard shard;
    private final ObjectShard entries;
    private final CopyBuffer scratch = new CopyBuffer();

    public Locks(Maps maps, MapShard shard) {
        this.maps = maps;
        this.shard = shard;
        entries = shard.entries();
        table = new LockTable(maps, entries.waitQueues());
    }

    /**
     * Takes a lock, or takes it once more. Either way its lease starts anew.
     *
     * @param leaseMillis negative for none
     * @param queues whether the caller is prepared to wait, and so lets those go first who are waiting already
     * @return {@link Outcome#BLOCKED} if it is not to be had now
     * @throws RequestException if there are too many locks
     */
    public Outcome lock(Lockable map, Key key, Holder caller, long referenceId, long leaseMillis, boolean queues) {
        KeyLock lock = current(map, key);
        LockState held = lock == null ? null : lock.state;
        if (held != null && !held.holder().equals(caller)) {
            return Outcome.BLOCKED;
        }
        if (held != null ? referenceId <= held.referenceId() : referenceId < table.lastRelease(map, key, caller)) {
            return Outcome.APPLIED;
        }
        if (held == null && queues && lock != null && lock.queue != null && !lock.queue.isAmongFirst(caller, 1)) {
            return Outcome.BLOCKED;
        }
        Outcome admission = entries.admitState(map, key.partition());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        if (held == null && map instanceof GridMap expiring && expiring.hasMeta) {
            // An entry that has expired goes now, or the lock would bring it back.
            shard.peekAdmitted(expiring, key);
        }
        if (lock == null) {
            maps.lockBudget().checkRoomFor(key.length());
        }
        boolean forever = leaseMillis < 0 || leaseMillis > SlotWords.MAX_TIME;
        long leaseEnd = forever ? LockState.NO_LEASE : maps.nowMillis() + leaseMillis;
        change(map, key, lock, new LockState(caller, held == null ? 1 : held.count() + 1, referenceId, leaseEnd), true);
        return Outcome.APPLIED;
    }

    /** Gives up one hold. Returns {@link Outcome#SKIPPED} if the caller has none. */
    public Outcome unlock(Lockable map, Key key, Holder caller, long referenceId) {
        KeyLock lock = current(map, key);
        LockState held = lock == null ? null : lock.state;
        if (lock == null || held == null || !held.holder().equals(caller)) {
            return referenceId <= table.lastRelease(map, key, caller) ? Outcome.APPLIED : Outcome.SKIPPED;
        }
        return referenceId <= held.referenceId()
                ? Outcome.APPLIED
                : changeIfAdmitted(lock, new LockState(caller, held.count() - 1, referenceId, held.leaseEndMillis()));
    }

    /** Ends all holds, whoever has them. */
    public Outcome forceUnlock(Lockable map, Key key, Holder caller, long referenceId) {
        KeyLock lock = current(map, key);
        return lock == null || lock.state == null || referenceId <= table.lastRelease(map, key, caller)
                ? Outcome.APPLIED
                : changeIfAdmitted(lock, new LockState(caller, 0, referenceId, LockState.NO_LEASE));
    }

    public boolean isLocked(Lockable map, Key key) {
        KeyLock lock = current(map, key);
        return lock != null && lock.state != null;
    }

    /** Whether a caller may write to a key now. If so, it has had its turn, and the next in line is called. */
    public boolean letsWrite(Lockable map, Key key, Holder caller) {
        KeyLock lock = current(map, key);
        if (lock != null && lock.state != null && !caller.passes(lock.state.holder())) {
            return false;
        }
        if (lock != null && lock.queue != null) {
            lock.queue.leave(caller);
            table.tidy(lock);
        }
        return true;
    }

    /**
     * Queues for a key, as {@link WaitQueue#join} says. The signal may hear before this returns. */
    public boolean await(Lockable map, Key key, Holder caller, long patienceMillis, WaitQueue.Signal signal) {
        KeyLock lock = current(map, key);
        if (lock == null || (lock.state != null && caller.passes(lock.state.holder()))) {
            signal.answer(true);
            return true;
        }
        boolean joined = table.queueOf(lock).join(caller, patienceMillis, signal);
        table.tidy(lock);
        return joined;
    }

    /**
     * Ends the leases that are over. Returns true if there is more to do at once.
     *
     * @param serves whether this member may change a partition now
     */
    public boolean step(IntPredicate serves) {
        if (table.leased.isEmpty()) {
            return false;
        }
        long nowMillis = maps.nowMillis();
        List<KeyLock> due = new ArrayList<>();
        for (KeyLock lock : table.leased) {
            if (lock.leaseEndMillis() >= nowMillis || due.size() == MAX_RELEASES_PER_STEP) {
                break;
            }
            if (mayRelease(lock, serves)) {
                due.add(lock);
            }
        }
        due.forEach(this::release);
        return due.size() == MAX_RELEASES_PER_STEP;
    }

    /** A live view of the clients that hold locks in this shard, backups included. */
    public Collection<UUID> clients() {
        return table.byClient.keySet();
    }

    /** Releases locks of a client that is gone. Returns true if there is more to do at once. */
    public boolean releaseAll(UUID client, IntPredicate serves) {
        List<KeyLock> due = table.byClient.getOrDefault(client, Set.of()).stream()
                .filter(lock -> mayRelease(lock, serves))
                .limit(MAX_RELEASES_PER_STEP)
                .toList();
        due.forEach(this::release);
        return due.size() == MAX_RELEASES_PER_STEP;
    }

    /** Changes nothing and leaves the entry valid, so a lease that has just ended may still count. */
    public boolean covers(Lockable map, EntryRecord entry) {
        return !table.byClient.isEmpty()
                && entry.keyLength() <= LockBudget.MAX_KEY_BYTES
                && covers(map, scratch.keyOf(entry, maps.store()));
    }

    public boolean covers(Lockable map, Key key) {
        KeyLock lock = table.find(map, key);
        return lock != null && lock.state != null;
    }

    /** The key's lock, after ending a lease that is over. */
    private @Nullable KeyLock current(Lockable map, Key key) {
        KeyLock lock = table.find(map, key);
        if (lock == null || lock.leaseEndMillis() == LockState.NO_LEASE || lock.leaseEndMillis() >= maps.nowMillis()) {
            return lock;
        }
        if (entries.lacksDiskFor(map, lock.partition)) {
            // Nobody else could take the lock or write now. The sweep ends the lease when there is room.
            return lock;
        }
        release(lock);
        return table.find(map, key);
    }

    private boolean mayRelease(KeyLock lock, IntPredicate serves) {
        return serves.test(lock.partition) && entries.admit(lock.map, lock.partition, 0) == Outcome.APPLIED;
    }

    private void release(KeyLock lock) {
        LockState held = requireNonNull(lock.state);
        change(lock, new LockState(held.holder(), 0, held.referenceId(), LockState.NO_LEASE));
    }

    private Outcome changeIfAdmitted(KeyLock lock, LockState next) {
        Outcome admission = entries.admit(lock.map, lock.partition, 0);
        if (admission == Outcome.APPLIED) {
            change(lock, next);
        }
        return admission;
    }

    private void change(KeyLock lock, LockState next) {
        change(lock.map, keyOf(lock), lock, next, false);
    }

    /** Gives a key its next state, with the effect. With {@code hadTurn}, the holder gives up its place in the queue. */
    private void change(Lockable map, Key key, @Nullable KeyLock known, LockState next, boolean hadTurn) {
        Reservation reserved =
                entries.reserveState(map, key.partition(), MapReplica.LOCK, key, () -> next.toBytes(maps.nowMillis()));
        KeyLock lock = known;
        boolean changed = false;
        try {
            lock = lock != null ? lock : table.add(map, key);
            if (hadTurn && lock.queue != null) {
                lock.queue.leave(next.holder());
            }
            table.set(lock, next);
            changed = true;
        } catch (Error halfDone) {
            throw Fatal.stop(halfDone);
        } finally {
            reserved.end(changed);
        }
        table.tidy(lock);
    }

    private Key keyOf(KeyLock lock) {
        return scratch.keyOf(lock.key, maps.store());
    }
}
