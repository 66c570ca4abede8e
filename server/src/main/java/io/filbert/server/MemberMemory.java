package io.filbert.server;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.NativeLibrary;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import io.filbert.server.config.DiskTierConfig;
import io.filbert.server.config.DramTierConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.image.ImageHeaps;
import io.filbert.server.image.WarmRestart;
import io.filbert.server.tier.OpenDisk;
import io.filbert.server.tier.SetAside;
import io.filbert.store.Geometry;
import io.filbert.store.Store;
import io.filbert.store.alloc.Tier;
import io.filbert.store.tier.DramTier;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's heaps and the store on them.
 *
 * @param indexHeap the same as {@code recordHeap}, unless that is persistent memory
 * @param fastHeap the DRAM tier, if there is one
 * @param stayAtHome whether each shard is to be entered only by workers on its home node
 */
public record MemberMemory(
        Store store,
        UnifiedHeap recordHeap,
        UnifiedHeap indexHeap,
        @Nullable UnifiedHeap fastHeap,
        @Nullable OpenDisk disk,
        SetAside setAside,
        Geometry geometry,
        boolean stayAtHome)
        implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MemberMemory.class);
    private static final int SMALLEST_SYSTEM_PAGE_BYTES = 4096;

    /** With {@code warm}, the heaps lie in its image. */
    static MemberMemory open(MemberConfig config, @Nullable WarmRestart warm) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return open(config, warm, closers);
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    private static MemberMemory open(MemberConfig config, @Nullable WarmRestart warm, Deque<Runnable> closers) {
        MemoryPlan.check(config);
        if (!NativeLibrary.isLoaded()) {
            LOG.warn(
                    "Entries lie in the JVM's direct buffers, and reads are not prefetched. {}",
                    NativeLibrary.obstacle());
        }
        HeapSpec spec = config.memory().heap();
        boolean hasHomes = config.workers().haveHomes();
        int[] homes = homes(config);
        int partitionCount = config.cluster().partitionCount();
        boolean dram = spec.mode() == HeapSpec.Mode.DRAM;
        Geometry geometry = warm == null ? geometry(config) : warm.heaps().geometry(geometry(config));
        long metadataBytes = metadataBytes(config, geometry);
        HeapSpec.Strategy dramStrategy = hasHomes ? HeapSpec.Strategy.NUMA_AWARE : HeapSpec.Strategy.ROUND_ROBIN;
        HeapSpec dramSpec = new HeapSpec(
                HeapSpec.Mode.DRAM,
                dramBytes(config) - metadataBytes,
                dram ? spec.strategy() : dramStrategy,
                List.of());
        DiskTierConfig diskTier = config.memory().diskTier();
        BiFunction<ImageHeaps.Role, HeapSpec, UnifiedHeap> heaps = (role, of) -> {
            UnifiedHeap heap = warm == null
                    ? UnifiedHeap.open(of, geometry.pageBytes(), LOG::warn)
                    : warm.heaps().open(role, of, geometry.pageBytes());
            closers.push(heap::close);
            return heap;
        };
        UnifiedHeap records = heaps.apply(ImageHeaps.Role.RECORDS, dram ? dramSpec : spec);
        UnifiedHeap indexes = dram ? records : heaps.apply(ImageHeaps.Role.INDEXES, dramSpec);

        DramTierConfig tier = config.memory().dramTier();
        UnifiedHeap fast = tier == null
                ? null
                : heaps.apply(ImageHeaps.Role.DRAM_TIER, dramTierSpec(tier, dramStrategy, geometry));
        if (config.memory().preTouch() && (warm == null || warm.mayTouch())) {
            Stream.of(indexes, fast).filter(Objects::nonNull).forEach(heap -> touchAll(heap, homes));
        }

        OpenDisk disk = diskTier == null
                ? null
                : warm == null
                        ? OpenDisk.open(diskTier, config.workers().count())
                        : warm.heaps().openDisk(diskTier, config.workers().count());
        int[] homeNodes = new int[geometry.shardCount()];
        Arrays.setAll(homeNodes, shard -> homes[shard % homes.length]);
        Store store = new Store(
                records,
                indexes,
                tier == null || fast == null ? null : new DramTier(fast, tier.settings()),
                disk == null ? null : disk.tier(),
                partitionCount,
                homeNodes,
                new SecureRandom().nextLong());
        return new MemberMemory(
                store,
                records,
                indexes,
                fast,
                disk,
                setAside(config, geometry, store),
                geometry,
                homes.length > 1 && spec.strategy() == HeapSpec.Strategy.NUMA_AWARE);
    }

    /** Throws the {@link StartupException} that opening would, without taking any memory. */
    public static void check(MemberConfig config) {
        metadataBytes(config, geometry(config));
        MemoryPlan.check(config);
    }

    /** The configured capacities of the tiers to which an image has given larger ones. */
    Map<Tier, Long> tiersToShrink(MemberConfig config) {
        MemoryConfig memory = config.memory();
        Map<Tier, Long> configured = new LinkedHashMap<>();
        if (memory.dramTier() != null) {
            configured.put(store.tiers().get(0), memory.dramTier().capacityBytes());
        }
        configured.put(mainTier(), memory.heap().capacityBytes());
        if (disk != null && memory.diskTier() != null) {
            configured.put(disk.tier(), memory.diskTier().settings().capacityBytes());
        }
        configured.entrySet().removeIf(tier -> !setAside.isOver(tier.getKey(), tier.getValue()));
        return configured;
    }

    /** The tier of the record heap. */
    public Tier mainTier() {
        return store.tiers().get(fastHeap == null ? 0 : 1);
    }

    private static SetAside setAside(MemberConfig config, Geometry geometry, Store store) {
        HeapSpec spec = config.memory().heap();
        DramTierConfig dramTier = config.memory().dramTier();
        Tier main = store.tiers().get(dramTier == null ? 0 : 1);
        Map<Tier, Long> resident = new HashMap<>();
        if (dramTier != null) {
            resident.put(store.tiers().get(0), dramTier.capacityBytes());
        }
        if (spec.mode() != HeapSpec.Mode.MOUNTED) {
            resident.put(main, spec.capacityBytes());
        }
        long givenBytes = resident.values().stream().mapToLong(Long::longValue).sum();
        SetAside setAside = new SetAside(
                geometry,
                List.copyOf(resident.keySet()),
                givenBytes + config.memoryBudget().spareBytes());
        resident.forEach(setAside::note);
        setAside.note(main, spec.capacityBytes());
        return setAside;
    }

    private static HeapSpec dramTierSpec(DramTierConfig tier, HeapSpec.Strategy strategy, Geometry geometry) {
        long bytes = tier.capacityBytes() - geometry.metadataBytes(tier.capacityBytes());
        return new HeapSpec(HeapSpec.Mode.DRAM, bytes, strategy, List.of());
    }

    /** Makes the kernel supply every page now, evenly over the homes, so that no write waits for one. */
    private static void touchAll(PageHeap heap, int[] homes) {
        int pagesPerBlock = heap.blockBytes() / heap.pageBytes();
        BitSet taken = new BitSet();
        for (int turn = 0, page; (page = heap.take(homes[turn % homes.length])) != PageHeap.NO_PAGE; turn++) {
            for (int offset = 0; offset < heap.pageBytes(); offset += SMALLEST_SYSTEM_PAGE_BYTES) {
                heap.block(page / pagesPerBlock).put(page % pagesPerBlock * heap.pageBytes() + offset, (byte) 0);
            }
            taken.set(page);
        }
        taken.stream().forEach(heap::give);
    }

    private static int[] homes(MemberConfig config) {
        boolean hasHomes = config.workers().haveHomes();
        return config.workers().placement().stream()
                .mapToInt(worker -> hasHomes ? worker.homeNode() : PageHeap.ANY_NODE)
                .distinct()
                .toArray();
    }

    private static long dramBytes(MemberConfig config) {
        HeapSpec spec = config.memory().heap();
        return spec.mode() == HeapSpec.Mode.DRAM
                ? spec.capacityBytes()
                : config.memory().indexCapacityBytes();
    }

    private static Geometry geometry(MemberConfig config) {
        // The DRAM beside persistent memory holds open pages too, of far fewer classes.
        long sizingBytes = Math.min(config.memory().heap().capacityBytes(), 4 * dramBytes(config));
        DramTierConfig tier = config.memory().dramTier();
        return Geometry.of(
                tier == null ? sizingBytes : Math.min(sizingBytes, tier.capacityBytes()),
                config.workers().count(),
                homes(config).length,
                config.cluster().partitionCount());
    }

    private static long metadataBytes(MemberConfig config, Geometry geometry) {
        HeapSpec spec = config.memory().heap();
        long dramBytes = dramBytes(config);
        long metadataBytes = geometry.metadataBytes(
                spec.mode() == HeapSpec.Mode.DRAM ? dramBytes : dramBytes + spec.capacityBytes());
        if (metadataBytes > dramBytes / 2) {
            throw new StartupException("native-memory.index-capacity must be at least "
                    + Sizes.rounded(2 * metadataBytes) + " for a capacity of " + Sizes.rounded(spec.capacityBytes()));
        }
        return metadataBytes;
    }

    /** One line for the start-up summary. */
    String describe(MemberConfig config) {
        DiskTierConfig tier = config.memory().diskTier();
        return tier == null || disk == null
                ? describeMemory(config)
                : describeMemory(config) + "; disk tier in " + tier.directory() + ", capacity "
                        + Sizes.rounded(tier.settings().capacityBytes())
                        + (disk.device().isDirect() ? ", direct I/O" : ", through the page cache");
    }

    private String describeMemory(MemberConfig config) {
        HeapSpec spec = config.memory().heap();
        String capacity = Sizes.rounded(spec.capacityBytes());
        if (spec.mode() == HeapSpec.Mode.DRAM) {
            return "DRAM, capacity " + capacity;
        }
        String places = recordHeap.regions().stream().map(PageHeap.Region::name).collect(Collectors.joining(", "));
        DramTierConfig tier = config.memory().dramTier();
        return (tier == null ? "" : "DRAM tier, capacity " + Sizes.rounded(tier.capacityBytes()) + "; ")
                + (spec.mode() == HeapSpec.Mode.MOUNTED ? "PMEM" : "KMEM-DAX") + " (" + places + "), " + spec.strategy()
                + ", capacity " + capacity + "; indexes in DRAM, capacity "
                + Sizes.rounded(config.memory().indexCapacityBytes());
    }

    /** Nobody may use the store any more. */
    @Override
    public void close() {
        if (disk != null) {
            disk.close();
        }
        recordHeap.close();
        indexHeap.close();
        if (fastHeap != null) {
            fastHeap.close();
        }
    }
}
