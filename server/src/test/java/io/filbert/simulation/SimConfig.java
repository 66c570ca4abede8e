package io.filbert.simulation;

import io.filbert.catalog.Durability;
import io.filbert.catalog.MemberOffer;
import io.filbert.catalog.ObjectSettings;
import io.filbert.map.Maps;
import io.filbert.server.catalog.MemberOffers;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.file.Configs;
import io.filbert.server.sizing.MemoryBudget;
import io.filbert.simulation.World.MapKind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A member's file, and what follows from it. Each text is read once, since that takes longer than a run. */
record SimConfig(List<MapKind> maps, MemberConfig member, MemoryBudget memory, MemberOffer offer) {
    private static final Map<String, SimConfig> BY_TEXT = new ConcurrentHashMap<>();

    /** Four maps: with all the backups, with one, with an asynchronous one among them, and with none. */
    static SimConfig of(int backups, int minimumSize) {
        int one = Math.min(1, backups);
        return of(
                List.of(
                        new MapKind(backups, 0),
                        new MapKind(one, 0),
                        new MapKind(backups - one, one),
                        new MapKind(0, 0)),
                minimumSize);
    }

    /** Four maps of each durability. Unless {@code allBackedUp}, a stored one has no synchronous backup. */
    static SimConfig ofStored(int backups, boolean allBackedUp) {
        int one = Math.min(1, backups);
        return of(
                List.of(
                        new MapKind(backups, 0, Durability.SYNCED),
                        new MapKind(one, 0, Durability.WRITTEN),
                        new MapKind(one, 0, Durability.NONE),
                        allBackedUp
                                ? new MapKind(one, backups - one, Durability.SYNCED)
                                : new MapKind(0, Math.max(0, backups - 1), Durability.SYNCED)),
                0);
    }

    /** A file with a pattern for each map. The first map's counts are also those of all other objects. */
    static SimConfig of(List<MapKind> maps, int minimumSize) {
        StringBuilder text =
                new StringBuilder("""
                filbert:
                  cluster-name: %s
                  workers: {count: 1, affinity: none}
                  native-memory: {capacity: 64 MiB}
                  split-brain-protection:
                    majority: {enabled: %b, minimum-cluster-size: %d}
                  map:
                """.formatted(SimConnection.CLUSTER_NAME, minimumSize > 0, Math.max(2, minimumSize)));
        text.append(block("default", maps.get(0), ""));
        text.append(block(
                SimEvictions.MAP,
                maps.get(0),
                ", eviction: {eviction-policy: LRU, max-size-policy: PER_NODE, size: " + SimEvictions.LIMIT + "}"));
        for (int map = 0; map < maps.size(); map++) {
            text.append(block(map + "*", maps.get(map), ""));
        }
        text.append("  queue:\n").append(block("default", maps.get(0), ""));
        text.append(block(SimQueue.BOUNDED, maps.get(0), ", max-size: " + SimQueue.BOUND));
        for (String section : List.of("set", "list", "multimap")) {
            text.append("  " + section + ":\n").append(block("default", maps.get(0), ""));
        }
        text.append(block(SimCollection.Kind.LIST_OF_VALUES + "*", maps.get(0), ", value-collection-type: LIST"));
        text.append("  ringbuffer:\n").append(block(SimRing.LONG, maps.get(0), ""));
        text.append(block(SimRing.SHORT, maps.get(0), ", capacity: " + SimRing.SHORT_CAPACITY));
        text.append(block(SimRing.BRIEF, maps.get(0), ", time-to-live-seconds: 1"));
        return BY_TEXT.computeIfAbsent(text.toString(), yaml -> {
            MemberConfig config = Configs.parse(yaml);
            return new SimConfig(List.copyOf(maps), config, config.memoryBudget(), MemberOffers.of(config));
        });
    }

    /** The catalog's form of a map's block. */
    static ObjectSettings settingsOf(MapKind kind) {
        return of(List.of(kind), 0).offer.configuration().blocks().get(Maps.TYPE.named("0*"));
    }

    private static String persistenceOf(MapKind kind) {
        return switch (kind.durability()) {
            case SYNCED -> "";
            case WRITTEN -> ", data-persistence: {fsync: false}";
            case NONE -> ", data-persistence: {enabled: false}";
        };
    }

    private static String block(String name, MapKind kind, String more) {
        return "    '" + name + "': {backup-count: " + kind.sync() + ", async-backup-count: " + kind.async()
                + ", split-brain-protection-ref: majority" + persistenceOf(kind) + more + "}\n";
    }
}
