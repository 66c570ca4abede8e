package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.CacheCall.Answer;
import io.filbert.map.lock.Holder;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * Clients that contend for a few locks. A holder writes a value that would expire at once, and has to find it there for
 * as long as it holds the lock, while an intruder keeps writing and clearing. One client never unlocks its key.
 */
final class SimLockers {
    private static final String MAP = "guarded";
    private static final int CONTENDED_KEYS = 3;
    private static final long KEPT_KEY = CONTENDED_KEYS;
    private static final Holder INTRUDER = new Holder(new UUID(0, 0), 0);

    private final CacheClients clients;
    private final Scheduler clock;

    /** The turns whose clients have been told that they hold a lock, and have not begun to unlock it. */
    private final List<Turn> inside = new ArrayList<>();

    SimLockers(CacheClients clients) {
        this.clients = clients;
        clock = clients.clock;
    }

    void start(int count) {
        for (int i = 1; i <= count; i++) {
            next(new Holder(new UUID(2, i), 0));
        }
        new Turn(new Holder(new UUID(3, 0), 0), KEPT_KEY, -1).lock();
        intrude();
    }

    /** At rest, only the kept lock is left, on each replica of its partition. */
    void check(List<SimCache> survivors) {
        for (SimCache cache : survivors) {
            assertThat(cache.maps.lockBudget().locks())
                    .as("Locks left over")
                    .isEqualTo(cache.role(clients.partitionOf(KEPT_KEY)) < 0 ? 0 : 1);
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
        long value = clients.nextNumber();
        Function<CacheCall.Site, Answer> body = clock.chance(0.2)
                ? site -> site.answer(
                        site.shard().entries().clear(site.map(), site.key().partition(), Effect.Kind.CLEARED, null))
                : site -> write(site, INTRUDER, value, 0);
        clients.send(new CacheCall(MAP, clock.upTo(4 * KEPT_KEY), body), answer -> {});
        clients.after(200 * Scheduler.MILLIS, this::intrude);
    }

    private static Answer write(CacheCall.Site site, Holder writer, long value, long ttlMillis) {
        return site.shard().locks().letsWrite(site.map(), site.key(), writer)
                ? site.put(value, ttlMillis, 0)
                : site.answer(Outcome.BLOCKED);
    }

    /** From one client's first lock of a key to its last unlock. */
    private final class Turn {
        private final Holder holder;
        private final long key;
        private final long leaseMillis;
        private final int holds = clock.between(1, 2);
        private final long value = clients.nextNumber();
        private int held;
        private long grantedNanos = Long.MAX_VALUE;
        private boolean written;

        Turn(Holder holder, long key, long leaseMillis) {
            this.holder = holder;
            this.key = key;
            this.leaseMillis = leaseMillis;
        }

        void lock() {
            long referenceId = clients.nextNumber();
            acquire(new CacheCall(MAP, key, site -> {
                Outcome outcome =
                        site.shard().locks().lock(site.map(), site.key(), holder, referenceId, leaseMillis, true);
                if (outcome == Outcome.APPLIED) {
                    grantedNanos = Math.min(grantedNanos, site.nanos());
                }
                return site.answer(outcome);
            }));
        }

        private void acquire(CacheCall lock) {
            clients.insist(lock, answer -> {
                if (answer.outcome() == Outcome.BLOCKED) {
                    await(lock);
                } else if (++held < holds) {
                    lock();
                } else {
                    enter();
                }
            });
        }

        private void await(CacheCall lock) {
            CacheCall poll = new CacheCall(MAP, key, site -> {
                site.shard()
                        .locks()
                        .await(
                                site.map(),
                                site.key(),
                                holder,
                                Long.MAX_VALUE,
                                tryNow -> site.later().accept(site.answer(tryNow ? Outcome.APPLIED : Outcome.BLOCKED)));
                return null;
            });
            clients.insist(poll, answer -> {
                if (answer.outcome() == Outcome.APPLIED) {
                    acquire(lock);
                } else {
                    await(lock);
                }
            });
        }

        private void enter() {
            for (Turn other : inside) {
                expect(other.key != key || !other.isSafeAt(clock.now()), clock.now(), "two hold it");
            }
            inside.add(this);
            clients.send(new CacheCall(MAP, key, site -> write(site, holder, value, 1)), answer -> {
                expect(answer.outcome() != Outcome.BLOCKED, answer.ranNanos(), "its holder cannot write");
                written = answer.outcome() == Outcome.APPLIED;
                readBack();
            });
        }

        private void readBack() {
            long maxNanos = clock.chance(0.1) || key == KEPT_KEY ? 2 * Scheduler.SECONDS : 50 * Scheduler.MILLIS;
            clients.after(
                    maxNanos,
                    () -> clients.insist(new CacheCall(MAP, key, CacheCall.Site::get), answer -> {
                        expect(!written || answer.value() == value, answer.ranNanos(), "its entry has changed");
                        if (key != KEPT_KEY) {
                            inside.remove(this);
                            clients.heldThroughMove += Math.min(
                                    1, clients.movesSince(key, grantedNanos).count());
                            unlock();
                        } else if (clients.running) {
                            readBack();
                        }
                    }));
        }

        private void unlock() {
            long referenceId = clients.nextNumber();
            CacheCall call = new CacheCall(
                    MAP,
                    key,
                    site -> site.answer(site.shard().locks().unlock(site.map(), site.key(), holder, referenceId)));
            clients.insist(call, answer -> {
                expect(answer.outcome() == Outcome.APPLIED, answer.ranNanos(), "its holder cannot unlock");
                if (--held > 0) {
                    unlock();
                } else {
                    // A write whose outcome is unknown may yet run, and would pass the locks of its own thread.
                    Holder thread = written ? holder : new Holder(holder.client(), holder.thread() + 1);
                    clients.after(100 * Scheduler.MILLIS, () -> next(thread));
                }
            });
        }

        /** Whether the lease cannot have ended yet, on a clock that runs 3% fast. */
        private boolean isSafeAt(long nanos) {
            return leaseMillis < 0 || nanos - grantedNanos < (leaseMillis * 96 / 100 - 2) * Scheduler.MILLIS;
        }

        private void expect(boolean condition, long atNanos, String otherwise) {
            if (!condition && isSafeAt(atNanos)) {
                throw new AssertionError("Lock broken: " + otherwise + ". Key " + key + " in partition "
                        + clients.partitionOf(key) + ", granted to " + holder + " at " + grantedNanos / 1000
                        + " us with lease " + leaseMillis + " ms, seen at " + atNanos / 1000 + " us");
            }
        }
    }
}
