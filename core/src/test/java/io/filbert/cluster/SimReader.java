package io.filbert.cluster;

import io.filbert.cluster.CacheCall.Answer;
import java.util.HashMap;
import java.util.Map;

/** A client that writes a new key with a lifetime, reads it until it is gone, and checks when that was. */
final class SimReader {
    static final String MAP = "expiring";

    // Members' clocks run up to 3% fast or slow, and show whole milliseconds.
    private static final double SHORTEST = 0.96;
    private static final double LONGEST = 1.04;
    private static final long ROUNDING_NANOS = 5 * Scheduler.MILLIS;

    private final CacheClients clients;
    private final long key;
    private final long ttlMillis;
    private final long idleMillis;

    /** For each read that found the entry, by when it ran: the use before it, whether or not that was answered. */
    private final Map<Long, Long> earlierUseNanos = new HashMap<>();

    private long writtenNanos;
    private long lastUseNanos;
    private long lastAnsweredUseNanos;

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
        clients.send(new CacheCall(MAP, key, site -> site.put(key, ttlMillis, idleMillis)), answer -> {
            if (answer.isKnown()) {
                clients.checkHadEffect(key);
                writtenNanos = answer.ranNanos();
                lastUseNanos = writtenNanos;
                lastAnsweredUseNanos = writtenNanos;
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
            clients.after(
                    clients.clock.chance(0.4) ? maxNanos / 8 : maxNanos,
                    () -> clients.insist(new CacheCall(MAP, key, this::read), this::check));
        }
    }

    private Answer read(CacheCall.Site site) {
        Answer answer = site.get();
        if (answer.value() != 0) {
            earlierUseNanos.put(site.nanos(), lastUseNanos);
            lastUseNanos = site.nanos();
        }
        return answer;
    }

    private void check(Answer answer) {
        long nanos = answer.ranNanos();
        if (answer.value() == 0) {
            if (nanos + ROUNDING_NANOS < deadline(lastAnsweredUseNanos, idleMillis, SHORTEST)) {
                throw new AssertionError("Expired early: " + describe(nanos));
            }
            new SimReader(clients).write();
            return;
        }
        // A deadline travels as the time that remains, so each new owner adds the time that it was under way.
        CacheClients.Moves moves = clients.movesSince(key, writtenNanos);
        long slackNanos = ROUNDING_NANOS + moves.count() * (moves.maxDelayNanos() + ROUNDING_NANOS);
        long stepsMillis = moves.count() * (idleMillis / 8);
        if (nanos - slackNanos > deadline(earlierUseNanos.get(nanos), idleMillis + stepsMillis, LONGEST)) {
            throw new AssertionError("Visible after its deadline: " + describe(nanos) + ", " + moves);
        }
        if (idleMillis > 0 && moves.count() > 0 && nanos > writtenNanos + 2 * idleMillis * Scheduler.MILLIS) {
            clients.keptAliveThroughMove++;
        }
        lastAnsweredUseNanos = nanos;
        readLater();
    }

    private long deadline(long useNanos, long maxIdleMillis, double factor) {
        return Math.min(
                ttlMillis == 0 ? Long.MAX_VALUE : writtenNanos + (long) (ttlMillis * Scheduler.MILLIS * factor),
                maxIdleMillis == 0 ? Long.MAX_VALUE : useNanos + (long) (maxIdleMillis * Scheduler.MILLIS * factor));
    }

    private String describe(long nanos) {
        return "key " + key + " in partition " + clients.partitionOf(key) + " with time-to-live " + ttlMillis
                + " ms and max-idle " + idleMillis + " ms, written at " + writtenNanos / 1000 + " us, used at "
                + lastAnsweredUseNanos / 1000 + " us, read at " + nanos / 1000 + " us";
    }
}
