package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.lock.Holder;
import io.filbert.map.lock.LockState;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Clients that contend for a few locks. A holder writes a value that would expire at once, and has to find it there for
 * as long as it holds the lock, while an intruder keeps writing and clearing. One client never unlocks its key.
 */
final class SimLockers {
    private static final String MAP = "guarded";
    private static final int CONTENDED_KEYS = 3;
    private static final int KEPT_KEY = CONTENDED_KEYS;

    private final CacheClients clients;
    private final Scheduler clock;

    /** The turns whose clients have been told that they hold a lock, and have not begun to unlock it. */
    private final List<Turn> inside = new ArrayList<>();

    /** When a lock was first granted to each holder in its present turn. */
    private final Map<Holder, Long> grants = new HashMap<>();

    SimLockers(CacheClients clients) {
        this.clients = clients;
        clock = clients.clock;
    }

    void start(int count) {
        for (int i = 1; i <= count; i++) {
            stayConnected(new UUID(2, i));
            next(new Holder(new UUID(2, i), 0));
        }
        stayConnected(new UUID(3, 0));
        new Turn(new Holder(new UUID(3, 0), 0), KEPT_KEY, -1).lock();
        intrude();
    }

    void sawLock(LockState lock) {
        if (lock.count() > 0) {
            grants.putIfAbsent(lock.holder(), clock.now());
        }
    }

    /** Members release the locks of a client that none of them has. */
    private void stayConnected(UUID client) {
        clients.world.running().forEach(member -> member.connectionOf(client));
        clock.after(Scheduler.SECONDS, () -> stayConnected(client));
    }

    /** At rest, only the kept lock is left, on each replica of its partition. */
    void check(List<SimMember> survivors) {
        for (SimMember member : survivors) {
            assertThat(member.maps().lockBudget().locks())
                    .as("Locks left over")
                    .isEqualTo(member.store.role(clients.world.partitionOf(KEPT_KEY)) < 0 ? 0 : 1);
        }
    }

    private void next(Holder holder) {
        if (clients.running) {
            new Turn(holder, clock.between(0, CONTENDED_KEYS - 1), clock.chance(0.3) ? clock.between(20, 4000) : -1)
                    .lock();
        }
    }

    private void intrude() {
        if (!clients.running) {
            return;
        }
        int value = clients.nextNumber();
        long timeoutMillis = clock.chance(0.5) ? 0 : clock.upTo(300);
        Call call = clock.chance(0.1)
                ? new Call(MessageType.MAP_CLEAR, Frames.NO_PARTITION, out -> out.string(MAP))
                : call(MessageType.MAP_TRY_PUT, clock.between(0, 4 * KEPT_KEY), value, timeoutMillis)
                        .with(value);
        clients.send(CacheClients.ANYBODY, call, answer -> {});
        clients.after(200 * Scheduler.MILLIS, this::intrude);
    }

    private Call call(MessageType type, int key, long... fixed) {
        return Call.onKey(clients.world, type, MAP, key, fixed);
    }

    /** From one client's first lock of a key to its last unlock. */
    private final class Turn {
        private final Holder holder;
        private final int key;
        private final long leaseMillis;
        private final int holds = clock.between(1, 2);
        private final int value = clients.nextNumber();
        private int held;
        private boolean written;

        Turn(Holder holder, int key, long leaseMillis) {
            this.holder = holder;
            this.key = key;
            this.leaseMillis = leaseMillis;
            grants.remove(holder);
        }

        void lock() {
            Call lock = call(MessageType.MAP_LOCK, key, holder.thread(), leaseMillis, clients.nextNumber());
            clients.insist(holder.client(), lock, answer -> {
                if (++held < holds) {
                    lock();
                } else {
                    enter();
                }
            });
        }

        private void enter() {
            for (Turn other : inside) {
                expect(other.key != key || !other.isSafe(), "two hold it");
            }
            inside.add(this);
            clients.send(
                    holder.client(),
                    call(MessageType.MAP_SET, key, holder.thread(), 1).with(value),
                    answer -> {
                        written = answer.isOk();
                        readBack();
                    });
        }

        private void readBack() {
            long maxNanos = clock.chance(0.1) || key == KEPT_KEY ? 2 * Scheduler.SECONDS : 50 * Scheduler.MILLIS;
            clients.after(
                    maxNanos,
                    () -> clients.insist(holder.client(), call(MessageType.MAP_GET, key, holder.thread()), answer -> {
                        expect(!written || answer.nextValue() == value, "its entry has changed");
                        if (key != KEPT_KEY) {
                            inside.remove(this);
                            clients.heldThroughMove += Math.min(
                                    1, clients.movesSince(key, grantedNanos()).count());
                            unlock();
                        } else if (clients.running) {
                            readBack();
                        }
                    }));
        }

        private void unlock() {
            clients.insist(
                    holder.client(),
                    call(MessageType.MAP_UNLOCK, key, holder.thread(), clients.nextNumber()),
                    answer -> {
                        expect(answer.isOk(), "its holder cannot unlock");
                        if (--held > 0) {
                            unlock();
                        } else {
                            // A write whose outcome is unknown may yet run, and would pass the locks of its own thread.
                            Holder thread = written ? holder : new Holder(holder.client(), holder.thread() + 1);
                            clients.after(100 * Scheduler.MILLIS, () -> next(thread));
                        }
                    });
        }

        private long grantedNanos() {
            return grants.get(holder);
        }

        /** Whether the lease cannot have ended yet, on a clock that runs 3% fast. */
        private boolean isSafe() {
            return leaseMillis < 0 || clock.now() - grantedNanos() < (leaseMillis * 96 / 100 - 2) * Scheduler.MILLIS;
        }

        private void expect(boolean condition, String otherwise) {
            if (!condition && isSafe()) {
                throw new AssertionError("Lock broken: " + otherwise + ". Key " + key + " in partition "
                        + clients.world.partitionOf(key) + ", granted to " + holder + " at " + grantedNanos() / 1000
                        + " us with lease " + leaseMillis + " ms, seen at " + clock.now() / 1000 + " us");
            }
        }
    }
}
