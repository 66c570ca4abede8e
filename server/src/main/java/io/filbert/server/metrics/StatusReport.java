package io.filbert.server.metrics;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.protocol.HostPort;
import io.filbert.protocol.MessageType;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Operations;
import io.filbert.server.engine.RequestStats;
import io.filbert.server.http.Health;
import io.filbert.server.http.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON behind the status page and {@code filbert status}: the figures of one scrape, and the cluster's members. */
public final class StatusReport implements Supplier<byte[]> {

    private final String clusterName;
    private final MemberMetrics source;
    private final Operations operations;
    private final Cluster cluster;
    private final PendingSettings pending;
    private final Supplier<Health> health;
    private final Supplier<JsonObject> waiting;

    public StatusReport(
            String clusterName,
            MemberMetrics source,
            Operations operations,
            Cluster cluster,
            PendingSettings pending,
            Supplier<Health> health,
            Supplier<JsonObject> waiting) {
        this.clusterName = clusterName;
        this.source = source;
        this.cluster = cluster;
        this.pending = pending;
        this.operations = operations;
        this.health = health;
        this.waiting = waiting;
    }

    @Override
    public byte[] get() {
        Samples samples = new Samples();
        source.accept(samples);
        Health now = health.get();
        JsonObject report = new JsonObject();
        report.put("cluster", clusterName);
        report.put("address", addressOf(cluster.self()));
        report.put("version", cluster.self().release().version());
        report.put("wireLevel", cluster.level());
        report.put("state", now.state().name());
        JsonObject persistence = source.describePersistence();
        report.put("safe", now.safe() && (now.clusterSize() > 1 || persistence != null));
        if (persistence != null) {
            report.put("persistence", persistence);
        }
        report.put("waiting", waiting.get());
        report.put("uptimeMillis", ManagementFactory.getRuntimeMXBean().getUptime());
        report.put("connections", samples.sum(Metric.CONNECTIONS));
        report.put("entries", samples.sum(Metric.ENTRIES));
        report.put("mapCount", samples.sum(Metric.MAPS));
        report.put(
                "migrations",
                new JsonObject()
                        .with("queued", samples.sum(Metric.MIGRATION_QUEUE))
                        .with("completed", samples.sum(Metric.MIGRATIONS))
                        .with("partitionsLost", samples.sum(Metric.PARTITIONS_LOST)));
        addMembers(report, now.state() == Health.NodeState.STARTING ? null : cluster.view());
        report.put(
                "pendingSettings",
                pending.differences().stream()
                        .map(difference -> new JsonObject()
                                .with("member", difference.member())
                                .with("key", difference.key())
                                .with("inFile", difference.inFile())
                                .with("inForce", difference.inForce()))
                        .toList());
        report.put("memory", memory(samples));
        report.put("tiers", tiers(samples));
        report.put("maps", maps(samples));
        report.put("objects", objects(samples));
        report.put("requests", requests(samples));
        return report.toBytes();
    }

    private void addMembers(JsonObject report, @Nullable ClusterView view) {
        List<ClusterMember> members = view == null ? List.of() : view.members();
        List<ClusterMember> owners = view == null ? List.of() : view.owners();
        report.put(
                "members",
                members.stream()
                        .map(member -> new JsonObject()
                                .with("address", addressOf(member))
                                .with("id", member.id().toString())
                                .with("zone", member.zone())
                                .with("version", member.release().version())
                                .with("wireLevels", member.release().levels())
                                .with("self", member.equals(cluster.self()))
                                .with("partitions", Collections.frequency(owners, member)))
                        .toList());
        report.put("owners", owners.stream().map(members::indexOf).toList());
    }

    private static JsonObject memory(Samples samples) {
        long recordBytes = samples.sum(Metric.RECORD_BYTES);
        long indexBytes = samples.sum(Metric.INDEX_BYTES);
        long pageBytes = samples.sum(Metric.REGION_USED);
        List<JsonObject> regions = new ArrayList<>();
        for (String[] labels : samples.labelsOf(Metric.REGION_USED)) {
            regions.add(new JsonObject()
                    .with("heap", labels[0])
                    .with("kind", labels[1])
                    .with("name", labels[2])
                    .with("node", labels[3])
                    .with("capacityBytes", samples.get(Metric.REGION_CAPACITY, labels))
                    .with("reservedBytes", samples.get(Metric.REGION_RESERVED, labels))
                    .with("usedBytes", samples.get(Metric.REGION_USED, labels))
                    .with("overflows", samples.get(Metric.OVERFLOWS, labels)));
        }
        return new JsonObject()
                .with(
                        "capacityBytes",
                        samples.get(Metric.HEAP_CAPACITY, "main") + samples.get(Metric.HEAP_CAPACITY, "dram-tier"))
                .with("usedBytes", samples.get(Metric.HEAP_USED, "main") + samples.get(Metric.HEAP_USED, "dram-tier"))
                .with("recordBytes", recordBytes)
                .with("indexBytes", indexBytes)
                .with("fragmentedBytes", Math.max(0, pageBytes - recordBytes - indexBytes))
                .with("regions", regions);
    }

