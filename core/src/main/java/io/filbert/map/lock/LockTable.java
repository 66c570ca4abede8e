package io.filbert.map.lock;

import static java.util.Objects.requireNonNull;

import io.filbert.map.Maps;
import io.filbert.map.lock.RecentUnlocks.Release;
import io.filbert.object.WaitQueue;
import io.filbert.object.WaitQueues;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where one shard keeps its locks, on owners and backups alike. It emits no effects. Guarded by the shard's lock.
 *
 * <p>Locks are on the Java heap and apart from the entries: they are few and brief, a key needs no entry to be locked,
 * and a member whose native memory is full must still lock and unlock.
 */
public final class LockTable {
    /** A serialized key begins with its partition hash, which is no part of its identity. */
    private static final int ID_OFFSET = Integer.BYTES;

    public final RecentUnlocks releases = new RecentUnlocks();

    /** The locks that have a lease, by its end. */
    final TreeSet<KeyLock> leased =
            new TreeSet<>(Comparator.comparingLong(KeyLock::leaseEndMillis).thenComparingLong(lock -> lock.serial));

    final Map<UUID, Set<KeyLock>> byClient = new LinkedHashMap<>();

    private final LockBudget budget;
    private final WaitQueues queues;

    private ByteBuffer probe = ByteBuffer.allocate(0);
    private long lastSerial;

    /** The locks of one map in one partition. While it exists, the map is not retired. */
    public static final class Group {
        private final Map<ByteBuffer, KeyLock> byId = new LinkedHashMap<>();
    }

    LockTable(Maps maps, WaitQueues queues) {
        this.queues = queues;
        budget = maps.lockBudget();
    }

    /** Makes no garbage. */
    @Nullable
    KeyLock find(Lockable map, Key key) {
        Group group = map.locksIn(key.partition());
        return group == null || key.length() > LockBudget.MAX_KEY_BYTES ? null : group.byId.get(idOf(key));
    }

    /** A copy, so that the locks may be changed meanwhile. */
    public Collection<KeyLock> all(Lockable map, int partition) {
        Group group = map.locksIn(partition);
        return group == null ? List.of() : List.copyOf(group.byId.values());
    }

    /** Adds a lock that is not held yet, for a key that has none. */
    KeyLock add(Lockable named, Key key) {
        Lockable map = named;
        Group group = map.locksIn(key.partition());
        if (group == null) {
            // Another shard can retire an empty map at any moment.
            while (!map.keyspace().pin()) {
                map = (Lockable) map.current();
            }
            group = new Group();
            map.setLocks(key.partition(), group);
        }
        byte[] bytes = new byte[key.length()];
        key.copyTo(ByteBuffer.wrap(bytes), 0);
        ByteBuffer id = ByteBuffer.wrap(bytes, ID_OFFSET, bytes.length - ID_OFFSET);
        KeyLock lock = new KeyLock(map, key.partition(), bytes, id, ++lastSerial);
        group.byId.put(id, lock);
        budget.locks.incrementAndGet();
        budget.keyBytes.addAndGet(bytes.length);
        return lock;
    }

    /** Changes a lock. {@link #tidy} has to follow. */
    void set(KeyLock lock, LockState next) {
        unlist(lock);
        if (next.count() == 0) {
            releases.add(
                    lock.partition,
                    new Release(
                            next.holder(),
                            next.referenceId(),
                            lock.map.nameKey().hashCode(),
                            lock.id.hashCode()));
            return;
        }
        lock.state = next;
        byClient.computeIfAbsent(next.holder().client(), client -> new LinkedHashSet<>())
                .add(lock);
        if (next.leaseEndMillis() != LockState.NO_LEASE) {
            leased.add(lock);
        }
    }

    /** See {@link RecentUnlocks#lastReferenceId}. */
    long lastRelease(Lockable map, Key key, Holder caller) {
        return key.length() > LockBudget.MAX_KEY_BYTES
                ? Long.MIN_VALUE
                : releases.lastReferenceId(
                        key.partition(),
                        caller,
                        map.nameKey().hashCode(),
                        idOf(key).hashCode());
    }

    WaitQueue queueOf(KeyLock lock) {
        if (lock.queue == null) {
            lock.queue = queues.newQueue(lock.partition, () -> tidy(lock));
        }
        return lock.queue;
    }

    /** Calls the next in line for a free lock, and forgets one that is neither held nor waited for. */
    void tidy(KeyLock lock) {
        if (lock.queue != null && lock.state == null) {
            lock.queue.callFirst(1);
        }
        if (lock.queue != null && lock.queue.isEmpty()) {
            lock.queue = null;
        }
        if (lock.queue != null || lock.state != null) {
            return;
        }
        Group group = requireNonNull(lock.map.locksIn(lock.partition));
        group.byId.remove(lock.id);
        budget.locks.decrementAndGet();
        budget.keyBytes.addAndGet(-lock.key.length);
        if (group.byId.isEmpty()) {
            lock.map.setLocks(lock.partition, null);
            lock.map.keyspace().unpin();
        }
    }

    /** Takes another member's word for a key's lock. */
    public void apply(Lockable map, Key key, LockState state) {
        KeyLock lock = find(map, key);
        if (lock == null) {
            lock = add(map, key);
        }
        set(lock, state);
        tidy(lock);
    }

    /** Forgets a map's locks in one partition. */
    public void drop(Lockable map, int partition) {
        for (KeyLock lock : all(map, partition)) {
            unlist(lock);
            if (lock.queue != null) {
                lock.queue.dismiss();
            }
            tidy(lock);
        }
    }

    private void unlist(KeyLock lock) {
        LockState state = lock.state;
        if (state != null) {
            leased.remove(lock);
            Set<KeyLock> ofClient = requireNonNull(byClient.get(state.holder().client()));
            ofClient.remove(lock);
            if (ofClient.isEmpty()) {
                byClient.remove(state.holder().client());
            }
            lock.state = null;
        }
    }

    private ByteBuffer idOf(Key key) {
        if (probe.capacity() < key.length()) {
            probe = ByteBuffer.allocate(2 * key.length());
        }
        key.copyTo(probe.clear(), 0);
        return probe.limit(key.length()).position(ID_OFFSET);
    }
}
