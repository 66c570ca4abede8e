package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A member's log: frames at rising addresses, in segment files. After any crash it holds a prefix of what was appended,
 * with all that was synced.
 *
 * <p>An append is one gathering write, and a sync is one fdatasync. The file system's journal stays out of most syncs,
 * because freed segments are written over, and a new one is filled with zeros a little ahead of small frames.
 *
 * <p>Frames lie back to back, but the first after a sync begins a new sector, since a power cut can ruin a sector that is
 * being written. The disk writes a whole sector for each sync anyway. Keeping a second copy of the last sector would save
 * the padding, but add a write to each sync.
 *
 * <p>One thread appends, and any may call the other methods meanwhile. {@code syncLock} is taken before {@code this}, which
 * is never held during a sync. Once a write or sync has failed, all later ones do: the kernel may have dropped the pages.
 */
public final class Log implements AutoCloseable {
    /** What {@link #append} returns when the disk has no room. */
    public static final long FULL = -1;

    public static final int DEFAULT_SEGMENT_BYTES = 16 << 20;
    public static final int MAX_FRAME_BYTES = 1 << 30;

    static final String WAY_ON = "Restore the directory from a copy. Or move it away, and the member starts empty and"
            + " gets what the other members hold.";

    private static final int MAX_SPARES = 2;
    private static final int MAX_ZEROS_BYTES = 256 << 10;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(MAX_ZEROS_BYTES);

    private final Disk disk;
    private final Identity identity;
    private final int segmentBytes;
    private final Reserve reserve;
    private final Object syncLock = new Object();

    // Guarded by this.
    private final List<Segment> segments;
    private final ArrayDeque<Segment> spares = new ArrayDeque<>();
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

    private long grownBytes;

    /** Written under syncLock. */
    private volatile Anchor anchor;

    private volatile long end;
    private volatile long synced;
    private volatile long segmentFileBytes;
    private volatile long stateFileBytes;

    /** What the files have beyond the log's end, spares included. */
    private volatile long unusedBytes;

    private volatile long usableBytes;
    private volatile @Nullable IOException failure;

    private Log(Disk disk, int segmentBytes, Recovery.Result found) throws IOException {
        this.disk = disk;
        this.segmentBytes = segmentBytes;
        anchor = found.anchor();
        identity = anchor.identity();
        format = new FrameFormat(identity.salt());
        segments = new ArrayList<>(found.segments());
        end = anchor.synced();
        synced = end;
        sealed = end;
        reserve = new Reserve(disk, segmentBytes);
        if (disk.list().contains(StateFile.NAME)) {
            try (Disk.File state = disk.open(StateFile.NAME)) {
                stateFileBytes = state.size();
            }
            reserve.keepForState(stateFileBytes);
        }
        reserve.regain();
        measure();
    }

    /**
     * Opens the directory's log, or begins one, and cuts off a torn tail. Closing the log closes the disk.
     *
     * @param random gives a new directory its id
     * @throws PersistenceException if a file is of a newer format, another partition count or another directory, or
     *     cannot be read
     */
    public static Log open(Disk disk, int partitionCount, int segmentBytes, RandomGenerator random) {
        if (segmentBytes < disk.sectorBytes() || segmentBytes % disk.sectorBytes() != 0) {
            throw new IllegalArgumentException("a segment must be whole sectors, not " + segmentBytes + " bytes");
        }
        try {
            return new Log(disk, segmentBytes, Recovery.run(disk, partitionCount, random));
        } catch (IOException e) {
            throw unusable(disk, e);
        }
    }

    public UUID directoryId() {
        return identity.directory();
    }

    /** No frame lies below this address. */
    public long start() {
        return anchor.start();
    }

    /** All frames lie below this address, and the next will lie at or above it. */
    public long end() {
        return end;
    }

    /** What the files take, but for those that were set aside as damaged. */
    public long bytes() {
        return segmentFileBytes + stateFileBytes + reserve.bytes();
    }

