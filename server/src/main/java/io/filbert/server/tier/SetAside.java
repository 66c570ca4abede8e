package io.filbert.server.tier;

import io.filbert.store.Geometry;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.DiskTier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The difference between the capacity that an operator gives a tier and what the store may fill. From DRAM, the page
 * descriptions on the Java heap are set aside. Thread-safe.
 */
public final class SetAside {
    private static final long MIB = 1 << 20;

    private final Geometry geometry;
    private final Map<Tier, Long> bytesByTier = new ConcurrentHashMap<>();

    private final List<Tier> resident;
    private final long maxResidentBytes;

    /**
     * @param resident the tiers that count as the process's memory
     * @param maxResidentBytes what their capacities may add up to
     */
    public SetAside(Geometry geometry, List<Tier> resident, long maxResidentBytes) {
        this.geometry = geometry;
        this.resident = List.copyOf(resident);
        this.maxResidentBytes = maxResidentBytes;
    }

    /** Says which capacity the operator has given a tier that has its new size. */
    public void note(Tier tier, long capacityBytes) {
        bytesByTier.put(tier, isOver(tier, capacityBytes) ? 0 : capacityBytes - tier.capacityBytes());
    }

    /** The capacity in the operator's terms. */
    public long capacityBytes(Tier tier) {
        return tier.capacityBytes() + bytesByTier.getOrDefault(tier, 0L);
    }

    /** Whether a tier has more than an operator's capacity allows it. */
    public boolean isOver(Tier tier, long capacityBytes) {
        return tier.capacityBytes() > usableBytes(tier, capacityBytes);
    }

    long usableBytes(Tier tier, long capacityBytes) {
        long usableBytes = capacityBytes - metadataBytes(tier, capacityBytes);
        return Math.min(usableBytes, tier.maxCapacityBytes());
    }

    /** Pages keep their size, so open ones would take ever more of a small capacity. */
    long minBytes(Tier tier) {
        return Math.min(
                capacityBytes(tier),
                tier instanceof DiskTier disk ? disk.minCapacityBytes() : geometry.minCapacityBytes());
    }

    long maxBytes(Tier tier) {
        long bytes = tier.maxCapacityBytes();
        long mostBytes = (bytes + metadataBytes(tier, bytes) + MIB - 1) / MIB * MIB;
        if (resident.contains(tier)) {
            long takenBytes = resident.stream().mapToLong(this::capacityBytes).sum();
            mostBytes = Math.min(mostBytes, capacityBytes(tier) + (maxResidentBytes - takenBytes) / MIB * MIB);
        }
        return Math.max(capacityBytes(tier), mostBytes);
    }

    private long metadataBytes(Tier tier, long capacityBytes) {
        return tier.name().equals("dram") ? geometry.metadataBytes(capacityBytes) : 0;
    }
}
