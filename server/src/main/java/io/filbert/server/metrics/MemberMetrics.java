package io.filbert.server.metrics;

import io.filbert.catalog.CatalogEntry;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.table.Release;
import io.filbert.map.GridMap;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.server.MemberMemory;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.RequestStats;
import io.filbert.server.engine.Worker;
import io.filbert.server.http.JsonObject;
import io.filbert.server.persistence.Persistence;
import io.filbert.server.structure.cache.CacheStatistics;
import io.filbert.server.structure.cache.CacheStructure;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.structure.map.store.Backing;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a member's figures for one scrape. It holds each shard's lock only to read a counter. */
public final class MemberMetrics implements Consumer<Samples> {
    /** Bounds the page, and the Java heap that it takes. */
    static final int MAX_OBJECTS = 1000;

    private final MemberConfig config;
    private final MemberMemory memory;
    private final List<Worker> workers;
    private final Engine engine;
    private final MapServices mapServices;
    private final Cluster cluster;
    private final @Nullable PersistenceMetrics persistence;

    /** An object with figures that hold still while objects are sorted. */
    private record Measured(StoredObject object, long entries, long bytes) {}

    public MemberMetrics(
            MemberConfig config,
            MemberMemory memory,
            List<Worker> workers,
            Engine engine,
            Cluster cluster,
            @Nullable Persistence persistence) {
        this.persistence = persistence == null ? null : new PersistenceMetrics(persistence);
        this.cluster = cluster;
        this.config = config;
        this.memory = memory;
        this.workers = workers;
        this.engine = engine;
        mapServices = engine.structure(MapStructure.class).services;
    }

    @Override
    public void accept(Samples samples) {
        samples.add(Metric.WORKERS, workers.size());
        samples.add(Metric.CONNECTIONS, engine.membership().connectionCount());
        samples.add(Metric.LOCKS, mapServices.maps().lockBudget().locks());
        samples.add(Metric.LOCK_WAITERS, engine.waiters().waiters());
        samples.add(Metric.NETWORK_BUFFERS, engine.budget().usedBytes());
        samples.add(Metric.NETWORK_BUFFER_LIMIT, engine.budget().limitBytes());
        samples.add(Metric.LISTENERS, engine.events().listenerCount());
        samples.add(Metric.EVENT_BYTES, engine.events().queuedBytes());
        samples.add(Metric.EVENTS_DROPPED, engine.events().droppedEvents());
        workers.forEach(worker -> addRequests(samples, worker.stats()));
        addObjects(samples);
        new MemoryMetrics(config, memory).addTo(samples);
        if (persistence != null) {
            persistence.addTo(samples);
        }
        addCluster(samples, cluster.stats());
        Release release = cluster.self().release();
        samples.add(Metric.WIRE_LEVEL, cluster.level());
        samples.add(Metric.LOWEST_WIRE_LEVEL, release.lowestLevel(), release.version());
        samples.add(Metric.HIGHEST_WIRE_LEVEL, release.highestLevel(), release.version());
    }

    /** Null without persistence. */
    @Nullable
    JsonObject describePersistence() {
        return persistence == null ? null : persistence.describe();
    }

    private static void addCluster(Samples samples, ClusterStats stats) {
        samples.add(Metric.MEMBERS, stats.members());
        samples.add(Metric.CLUSTER_SAFE, stats.safe() ? 1 : 0);
        samples.add(Metric.OWNED_PARTITIONS, stats.ownedPartitions());
        samples.add(Metric.BACKUP_PARTITIONS, stats.backupPartitions());
        samples.add(Metric.MIGRATION_QUEUE, stats.migrationQueueSize());
        samples.add(Metric.MIGRATIONS, stats.migrationsCompleted());
        samples.add(Metric.PARTITIONS_LOST, stats.partitionsLost());
        samples.add(Metric.COPY_SENT_BYTES, stats.copyBytesSent());
        samples.add(Metric.COPY_RECEIVED_BYTES, stats.copyBytesReceived());
        samples.add(Metric.REPLICATION_LAG_BYTES, stats.replicationLagBytes());
        samples.addSeconds(Metric.REPLICATION_LAG_SECONDS, stats.replicationLagNanos());
    }

    private static void addRequests(Samples samples, RequestStats stats) {
        // Zeros too, since Prometheus sees no increase in a series that begins at 1.
        for (ErrorCode code : ErrorCode.values()) {
            samples.add(Metric.REQUEST_ERRORS, stats.errors(code), code.name().toLowerCase(Locale.ROOT));
        }
        samples.add(Metric.REQUESTS_PARKED, stats.parked());
        for (MessageType type : MessageType.values()) {
            if (stats.requests(type) > 0) {
                samples.add(Metric.REQUESTS, stats.requests(type), type.label());
            }
            if (stats.latencySumNanos(type) > 0) {
                long[] buckets = new long[RequestStats.LATENCY_BUCKETS];
                Arrays.setAll(buckets, bucket -> stats.latencies(type, bucket));
                samples.addLatencies(Metric.REQUEST_DURATION, stats.latencySumNanos(type), buckets, type.label());
            }
        }
    }