    /** What can still be appended without the reserve, by the file system's last word. It makes no system call. */
    public long roomBytes() {
        return unusedBytes + Math.max(0, usableBytes);
    }

    /**
     * Writes one frame, without a sync. The buffers' positions do not change. Direct ones are written without a copy.
     *
     * @return the frame's address, or {@link #FULL}, in which case the log is as it was
     */
    public synchronized long append(ByteBuffer... payload) {
        long payloadBytes = 0;
        for (ByteBuffer part : payload) {
            payloadBytes += part.remaining();
        }
        if (payloadBytes > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of " + payloadBytes + " bytes is above the limit of 1 GiB");
        }
        try {
            requireSound();
            long address = tryAppend(payload, (int) payloadBytes);
            if (address == FULL && deleteSpares()) {
                address = tryAppend(payload, (int) payloadBytes);
            }
            return address;
        } catch (IOException e) {
            throw fail("write", e);
        }
    }

    /** Makes all frames safe that were appended before the call. */
    public void sync() {
        synchronized (syncLock) {
            try {
                requireSound();
                if (syncFrames()) {
                    // From now on, the loss of the new segment is noticed.
                    saveAnchor(anchor.start());
                }
            } catch (IOException e) {
                throw fail("sync", e);
            }
        }
    }

    /**
     * Reads the frames at and above an address. Several threads may read at once, but none while frames are appended.
     *
     * @param from a frame's address, or what {@link #start} or {@link #end} once returned
     */
    public void read(long from, FrameVisitor visitor) {
        List<Segment> all;
        synchronized (this) {
            all = List.copyOf(segments);
        }
        long reached = Math.max(from, start());
        try (FrameCursor frames = new FrameCursor(disk, identity, all, reached)) {
            while (reached < end && frames.next() && frames.end() <= end) {
                if (frames.previousEnd() > reached) {
                    visitor.damage(reached, markDamage(all, reached, frames.previousEnd()));
                }
                reached = frames.end();
                visitor.frame(frames.address(), frames.payload());
            }
        } catch (IOException e) {
            throw unusable(disk, e);
        }
        if (reached < end) {
            visitor.damage(reached, markDamage(all, reached, end));
        }
    }

    /**
     * Gives up the segments that lie wholly below an address. The caller has synced all that replaces them. A segment in
     * which {@link #read} found damage is renamed and kept.
     */
    public void freeBefore(long address) {
        synchronized (syncLock) {
            try {
                requireSound();
                free(Math.min(address, synced));
            } catch (IOException e) {
                throw fail("free a segment of", e);
            }
        }
    }

    /** Gives the reserve's room to the log. {@link #freeBefore} and {@link #regainReserve} take it back if they can. */
    public void useReserve() {
        try {
            reserve.releaseForLog();
            measure();
        } catch (IOException e) {
            throw fail("use the reserve of", e);
        }
    }

    public boolean keepsReserve() {
        return reserve.isKept();
    }

    /** Asks the file system for its room again, since others change it too, and refills the reserve if there is enough. */
    public void regainReserve() {
        try {
            if (!reserve.isKept()) {
                deleteSpares();
                reserve.regain();
            }
            measure();
        } catch (IOException e) {
            throw fail("refill the reserve of", e);
        }
    }

    /** Replaces the state, atomically and synced. One thread at a time may call it. */
    public void saveState(byte[] state) {
        try {
            requireSound();
            try {
                StateFile.save(disk, identity, state);
                keepRoomForState(state);
            } catch (Disk.FullException full) {
                // Appends wait, or they would take the room.
                synchronized (this) {
                    deleteSpares();
                    reserve.releaseAll();
                    StateFile.save(disk, identity, state);
                    keepRoomForState(state);
                }
            }
            usableBytes = disk.usableBytes();
        } catch (IOException e) {
            throw fail("save the state of", e);
        }
    }

