package io.filbert.server.importer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the source has announced and the import has not yet looked at. Thread-safe. */
final class Changes {
    /** Beyond it, a map is walked instead. */
    private static final long MAX_BYTES = 16 << 20;

    private static final int BYTES_PER_LEAD = 150;

    /** A key is here once, however often it changes. */
    private final Map<Ledger.Id, Lead> keys = new LinkedHashMap<>();

    private final Set<MapPair> maps = new LinkedHashSet<>();
    private long bytes;
    private boolean objectsChanged;
    private boolean isWoken;

    synchronized void add(Lead lead) {
        if (keys.containsKey(lead.id())) {
            keys.put(lead.id(), lead);
        } else if (bytes + costOf(lead) > MAX_BYTES) {
            maps.add(lead.map());
        } else {
            keys.put(lead.id(), lead);
            bytes += costOf(lead);
        }
        wake();
    }

    /** Says that any of a map's keys may have changed. */
    synchronized void add(MapPair map) {
        maps.add(map);
        wake();
    }

    synchronized void addObjects() {
        objectsChanged = true;
        wake();
    }

    synchronized int waitingKeys() {
        return keys.size();
    }

    synchronized List<Lead> takeKeys() {
        List<Lead> taken = new ArrayList<>();
        for (Iterator<Lead> all = keys.values().iterator(); all.hasNext() && taken.size() < Reader.MAX_KEYS; ) {
            Lead lead = all.next();
            all.remove();
            bytes -= costOf(lead);
            taken.add(lead);
        }
        return taken;
    }

    synchronized @Nullable MapPair takeMap() {
        MapPair first = maps.isEmpty() ? null : maps.iterator().next();
        maps.remove(first);
        return first;
    }

    /** For a walk that begins now, and so sees all that has happened. */
    synchronized void forget(MapPair map) {
        maps.remove(map);
    }

    synchronized boolean takeObjects() {
        boolean changed = objectsChanged;
        objectsChanged = false;
        return changed;
    }

    synchronized void wake() {
        isWoken = true;
        notifyAll();
    }

    /** Waits for at most so long, and not at all if something has come since the last call. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    synchronized void await(long nanos) throws InterruptedException {
        if (!isWoken) {
            NANOSECONDS.timedWait(this, nanos);
        }
        isWoken = false;
    }

    private static long costOf(Lead lead) {
        return BYTES_PER_LEAD + (long) lead.key().length;
    }
}
