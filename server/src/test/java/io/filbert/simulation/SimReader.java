package io.filbert.simulation;

import io.filbert.protocol.MessageType;

/** A client that writes a new key with a lifetime, reads it until it is gone, and checks when that was. A read runs at some time between its sending and its answer. */
final class SimReader {
    static final String MAP = "expiring";

    // Members' clocks run up to 3% fast or slow, and show whole milliseconds.
    private static final double SHORTEST = 0.96;
    private static final double LONGEST = 1.04;
    private static final long ROUNDING_NANOS = 5 * Scheduler.MILLIS;

    private final CacheClients clients;
    private final int key;
    private final long ttlMillis;
    private final long idleMillis;

    private long writtenNanos;

    // The last use that was answered lies between these two.
    private long earliestUseNanos;
    private long latestUseNanos;

    SimReader(CacheClients clients) {
        this.clients = clients;
        key = clients.nextNumber();
        int dice = clients.clock.between(0, 3);
        ttlMillis = dice < 2 ? clients.clock.between(50, 15_000) : 0;
        idleMillis = dice > 0 ? clients.clock.between(50, 8000) : 0;
    }

    void write() {
        if (!clients.running) {
            return;
        }
        Call set = Call.onKey(clients.world, MessageType.MAP_SET_WITH_MAX_IDLE, MAP, key, key, ttlMillis, idleMillis);
        clients.send(CacheClients.ANYBODY, set.with(key), answer -> {
            if (answer.isOk()) {
                writtenNanos = clients.whenStored(key);
                earliestUseNanos = writtenNanos;
                latestUseNanos = writtenNanos;
                readLater();
            } else {
                new SimReader(clients).write();
            }
        });
    }

    private void readLater() {
        if (clients.running) {
            long maxNanos = (idleMillis > 0 ? idleMillis * 11 / 10 : ttlMillis / 4) * Scheduler.MILLIS;
            // Reads in quick succession are the ones that backups do not hear of.
            clients.after(clients.clock.chance(0.4) ? maxNanos / 8 : maxNanos, this::read);
        }
    }

    private void read() {
        long sentNanos = clients.clock.now();
        Call get = Call.onKey(clients.world, MessageType.MAP_GET, MAP, key, key);
        clients.insist(CacheClients.ANYBODY, get, answer -> check(answer.nextValue(), sentNanos, clients.clock.now()));
    }

    private void check(int found, long sentNanos, long answeredNanos) {
        if (found == 0) {
            if (answeredNanos + ROUNDING_NANOS < deadline(earliestUseNanos, idleMillis, SHORTEST)) {
                throw new AssertionError("Expired early: " + describe(answeredNanos));
            }
            new SimReader(clients).write();
            return;
        }
        // A deadline travels as the time that remains, so each new owner adds the time that it was under way.
        CacheClients.Moves moves = clients.movesSince(key, writtenNanos);
        long slackNanos = ROUNDING_NANOS + moves.count() * (moves.maxDelayNanos() + ROUNDING_NANOS);
        long extraMillis = moves.count() * (idleMillis / 8) + moves.strayCalls() * idleMillis;
        if (sentNanos - slackNanos > deadline(latestUseNanos, idleMillis + extraMillis, LONGEST)) {
            throw new AssertionError("Visible after its deadline: " + describe(sentNanos) + ", " + moves);
        }
        if (idleMillis > 0 && moves.count() > 0 && sentNanos > writtenNanos + 2 * idleMillis * Scheduler.MILLIS) {
            clients.keptAliveThroughMove++;
        }
        earliestUseNanos = sentNanos;
        latestUseNanos = answeredNanos;
        readLater();
    }

    private long deadline(long useNanos, long maxIdleMillis, double factor) {
        return Math.min(
                ttlMillis == 0 ? Long.MAX_VALUE : writtenNanos + (long) (ttlMillis * Scheduler.MILLIS * factor),
                maxIdleMillis == 0 ? Long.MAX_VALUE : useNanos + (long) (maxIdleMillis * Scheduler.MILLIS * factor));
    }

    private String describe(long nanos) {
        return "key " + key + " in partition " + clients.world.partitionOf(key) + " with time-to-live " + ttlMillis
                + " ms and max-idle " + idleMillis + " ms, written at " + writtenNanos / 1000 + " us, used at "
                + earliestUseNanos / 1000 + " us, read at " + nanos / 1000 + " us";
    }
}
