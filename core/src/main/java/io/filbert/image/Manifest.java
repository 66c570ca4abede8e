package io.filbert.image;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.memory.HeapImage;
import io.filbert.persistence.LogEnd;
import io.filbert.store.Geometry;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The head of a manifest: what a member has to know before it opens its heaps. {@code ObjectsImage} follows it in the file.
 *
 * @param heaps by what they hold
 * @param steadyMillis the time at the stop, by the clock on which the deadlines lie
 * @param timeOfDayMillis the same moment by the system's clock, which measures the downtime
 * @param marks by partition, what the entries stand for in the cluster
 * @param log null without persistence
 */
public record Manifest(
        Geometry geometry,
        Map<String, HeapImage> heaps,
        @Nullable DiskTierImage disk,
        long steadyMillis,
        long timeOfDayMillis,
        List<ReplicaMark> marks,
        @Nullable LogEnd log) {
    /**
     * Rises with any change to a record, a slot, a segment, a size class, a term, a block on disk, an effect or what a
     * {@code save} method writes. A test opens an image of this layout, and so notices most such changes.
     */
    public static final int LAYOUT = 1;

    /** The disk tier's file. {@code stamp} is as in a {@link HeapImage}. */
    public record DiskTierImage(long stamp, long capacityBytes, long segmentBytes, long extentBytes) {}

    public void write(ImageOutput out) throws IOException {
        out.writeInt(geometry.pageBytes());
        out.writeInt(geometry.shardCount());
        out.writeInt(heaps.size());
        for (var heap : heaps.entrySet()) {
            out.writeText(heap.getKey());
            writeHeap(heap.getValue(), out);
        }
        out.writeLongs(
                disk == null
                        ? new long[0]
                        : new long[] {disk.stamp, disk.capacityBytes, disk.segmentBytes, disk.extentBytes});
        out.writeLong(steadyMillis);
        out.writeLong(timeOfDayMillis);
        out.writeInt(marks.size());
        for (ReplicaMark mark : marks) {
            out.writeInt(mark.epoch());
            out.writeLong(mark.position());
            out.writeInt(mark.index());
        }
        out.writeBoolean(log != null);
        if (log != null) {
            out.writeText(log.directoryId().toString());
            out.writeLong(log.address());
            out.writeLongs(log.bases());
        }
    }

    public static Manifest read(ImageInput in) throws IOException {
        Geometry geometry = new Geometry(in.readInt(), in.readInt());
        Map<String, HeapImage> heaps = new LinkedHashMap<>();
        for (int count = in.readInt(); count > 0; count--) {
            heaps.put(in.readText(), readHeap(in));
        }
        long[] disk = in.readLongs();
        long steadyMillis = in.readLong();
        long timeOfDayMillis = in.readLong();
        List<ReplicaMark> marks = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            marks.add(new ReplicaMark(in.readInt(), in.readLong(), in.readInt()));
        }
        return new Manifest(
                geometry,
                heaps,
                disk.length == 0 ? null : new DiskTierImage(disk[0], disk[1], disk[2], disk[3]),
                steadyMillis,
                timeOfDayMillis,
                marks,
                in.readBoolean() ? new LogEnd(UUID.fromString(in.readText()), in.readLong(), in.readLongs()) : null);
    }

    private static void writeHeap(HeapImage heap, ImageOutput out) throws IOException {
        out.writeLong(heap.stamp());
        out.writeLong(heap.capacityBytes());
        out.writeLong(heap.maxCapacityBytes());
        out.writeLong(heap.usedBytes());
        out.writeText(String.join("\0", heap.regions()));
        out.writeArray(heap.regionOfBlock());
        out.writeLongs(heap.freePages());
        out.writeLongs(heap.discardedPages());
    }

    private static HeapImage readHeap(ImageInput in) throws IOException {
        return new HeapImage(
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                List.of(in.readText().split("\0")),
                in.readArray(),
                in.readLongs(),
                in.readLongs());
    }
}
