package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageType;
import java.util.List;

/** A client that keeps writing new keys to a map with a limit, so that owners evict through every fault. */
final class SimEvictions {
    static final String MAP = "bounded";
    static final int LIMIT = 12;

    private final CacheClients clients;

    SimEvictions(CacheClients clients) {
        this.clients = clients;
    }

    void write() {
        if (clients.running) {
            int key = clients.nextNumber();
            clients.send(
                    CacheClients.ANYBODY,
                    Call.onKey(clients.world, MessageType.MAP_SET, MAP, key, 0, 0)
                            .with(key),
                    answer -> {});
            clients.after(100 * Scheduler.MILLIS, this::write);
        }
    }

    /** At rest, each member has trimmed what failovers and migrations brought it, and the map is not empty. */
    void check(List<SimMember> survivors) {
        assertThat(survivors.stream().map(member -> member.map(MAP).ownedEntries()))
                .as("Over the limit")
                .allMatch(entries -> entries <= LIMIT)
                .anyMatch(entries -> entries > 0);
    }
}
