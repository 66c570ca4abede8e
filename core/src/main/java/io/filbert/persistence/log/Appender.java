package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Places frames at the log's end, and syncs them. One thread appends while another syncs, and this object's lock is never
 * held during a sync.
 *
 * <p>An append is one gathering write, and a sync is one fdatasync. The file system's journal stays out of most syncs,
 * because freed segments are written over, and a new one is filled with zeros a little ahead of small frames.
 *
 * <p>Frames lie back to back, but the first after a sync begins a new sector, since a power cut can ruin a sector that is
 * being written. The disk writes a whole sector for each sync anyway. Keeping a second copy of the last sector would save
 * the padding, but add a write to each sync.
 */
final class Appender {
    private static final int MAX_ZEROS_BYTES = 256 << 10;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(MAX_ZEROS_BYTES);

    private final Disk disk;
    private final Identity identity;
    private final Segments segments;
    private final Reserve reserve;
    private final FrameFormat format;
    private final ByteBuffer header =
            ByteBuffer.allocateDirect(FrameFormat.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer zeros = ZEROS.duplicate();

    /** The last segment's file. Each process begins a segment of its own, so it is null until the first append. */
    private Disk.@Nullable File active;

    /** The files of earlier segments, which the next sync closes. */
    private final List<Disk.File> filled = new ArrayList<>();

    private boolean hasNewSegment;

    /** The end that the last sync began with. Nothing more is written to its sector. */
    private long sealed;

    private volatile long synced;

    Appender(Disk disk, Identity identity, Segments segments, Reserve reserve) {
        this.disk = disk;
        this.identity = identity;
        this.segments = segments;
        this.reserve = reserve;
        format = new FrameFormat(identity.salt());
        sealed = segments.end();
        synced = sealed;
    }

    /** All frames below this address are safe. */
    long synced() {
        return synced;
    }

    /** Returns the frame's address, or {@link Log#FULL}. */
    synchronized long append(ByteBuffer[] payload, int payloadBytes) throws IOException {
        long end = segments.end();
        int frameBytes = FrameFormat.frameBytes(payloadBytes);
        boolean followsSync = sealed == end;
        long address = followsSync ? identity.sectorAfter(end) : end;
        Disk.File file = active;
        if (file == null || !lastSegmentTakes(address + frameBytes)) {
            file = beginSegment();
            if (file == null) {
                return Log.FULL;
            }
        }
        Segment segment = segments.last();
        boolean isFirst = segment.start >= end;
        address = isFirst ? segment.start + FileHeader.BYTES : address;
        long offset = address - segment.start;
        long writeFrom = isFirst ? 0 : offset;
        // A write that enters a sector fills it, or the kernel would first read what a recycled segment has there.
        long writeTo = offset + frameBytes;
        writeTo = writeTo > identity.sectorAfter(writeFrom) ? identity.sectorAfter(writeTo) : writeTo;

        format.writeHeader(header, address, (int) (address - end), synced, payload);
        ByteBuffer[] parts = new ByteBuffer[payload.length + (isFirst ? 3 : 2)];
        int count = 0;
        if (isFirst) {
            parts[count++] = new FileHeader(identity, segment.start, 0).encode(FileHeader.SEGMENT);
        }
        parts[count++] = header;
        for (ByteBuffer part : payload) {
            parts[count++] = part.duplicate();
        }
        parts[count] = zeros((int) (writeTo - offset - FrameFormat.HEADER_BYTES - payloadBytes));
        try {
            file.write(writeFrom, parts);
        } catch (Disk.FullException e) {
            takeBack(file, segment, offset);
            return Log.FULL;
        }
        long size = Math.max(segment.bytes, writeTo);
        if (size > segment.bytes && followsSync) {
            size = prepareAhead(file, size, frameBytes);
        }
        segments.advance(address + frameBytes, size);
        return address;
    }

    /** For one thread at a time. Returns whether a segment was begun since the last sync. */
    boolean sync() throws IOException {
        long target;
        boolean hadNewSegment;
        List<Disk.File> earlier;
        Disk.File current;
        synchronized (this) {
            target = segments.end();
            if (target == synced) {
                return false;
            }
            sealed = target;
            current = active;
            earlier = List.copyOf(filled);
            hadNewSegment = hasNewSegment;
            hasNewSegment = false;
        }
        for (Disk.File file : earlier) {
            file.sync();
            synchronized (this) {
                filled.remove(file);
            }
            file.close();
        }
        if (current != null) {
            current.sync();
        }
        if (hadNewSegment) {
            disk.syncDirectory();
        }
        synced = target;
        return hadNewSegment;
    }

    synchronized void closeFiles() throws IOException {
        if (active != null) {
            filled.add(active);
            active = null;
        }
        while (!filled.isEmpty()) {
            filled.remove(0).close();
        }
    }

    /** An empty segment takes a frame of any size. */
    private boolean lastSegmentTakes(long frameEnd) {
        long start = segments.last().start;
        return start >= segments.end() || frameEnd <= start + segments.usualBytes;
    }

    /** Returns null if the disk is full. The next sync sees to the file and its name. */
    private Disk.@Nullable File beginSegment() throws IOException {
        Disk.File file;
        try {
            file = segments.begin(identity.sectorAfter(segments.end()));
        } catch (Disk.FullException e) {
            return null;
        }
        if (active != null) {
            filled.add(active);
        }
        active = file;
        hasNewSegment = true;
        return file;
    }

    /** Leaves nothing of a frame that did not fit, since another will take its address. */
    private void takeBack(Disk.File file, Segment segment, long offset) throws IOException {
        file.truncate(segment.bytes);
        if (offset < segment.bytes) {
            try {
                file.write(offset, zeros((int) Math.min(FrameFormat.HEADER_BYTES, segment.bytes - offset)));
            } catch (Disk.FullException ignored) {
                // This file system copies on write, and then it had no room for the header either.
            }
        }
        segments.measure();
    }

    /** A sync that changes a file's size costs a second write and flush, which matters only beside a small frame. */
    private long prepareAhead(Disk.File file, long size, int frameBytes) throws IOException {
        int segmentBytes = segments.usualBytes;
        long ahead =
                Math.min(Math.min(MAX_ZEROS_BYTES, segmentBytes / 4), segmentBytes - size) & -identity.sectorBytes();
        if (frameBytes > ahead / 8 || !reserve.isKept()) {
            return size;
        }
        try {
            file.write(size, zeros((int) ahead));
            return size + ahead;
        } catch (Disk.FullException e) {
            file.truncate(size);
            return size;
        }
    }

    private ByteBuffer zeros(int bytes) {
        return zeros.clear().limit(bytes);
    }
}