    private void addObjects(Samples samples) {
        List<Measured> all = engine.objects().all().stream()
                .map(object -> new Measured(object, object.entries(), object.bytes()))
                .toList();
        List<Measured> maps =
                all.stream().filter(measured -> isIMap(measured.object)).toList();
        samples.add(Metric.MAPS, maps.size());
        samples.add(Metric.ENTRIES, maps.stream().mapToLong(Measured::entries).sum());
        all.stream()
                .filter(measured -> hasStatistics(measured.object))
                .sorted(Comparator.comparingLong(Measured::bytes).reversed())
                .limit(MAX_OBJECTS)
                .forEach(measured -> addObject(samples, measured));
    }

    private static boolean isIMap(StoredObject object) {
        return object instanceof GridMap map && map.maps().isIMap();
    }

    private boolean hasStatistics(StoredObject object) {
        if (isIMap(object)) {
            return mapServices.catalog().blockOf(object.name()).statisticsEnabled();
        }
        CatalogEntry entry = engine.catalog().find(object.objectName());
        // A cache has its statistics off by default, and shows its size anyway.
        return entry != null
                && (entry.name().type().equals(CacheStructure.TYPE)
                        || BlockCodec.decodePlain(entry.settings()).statisticsEnabled());
    }

    private void addObject(Samples samples, Measured measured) {
        if (!(measured.object instanceof GridMap map && isIMap(map))) {
            String[] labels = {measured.object.objectName().type().label(), measured.object.name()};
            samples.add(Metric.OBJECT_ENTRIES, measured.entries(), labels);
            samples.add(Metric.OBJECT_OWNED_ENTRIES, measured.object.ownedEntries(), labels);
            samples.add(Metric.OBJECT_BYTES, measured.bytes(), labels);
            if (measured.object instanceof GridMap other) {
                addCache(samples, other);
            }
            return;
        }
        samples.add(Metric.MAP_ENTRIES, measured.entries(), map.name());
        samples.add(Metric.MAP_OWNED_ENTRIES, map.ownedEntries(), map.name());
        samples.add(Metric.MAP_BYTES, measured.bytes(), map.name());
        samples.add(Metric.MAP_HITS, map.hits(), map.name());
        samples.add(Metric.MAP_MISSES, map.misses(), map.name());
        samples.add(Metric.MAP_PUTS, map.puts(), map.name());
        samples.add(Metric.MAP_EXPIRATIONS, map.expirations(), map.name());
        samples.add(Metric.MAP_REMOVES, map.removes(), map.name());
        if (map.backed instanceof Backing backing) {
            Backing.Figures store = backing.figures();
            samples.add(Metric.STORE_LOADS, store.loadedKeys(), map.name());
            samples.add(Metric.STORE_WRITES, store.storedKeys(), map.name());
            samples.add(Metric.STORE_FAILURES, store.failedCalls(), map.name());
            samples.add(Metric.QUEUED_WRITES, store.queuedKeys(), map.name());
            samples.add(Metric.QUEUED_BYTES, store.queuedBytes(), map.name());
            samples.addSeconds(Metric.QUEUED_SECONDS, TimeUnit.MILLISECONDS.toNanos(store.oldestMillis()), map.name());
        }
        if (map.settings().eviction().isOn()) {
            for (EvictionCause cause : EvictionCause.values()) {
                samples.add(Metric.MAP_EVICTIONS, map.evictions(cause), map.name(), cause.label());
            }
        }
    }

    private void addCache(Samples samples, GridMap map) {
        CacheStatistics counted = engine.structure(CacheStructure.class).statisticsOf(map);
        if (counted != null) {
            samples.add(Metric.CACHE_HITS, counted.hits.sum(), map.name());
            samples.add(Metric.CACHE_MISSES, counted.misses.sum(), map.name());
            samples.add(Metric.CACHE_PUTS, counted.puts.sum(), map.name());
            samples.add(Metric.CACHE_REMOVES, counted.removes.sum(), map.name());
            samples.add(Metric.CACHE_EXPIRATIONS, map.expirations(), map.name());
            samples.add(
                    Metric.CACHE_EVICTIONS,
                    Arrays.stream(EvictionCause.values())
                            .mapToLong(map::evictions)
                            .sum(),
                    map.name());
        }
    }
}
