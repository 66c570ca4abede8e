package io.filbert.memory;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap.Region;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A heap in named files, which the next process can take up. Close {@link #heap} to release them. */
public final class KeptHeap {
    public final UnifiedHeap heap;

    private KeptHeap(UnifiedHeap heap) {
        this.heap = heap;
    }

    /**
     * Until a page is written, this changes nothing that an image relies on.
     *
     * @param image what {@link #seal} gave for these files and this page size, or null to begin empty
     * @throws ImageException if the regions or the files are not the image's
     */
    public static KeptHeap open(
            HeapFiles files, @Nullable HeapImage image, HeapSpec spec, int pageBytes, Consumer<String> warnings) {
        KeptHeap kept = new KeptHeap(UnifiedHeap.open(spec, pageBytes, Topology.detect(), files, image, warnings));
        try {
            if (image != null) {
                kept.attach(image);
            }
            return kept;
        } catch (RuntimeException e) {
            kept.heap.close();
            throw e;
        }
    }

    /** Syncs the files, which nobody uses any more. The stamp is not 0. */
    public HeapImage seal(long stamp) {
        BitSet free = new BitSet();
        BitSet discarded = new BitSet();
        for (RegionPages region : heap.regionPages) {
            region.addFreePagesTo(free, discarded);
        }
        inEachFile(file -> file.stamp(stamp));
        return new HeapImage(
                stamp,
                heap.capacityBytes(),
                heap.maxCapacityBytes(),
                heap.pagesInUse() * heap.pageBytes(),
                regionNames(),
                heap.regionOfEachBlock(),
                free.toLongArray(),
                discarded.toLongArray());
    }

    /** Makes the files fit no image. It comes before the first write. */
    public void unseal() {
        inEachFile(file -> file.stamp(0));
    }

    /** Frees what an earlier process has left in the files, and this heap has no use for. */
    public void trim() {
        inEachFile(FileBlocks::trim);
        heap.discardExcess();
    }

    private void attach(HeapImage image) {
        if (!image.regions().equals(regionNames())) {
            throw new ImageException(
                    "it lies in " + image.regions() + ", and this member's memory in " + regionNames());
        }
        BitSet free = BitSet.valueOf(image.freePages());
        BitSet discarded = BitSet.valueOf(image.discardedPages());
        for (byte region : image.regionOfBlock()) {
            heap.attachBlock(Byte.toUnsignedInt(region), free, discarded);
        }
        inEachFile(file -> file.require(image.stamp()));
    }

    private void inEachFile(Consumer<FileBlocks> action) {
        for (RegionPages region : heap.regionPages) {
            synchronized (region.growthLock) {
                action.accept(requireNonNull(region.file));
            }
        }
    }

    private List<String> regionNames() {
        return heap.regions().stream().map(Region::name).toList();
    }
}
