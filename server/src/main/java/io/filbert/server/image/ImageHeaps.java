package io.filbert.server.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.filbert.image.Manifest;
import io.filbert.memory.HeapFiles;
import io.filbert.memory.HeapImage;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.ImageException;
import io.filbert.memory.KeptHeap;
import io.filbert.memory.UnifiedHeap;
import io.filbert.server.StartupException;
import io.filbert.server.config.DiskTierConfig;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.tier.OpenDisk;
import io.filbert.store.Geometry;
import io.filbert.store.disk.log.FileDevice;
import io.filbert.store.disk.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heaps and the disk tier of an image. Each opens with what the manifest says of it, or throws {@link ImageException}.
 * One that holds more than its configured capacity opens with its former one, and has to be shrunk.
 */
public final class ImageHeaps {
    /** What a heap holds. */
    public enum Role {
        RECORDS,
        INDEXES,
        DRAM_TIER;

        String fileName() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(WarmRestart.class);

    /** Below so many of its segments, the disk tier would have next to no room. */
    private static final int MIN_DISK_SEGMENTS = 32;

    private final MemoryConfig config;
    private final Path directory;
    private final @Nullable Manifest manifest;
    private final Map<Role, KeptHeap> heaps = new EnumMap<>(Role.class);
    private @Nullable OpenDisk disk;

    ImageHeaps(MemoryConfig config, Path directory, @Nullable Manifest manifest) {
        this.config = config;
        this.directory = directory;
        this.manifest = manifest;
        int heapCount = (config.heap().mode() == HeapSpec.Mode.DRAM ? 1 : 2) + (config.dramTier() == null ? 0 : 1);
        if (manifest != null
                && (manifest.heaps().size() != heapCount || (manifest.disk() == null) != (config.diskTier() == null))) {
            throw new ImageException("it has other tiers than this member");
        }
    }

    /** An image keeps the pages and the shards that it began with. */
    public Geometry geometry(Geometry ideal) {
        return manifest == null ? ideal : manifest.geometry();
    }

    public UnifiedHeap open(Role role, HeapSpec spec, int pageBytes) {
        HeapImage image =
                manifest == null ? null : requireNonNull(manifest.heaps().get(role.name()));
        boolean fits = image == null || image.usedBytes() <= spec.capacityBytes();
        if (image != null && role == Role.DRAM_TIER && spec.capacityBytes() > image.maxCapacityBytes()) {
            throw new ImageException("its DRAM tier can grow only to " + Sizes.rounded(image.maxCapacityBytes()));
        }
        if (!fits && role == Role.INDEXES) {
            throw new StartupException("The indexes in " + directory + " take "
                    + Sizes.rounded(requireNonNull(image).usedBytes())
                    + ", more than native-memory.index-capacity leaves them. Raise it. Nothing is lost.");
        }
        long capacityBytes =
                fits ? spec.capacityBytes() : Math.max(requireNonNull(image).capacityBytes(), image.usedBytes());
        KeptHeap kept = KeptHeap.open(
                filesOf(role, spec.mode()),
                image,
                new HeapSpec(spec.mode(), capacityBytes, spec.strategy(), spec.directories()),
                pageBytes,
                LOG::warn);
        heaps.put(role, kept);
        return kept.heap;
    }

    public OpenDisk openDisk(DiskTierConfig tier, int workerCount) {
        Manifest.DiskTierImage image = manifest == null ? null : manifest.disk();
        long bytes = tier.settings().capacityBytes();
        boolean dictionary = tier.settings().dictionary();
        if (image != null && bytes < MIN_DISK_SEGMENTS * image.segmentBytes()) {
            throw new ImageException(
                    "its disk tier can shrink only to " + Sizes.rounded(MIN_DISK_SEGMENTS * image.segmentBytes()));
        }
        disk = OpenDisk.open(tier, workerCount, true, device -> {
            if (image == null) {
                return new Log(device, bytes, dictionary);
            }
            if (device.stamp() != image.stamp()) {
                throw new ImageException(
                        "the disk tier's file in " + tier.directory() + " is missing or left by another run");
            }
            long formerBytes = Math.max(image.capacityBytes(), image.extentBytes());
            return new Log(
                    device, image.extentBytes() <= bytes ? bytes : formerBytes, image.segmentBytes(), dictionary);
        });
        return disk;
    }

    void unseal() throws IOException {
        heaps.values().forEach(KeptHeap::unseal);
        if (disk != null) {
            disk.device().stamp(0);
        }
    }

    /** Frees what earlier runs have left in the files, and returns those that the directory has a use for. */
    List<Path> trim() throws IOException {
        List<Path> files = new ArrayList<>();
        heaps.forEach((role, kept) -> {
            kept.trim();
            kept.heap
                    .regions()
                    .forEach(region ->
                            files.add(filesOf(role, HeapSpec.Mode.DRAM).of(region)));
        });
        if (disk != null) {
            disk.tier().log.trim();
        }
        return files;
    }

    List<Path> filesOnMounts() {
        return heaps.values().stream()
                .filter(kept -> !kept.heap.isDram())
                .flatMap(kept -> kept.heap.regions().stream())
                .map(filesOf(Role.RECORDS, HeapSpec.Mode.MOUNTED)::of)
                .toList();
    }

    /** What the heaps in the directory have taken so far. */
    long dramFileBytes() {
        return heaps.values().stream()
                .map(kept -> kept.heap)
                .filter(UnifiedHeap::isDram)
                .flatMapToLong(heap -> IntStream.range(0, heap.regions().size())
                        .mapToLong(region -> heap.stats(region).reservedBytes()))
                .sum();
    }

    Map<String, HeapImage> sealHeaps(long stamp) {
        Map<String, HeapImage> images = new LinkedHashMap<>();
        heaps.forEach((role, heap) -> images.put(role.name(), heap.seal(stamp)));
        return images;
    }

    Manifest.@Nullable DiskTierImage sealDisk(long stamp) throws IOException {
        if (disk == null) {
            return null;
        }
        disk.device().stamp(stamp);
        Log log = disk.tier().log;
        return new Manifest.DiskTierImage(stamp, log.capacityBytes(), log.segmentBytes(), log.extentBytes());
    }

    /** Deletes the files outside the directory. Each is locked first, since another member may have taken it over. */
    void deleteFiles() throws IOException {
        for (HeapSpec.Directory mount : config.heap().directories()) {
            HeapFiles.delete(filesOf(Role.RECORDS, HeapSpec.Mode.MOUNTED).on(mount.path()));
        }
        if (config.diskTier() != null) {
            FileDevice.open(config.diskTier().directory()).close();
        }
    }

    /** Members may share a mount, so a file there is named after the directory that it belongs to. */
    private HeapFiles filesOf(Role role, HeapSpec.Mode mode) {
        return new HeapFiles(
                directory,
                mode == HeapSpec.Mode.DRAM
                        ? role.fileName()
                        : "filbert-"
                                + UUID.nameUUIDFromBytes(directory.toString().getBytes(UTF_8)));
    }
}
