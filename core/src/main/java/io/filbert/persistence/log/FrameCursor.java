package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the whole frames of some segments, and passes over all else. Its user judges what lay between two frames. */
final class FrameCursor implements Closeable {
    /** Small enough to stay in the processor's cache between the read, the checksum and the visitor. */
    private static final int WINDOW_BYTES = 256 << 10;

    private final Disk disk;
    private final Identity identity;
    private final List<Segment> segments;
    private final FrameFormat format;

    private int index;
    private Disk.@Nullable File file;

    /** Holds the log's bytes from windowStart up to its limit. It grows to the largest frame. */
    private ByteBuffer window = ByteBuffer.allocate(0);

    private long windowStart;

    private long address;
    private long end;
    private int at;
    private long unreadableEnd;

    FrameCursor(Disk disk, Identity identity, List<Segment> segments, long from) {
        this.disk = disk;
        this.identity = identity;
        this.segments = segments;
        format = new FrameFormat(identity.salt());
        end = (from + FrameFormat.ALIGNMENT - 1) & -FrameFormat.ALIGNMENT;
    }

    /** Moves to the next whole frame, if there is one. */
    boolean next() throws IOException {
        long from = end;
        for (; index < segments.size(); index++) {
            long first = Math.max(from, segments.get(index).start + FileHeader.BYTES);
            long limit = limit();
            // A frame follows the one before directly, or in the next sector if that one was synced.
            if (isFrame(first, limit) || (isFrame(identity.sectorAfter(first), limit) && previousEnd() <= first)) {
                return true;
            }
            for (long place = first; place + FrameFormat.HEADER_BYTES <= limit; place += FrameFormat.ALIGNMENT) {
                if (isFrame(place, limit)) {
                    return true;
                }
            }
            close();
        }
        return false;
    }

    long address() {
        return address;
    }

    long end() {
        return end;
    }

    /** Where the frame before this one ended when this one was written. */
    long previousEnd() {
        return address - FrameFormat.gap(window, at);
    }

    long synced() {
        return FrameFormat.synced(window, at);
    }

    /** Where the last sector ends that could not be read, or 0. That may be ahead of this frame. */
    long unreadableEnd() {
        return unreadableEnd;
    }

    ByteBuffer payload() {
        return window.slice(at + FrameFormat.HEADER_BYTES, FrameFormat.payloadBytes(window, at))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void close() throws IOException {
        window.limit(0);
        if (file != null) {
            file.close();
            file = null;
        }
    }

    /** A recycled file can reach beyond the start of the next. */
    private long limit() {
        Segment segment = segments.get(index);
        long next = index + 1 < segments.size() ? segments.get(index + 1).start : Long.MAX_VALUE;
        return Math.min(segment.start + segment.bytes, next);
    }

    private boolean isFrame(long place, long limit) throws IOException {
        if (!load(place, FrameFormat.HEADER_BYTES, limit) || !format.isHeader(window, at, place)) {
            return false;
        }
        int frameBytes = FrameFormat.frameBytes(FrameFormat.payloadBytes(window, at));
        if (!load(place, frameBytes, limit) || !format.hasWholePayload(window, at)) {
            return false;
        }
        address = place;
        end = place + frameBytes;
        return true;
    }

    /** Brings bytes into the window, where they begin at {@code at}. Returns false if the segment ends before them. */
    private boolean load(long place, int bytes, long limit) throws IOException {
        if (place + bytes > limit) {
            return false;
        }
        if (place < windowStart || place + bytes > windowStart + window.limit()) {
            Segment segment = segments.get(index);
            if (file == null) {
                file = disk.open(segment.name());
            }
            int wanted = (int) Math.min(limit - place, Math.max(bytes, WINDOW_BYTES));
            boolean overlaps = place >= windowStart && place < windowStart + window.limit();
            window.position(overlaps ? (int) (place - windowStart) : window.limit());
            if (wanted > window.capacity()) {
                // Rounded up, so that frames of rising sizes do not each leave a buffer to the collector.
                int step = Math.max(1, Integer.highestOneBit(wanted) / 4);
                window = ByteBuffer.allocateDirect((wanted + step - 1) & -step)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(window);
            } else {
                window.compact();
            }
            windowStart = place;
            long position = place - segment.start + window.position();
            long badEnd = Sectors.read(file, position, window.limit(wanted), identity.sectorBytes());
            if (badEnd > 0) {
                unreadableEnd = Math.max(unreadableEnd, segment.start + badEnd);
            }
            window.flip();
        }
        at = (int) (place - windowStart);
        return at + bytes <= window.limit();
    }
}
