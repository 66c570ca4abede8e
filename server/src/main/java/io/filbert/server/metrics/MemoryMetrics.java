package io.filbert.server.metrics;

import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import io.filbert.memory.UnifiedHeap.RegionStats;
import io.filbert.server.MemberMemory;
import io.filbert.server.config.MemberConfig;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.log.Log;
import java.util.List;

/** Reads the figures of a member's heaps and tiers for one scrape. */
record MemoryMetrics(MemberConfig config, MemberMemory memory) {
    void addTo(Samples samples) {
        samples.add(Metric.RECORD_BYTES, memory.store().recordBytes());
        samples.add(Metric.INDEX_BYTES, memory.store().indexBytes());
        UnifiedHeap records = memory.recordHeap();
        addHeap(samples, "main", records, memory.setAside().capacityBytes(memory.mainTier()));
        if (!records.isDram()) {
            addHeap(samples, "index", memory.indexHeap(), config.memory().indexCapacityBytes());
        }
        addAccesses(samples, records, 0);
        UnifiedHeap fast = memory.fastHeap();
        List<Tier> tiers = memory.store().tiers();
        if (fast != null) {
            addHeap(samples, "dram-tier", fast, memory.setAside().capacityBytes(tiers.get(0)));
            addAccesses(samples, fast, records.regions().size());
        }
        if (tiers.size() > 1) {
            tiers.forEach(tier -> addTier(samples, tier));
        }
        DiskTier disk = memory.store().disk();
        if (disk != null) {
            Log.Stats stats = disk.logStats();
            samples.add(Metric.DISK_ENTRIES, stats.entries());
            samples.add(Metric.DISK_PAGE_READS, stats.pageReads());
            samples.add(Metric.DISK_RAW, stats.rawBytes());
            samples.add(Metric.DISK_CLEANED, stats.cleanedBytes());
            samples.add(Metric.DISK_ERRORS, stats.errors());
            samples.add(Metric.DISK_REPAIRED, disk.repairedEntries());
            samples.add(Metric.DISK_LOST, disk.lostEntries());
        }
    }

    private void addTier(Samples samples, Tier tier) {
        Tier.Stats stats = tier.stats();
        samples.add(Metric.TIER_CAPACITY, memory.setAside().capacityBytes(tier), tier.name());
        samples.add(Metric.TIER_USED, stats.usedBytes(), tier.name());
        samples.add(Metric.TIER_HITS, stats.hits(), tier.name());
        samples.add(Metric.TIER_PROMOTIONS, stats.promotions(), tier.name());
        samples.add(Metric.TIER_DEMOTIONS, stats.demotions(), tier.name());
        samples.add(Metric.TIER_WRITTEN, stats.writtenBytes(), tier.name());
    }

    private void addAccesses(Samples samples, UnifiedHeap records, int firstRegion) {
        for (int region = 0; region < records.regions().size(); region++) {
            // Without a known socket, neither "local" nor "remote" would be true.
            if (records.socketOf(region) != PageHeap.ANY_NODE) {
                PageHeap.Region place = records.regions().get(region);
                for (boolean local : new boolean[] {true, false}) {
                    long accesses = memory.store().accesses(firstRegion + region, local);
                    samples.add(
                            Metric.ACCESSES,
                            accesses,
                            place.kind(),
                            place.name(),
                            nodeOf(place),
                            local ? "local" : "remote");
                }
            }
        }
    }

    private static void addHeap(Samples samples, String name, UnifiedHeap heap, long configuredBytes) {
        // What a DRAM heap lacks of its configured capacity was set aside for page metadata.
        long setAsideBytes = configuredBytes - heap.capacityBytes();
        long reservedBytes = setAsideBytes;
        long usedBytes = setAsideBytes;
        for (int region = 0; region < heap.regions().size(); region++) {
            RegionStats stats = heap.stats(region);
            String[] labels = {name, stats.region().kind(), stats.region().name(), nodeOf(stats.region())};
            samples.add(Metric.REGION_CAPACITY, stats.capacityBytes(), labels);
            samples.add(Metric.REGION_RESERVED, stats.reservedBytes(), labels);
            samples.add(Metric.REGION_USED, stats.usedBytes(), labels);
            samples.add(Metric.REGION_FREE, Math.max(0, stats.capacityBytes() - stats.usedBytes()), labels);
            samples.add(Metric.OVERFLOWS, stats.overflows(), labels);
            reservedBytes += stats.reservedBytes();
            usedBytes += stats.usedBytes();
        }
        samples.add(Metric.HEAP_CAPACITY, configuredBytes, name);
        samples.add(Metric.HEAP_RESERVED, reservedBytes, name);
        samples.add(Metric.HEAP_USED, usedBytes, name);
        samples.add(Metric.HEAP_FREE, Math.max(0, configuredBytes - usedBytes), name);
    }

    private static String nodeOf(PageHeap.Region region) {
        return region.numaNode() == PageHeap.ANY_NODE ? "unknown" : Integer.toString(region.numaNode());
    }
}