    private static List<JsonObject> tiers(Samples samples) {
        return Stream.of("dram", "pmem", "disk")
                .filter(tier -> samples.get(Metric.TIER_CAPACITY, tier) > 0)
                .map(tier -> {
                    JsonObject figures = new JsonObject().with("name", tier);
                    figures.put("capacityBytes", samples.get(Metric.TIER_CAPACITY, tier));
                    figures.put("usedBytes", samples.get(Metric.TIER_USED, tier));
                    figures.put("hits", samples.get(Metric.TIER_HITS, tier));
                    figures.put("promotions", samples.get(Metric.TIER_PROMOTIONS, tier));
                    figures.put("demotions", samples.get(Metric.TIER_DEMOTIONS, tier));
                    figures.put("writtenBytes", samples.get(Metric.TIER_WRITTEN, tier));
                    if (tier.equals("disk")) {
                        figures.put("entries", samples.sum(Metric.DISK_ENTRIES));
                        figures.put("uncompressedBytes", samples.sum(Metric.DISK_RAW));
                        figures.put("cleaningBytes", samples.sum(Metric.DISK_CLEANED));
                        figures.put("errors", samples.sum(Metric.DISK_ERRORS));
                        figures.put("repairedEntries", samples.sum(Metric.DISK_REPAIRED));
                        figures.put("lostEntries", samples.sum(Metric.DISK_LOST));
                    }
                    return figures;
                })
                .toList();
    }

    private static List<JsonObject> maps(Samples samples) {
        return samples.labelsOf(Metric.MAP_BYTES).stream()
                .sorted(Comparator.comparingLong(name -> -samples.get(Metric.MAP_BYTES, name)))
                .map(name -> new JsonObject()
                        .with("name", name[0])
                        .with("entries", samples.get(Metric.MAP_ENTRIES, name))
                        .with("ownedEntries", samples.get(Metric.MAP_OWNED_ENTRIES, name))
                        .with("bytes", samples.get(Metric.MAP_BYTES, name))
                        .with("hits", samples.get(Metric.MAP_HITS, name))
                        .with("misses", samples.get(Metric.MAP_MISSES, name))
                        .with("expirations", samples.get(Metric.MAP_EXPIRATIONS, name))
                        .with(
                                "evictions",
                                Arrays.stream(EvictionCause.values())
                                        .mapToLong(cause -> samples.get(Metric.MAP_EVICTIONS, name[0], cause.label()))
                                        .sum()))
                .toList();
    }

    private static List<JsonObject> objects(Samples samples) {
        return samples.labelsOf(Metric.OBJECT_BYTES).stream()
                .sorted(Comparator.comparingLong(labels -> -samples.get(Metric.OBJECT_BYTES, labels)))
                .map(labels -> new JsonObject()
                        .with("type", labels[0])
                        .with("name", labels[1])
                        .with("entries", samples.get(Metric.OBJECT_ENTRIES, labels))
                        .with("ownedEntries", samples.get(Metric.OBJECT_OWNED_ENTRIES, labels))
                        .with("bytes", samples.get(Metric.OBJECT_BYTES, labels)))
                .toList();
    }

    private JsonObject requests(Samples samples) {
        long reads = 0;
        long writes = 0;
        for (MessageType type : MessageType.values()) {
            Operation.Access access = operations.of(type).access();
            reads += access == Operation.Access.READ ? samples.get(Metric.REQUESTS, type.label()) : 0;
            writes += access == Operation.Access.WRITE ? samples.get(Metric.REQUESTS, type.label()) : 0;
        }
        return new JsonObject()
                .with("reads", reads)
                .with("writes", writes)
                .with("others", samples.sum(Metric.REQUESTS) - reads - writes)
                .with("errors", samples.sum(Metric.REQUEST_ERRORS))
                .with("latencyBuckets", samples.buckets(Metric.REQUEST_DURATION, RequestStats.LATENCY_BUCKETS));
    }

    private static String addressOf(ClusterMember member) {
        return new HostPort(member.host(), member.port()).toString();
    }
}
