package io.filbert.server.engine.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Decides which near caches have to be emptied when they register. Thread-safe.
 *
 * <p>A cache that is older than its connection may hold entries of whose changes it has not heard: its client has
 * reconnected, or met a new member. A new cache must be left alone, since its client is still setting it up. The two
 * registrations look the same, so members remember when each cache first registered anywhere, and tell each other:
 *
 * <pre>
 * | hash of client and map: 8 | age in nanoseconds: 8 | ...
 * </pre>
 */
final class NearCaches {
    /** Beyond it, the cache of which nothing was heard for longest is forgotten. */
    private static final int MAX_REMEMBERED = 2 * Subscriptions.MAX_LISTENERS;

    private record Registration(long cache, long connectedNanos) {}

    /** By cache, in the order of the latest news. */
    private final Map<Long, Long> firstSeenNanos = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Listener, Registration> registrations = new HashMap<>();

    /** By cache, the listeners that seem no older than their connections. A peer may yet know better. */
    private final Map<Long, Set<Listener>> takenForNew = new HashMap<>();

    private final Set<Long> unreported = new HashSet<>();

    private final LongSupplier nanoClock;

    NearCaches(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    synchronized void add(Listener listener, UUID client, long connectedNanos) {
        long cache = UUID.nameUUIDFromBytes((client + listener.subject.toString()).getBytes(UTF_8))
                .getLeastSignificantBits();
        registrations.put(listener, new Registration(cache, connectedNanos));
        takenForNew.computeIfAbsent(cache, same -> new HashSet<>(2)).add(listener);
        unreported.add(cache);
        note(cache, nanoClock.getAsLong());
    }

    synchronized void remove(Listener listener) {
        Registration registration = registrations.remove(listener);
        if (registration != null) {
            takenForNew.computeIfPresent(
                    registration.cache,
                    (same, listeners) -> listeners.remove(listener) && listeners.isEmpty() ? null : listeners);
        }
    }

    /** The report on the caches that have registered since the last call. */
    synchronized List<byte[]> takeNews() {
        if (unreported.isEmpty()) {
            return List.of();
        }
        List<byte[]> report = reportOn(unreported);
        unreported.clear();
        return report;
    }

    /** The report on all caches that are registered here. */
    synchronized List<byte[]> report() {
        return reportOn(registrations.values().stream().map(Registration::cache).toList());
    }

    synchronized void onReport(ByteBuffer in) {
        long nowNanos = nanoClock.getAsLong();
        while (in.hasRemaining()) {
            note(in.getLong(), nowNanos - in.getLong());
        }
    }

    private List<byte[]> reportOn(Collection<Long> caches) {
        long nowNanos = nanoClock.getAsLong();
        List<byte[]> report = new ArrayList<>();
        for (long cache : caches) {
            long ageNanos = nowNanos - firstSeenNanos.getOrDefault(cache, nowNanos);
            report.add(ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(cache)
                    .putLong(ageNanos)
                    .array());
        }
        return report;
    }

    private void note(long cache, long seenNanos) {
        long firstNanos = firstSeenNanos.merge(cache, seenNanos, (one, other) -> one - other < 0 ? one : other);
        if (firstSeenNanos.size() > MAX_REMEMBERED) {
            firstSeenNanos.remove(firstSeenNanos.keySet().iterator().next());
        }
        takenForNew.computeIfPresent(cache, (same, listeners) -> {
            listeners.removeIf(listener -> emptyIfOlder(listener, firstNanos));
            return listeners.isEmpty() ? null : listeners;
        });
    }

    private boolean emptyIfOlder(Listener listener, long firstNanos) {
        Registration registration = registrations.get(listener);
        boolean older = registration != null && firstNanos - registration.connectedNanos < 0;
        if (older) {
            listener.receiver.markStale(listener);
        }
        return older;
    }
}
