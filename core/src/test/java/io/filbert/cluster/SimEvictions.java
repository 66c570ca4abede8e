package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.Eviction;
import java.util.List;

/** A client that keeps writing new keys to a map with a limit, so that owners evict through every fault. */
final class SimEvictions {
    static final String MAP = "bounded";
    static final Eviction EVICTION = new Eviction(Eviction.Policy.LRU, Eviction.Limit.PER_NODE, 12);

    private final CacheClients clients;

    SimEvictions(CacheClients clients) {
        this.clients = clients;
    }

    void write() {
        if (clients.running) {
            long key = clients.nextNumber();
            clients.send(new CacheCall(MAP, key, site -> site.put(key, 0, 0)), answer -> {});
            clients.after(100 * Scheduler.MILLIS, this::write);
        }
    }

    /** At rest, each member has trimmed what failovers and migrations brought it, and the map is not empty. */
    void check(List<SimCache> survivors) {
        assertThat(survivors.stream().map(cache -> cache.map(MAP).ownedEntries()))
                .as("Over the limit")
                .allMatch(entries -> entries <= EVICTION.size())
                .anyMatch(entries -> entries > 0);
    }
}