    /** Returns null if none was ever saved. */
    public byte @Nullable [] loadState() {
        try {
            return StateFile.load(disk, identity);
        } catch (IOException e) {
            throw unusable(disk, e);
        }
    }

    /** Syncs, and records the end, so that damage even to the last frame is not taken for a torn tail. */
    @Override
    public void close() {
        synchronized (syncLock) {
            try (disk) {
                try {
                    if (failure == null) {
                        syncFrames();
                        saveAnchor(anchor.start());
                        deleteSpares();
                    }
                } finally {
                    closeFiles();
                }
            } catch (IOException e) {
                throw fail("close", e);
            }
        }
    }

    private long tryAppend(ByteBuffer[] payload, int payloadBytes) throws IOException {
        int frameBytes = FrameFormat.frameBytes(payloadBytes);
        boolean followsSync = sealed == end;
        long address = followsSync ? identity.sectorAfter(end) : end;
        Disk.File file = active;
        if (file == null || (last().start < end && address + frameBytes > last().start + segmentBytes)) {
            file = beginSegment();
            if (file == null) {
                return FULL;
            }
        }
        Segment segment = last();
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
            return FULL;
        }
        long size = Math.max(segment.bytes, writeTo);
        if (size > segment.bytes && followsSync) {
            size = prepareAhead(file, size, frameBytes);
        }
        long previousEnd = end;
        end = address + frameBytes;
        account(segment, size, end - previousEnd);
        return address;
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
        measure();
    }

    /** A sync that changes a file's size costs a second write and flush, which matters only beside a small frame. */
    private long prepareAhead(Disk.File file, long size, int frameBytes) throws IOException {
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

    /** Returns null if the disk is full. Nothing is synced here: the next sync sees to the file and its name. */
    private Disk.@Nullable File beginSegment() throws IOException {
        Segment spare = spares.peek();
        Segment segment = new Segment(identity.sectorAfter(end), spare == null ? 0 : spare.bytes);
        Disk.File file;
        try {
            if (spare == null) {
                file = disk.create(segment.name());
            } else {
                disk.rename(spare.name(), segment.name());
                spares.remove();
                file = disk.open(segment.name());
            }
        } catch (Disk.FullException e) {
            measure();
            return null;
        }
        if (active != null) {
            filled.add(active);
        }
        active = file;
        segments.add(segment);
        hasNewSegment = true;
        measure();
        return file;
    }

    /** Returns whether a segment was begun since the last sync. */
    private boolean syncFrames() throws IOException {
        long target;
        boolean hadNewSegment;
        List<Disk.File> earlier;
        Disk.File current;
        synchronized (this) {
            target = end;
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

    private void free(long address) throws IOException {
        List<Segment> freed = new ArrayList<>();
        long start = anchor.start();
        synchronized (this) {
            for (int i = 0; i < segments.size() && segments.get(i).start <= address; i++) {
                start = segments.get(i).start;
                if (i > 0) {
                    freed.add(segments.get(i - 1));
                }
            }
        }
        if (start == anchor.start()) {
            return;
        }
        // An open deletes what lies below the anchor's start, so the damaged files go first.
        for (Segment segment : freed) {
            if (segment.damaged) {
                Recovery.setAside(disk, segment);
                disk.syncDirectory();
            }
        }
        saveAnchor(start);
        List<Segment> surplus = new ArrayList<>();
        synchronized (this) {
            segments.subList(0, freed.size()).clear();
            for (Segment segment : freed) {
                if (!segment.damaged) {
                    (isWorthKeeping(segment) ? spares : surplus).add(segment);
                }
            }
        }
        for (Segment segment : surplus) {
            disk.delete(segment.name());
        }
        regainReserve();
    }

    /** A spare keeps its old name until it is used. A short log gets one, which is all that it needs. */
    private boolean isWorthKeeping(Segment segment) {
        return spares.size() < Math.min(MAX_SPARES, 1 + segments.size() / 4)
                && segment.bytes >= segmentBytes / 2
                && segment.bytes <= segmentBytes;
    }

    private synchronized boolean deleteSpares() throws IOException {
        if (spares.isEmpty()) {
            return false;
        }
        while (!spares.isEmpty()) {
            disk.delete(spares.remove().name());
        }
        measure();
        return true;
    }

    private void saveAnchor(long start) throws IOException {
        Anchor next = new Anchor(identity, start, synced);
        if (!next.equals(anchor)) {
            next.save(disk);
            anchor = next;
        }
    }

    private void keepRoomForState(byte[] state) throws IOException {
        stateFileBytes = StateFile.bytesFor(identity, state.length);
        reserve.keepForState(stateFileBytes);
    }

    /** Keeps the figures up to date after an append, and asks the file system sixteen times for each segment. */
    private synchronized void account(Segment segment, long size, long advanceBytes) {
        long growth = size - segment.bytes;
        segment.bytes = size;
        segmentFileBytes += growth;
        usableBytes -= growth;
        unusedBytes = Math.max(0, unusedBytes + growth - advanceBytes);
        grownBytes += advanceBytes;
        if (grownBytes >= segmentBytes / 16) {
            measure();
        }
    }

    private synchronized void measure() {
        long spareBytes = spares.stream().mapToLong(spare -> spare.bytes).sum();
        segmentFileBytes = spareBytes
                + segments.stream().mapToLong(segment -> segment.bytes).sum();
        unusedBytes = spareBytes + (active == null ? 0 : Math.max(0, last().start + last().bytes - end));
        usableBytes = disk.usableBytes();
        grownBytes = 0;
    }

    /** Marks the files in which frames were lost between two addresses, and says where that is. */
    private String markDamage(List<Segment> all, long from, long to) {
        Segment first = null;
        for (int i = 0; i < all.size(); i++) {
            Segment segment = all.get(i);
            long next = i + 1 < all.size() ? all.get(i + 1).start : Long.MAX_VALUE;
            // The rest of the sector after a whole frame may be padding.
            long lostFrom = to <= identity.sectorAfter(from) ? from : identity.sectorAfter(from);
            if (segment.start < to && Math.min(next, segment.start + segment.bytes) > lostFrom) {
                segment.damaged = true;
                first = first == null ? segment : first;
            }
        }
        if (first != null) {
            return disk.pathOf(first.name()) + " is damaged at byte " + Math.max(0, from - first.start);
        }
        Segment missing = new Segment(identity.sectorAfter(from), 0);
        Segment before = null;
        for (Segment segment : all) {
            if (segment.start < to) {
                before = segment;
            }
        }
        if (before == null) {
            return disk.pathOf(missing.name()) + " is missing";
        }
        before.damaged = true;
        return disk.pathOf(before.name()) + " ends early, or " + missing.name() + " is missing";
    }

    private synchronized void closeFiles() throws IOException {
        if (failure == null) {
            failure = new IOException("the log is closed");
        }
        if (active != null) {
            filled.add(active);
            active = null;
        }
        while (!filled.isEmpty()) {
            filled.remove(0).close();
        }
    }

    private Segment last() {
        return segments.get(segments.size() - 1);
    }

    private ByteBuffer zeros(int bytes) {
        return zeros.clear().limit(bytes);
    }

    private void requireSound() throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
    }

    private UncheckedIOException fail(String verb, IOException cause) {
        failure = cause;
        return new UncheckedIOException(
                "Cannot " + verb + " the log in " + disk.pathOf("") + ": " + cause.getMessage(), cause);
    }

    private static PersistenceException unusable(Disk disk, IOException cause) {
        String wayOn =
                cause instanceof Disk.FullException ? "Make room on its disk." : "Check its disk and permissions.";
        return new PersistenceException(
                "Cannot use the data directory " + disk.pathOf("") + " (" + cause + "). " + wayOn, cause);
    }
}
