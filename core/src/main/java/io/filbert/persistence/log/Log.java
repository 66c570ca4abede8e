package io.filbert.persistence.log;

import static java.util.Objects.requireNonNullElse;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A member's log: frames at rising addresses, in segment files. After any crash it holds a prefix of what was appended,
 * with all that was synced.
 *
 * <p>One thread appends, and any may call the other methods meanwhile. Locks are taken in the order {@code syncLock},
 * {@link Appender}, {@link Segments}. Once a write or sync has failed, all later ones do: the kernel may have dropped the
 * pages.
 */
public final class Log implements AutoCloseable {
    /** What {@link #append} returns when the disk has no room. */
    public static final long FULL = -1;

    public static final int DEFAULT_SEGMENT_BYTES = 16 << 20;
    public static final int MAX_FRAME_BYTES = 1 << 30;

    static final String WAY_ON = "Restore the directory from a copy. Or move it away, and the member starts empty and"
            + " gets what the other members hold.";

    private final Disk disk;
    private final Identity identity;
    private final Reserve reserve;
    private final Segments segments;
    private final Appender appender;
    private final Object syncLock = new Object();

    /** Written under syncLock. */
    private volatile Anchor anchor;

    private volatile long stateFileBytes;
    private volatile @Nullable IOException failure;

    private Log(Disk disk, int segmentBytes, Recovery.Result found) throws IOException {
        this.disk = disk;
        anchor = found.anchor();
        identity = anchor.identity();
        reserve = new Reserve(disk, segmentBytes);
        segments = new Segments(disk, reserve, segmentBytes, found.segments(), anchor.synced());
        appender = new Appender(disk, identity, segments, reserve);
        if (disk.list().contains(StateFile.NAME)) {
            try (Disk.File state = disk.open(StateFile.NAME)) {
                stateFileBytes = state.size();
            }
            reserve.keepForState(stateFileBytes);
        }
        reserve.regain();
        segments.measure();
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
        return segments.end();
    }

    /** What the files take, but for those that were set aside as damaged. */
    public long bytes() {
        return segments.fileBytes() + stateFileBytes + reserve.bytes();
    }

    /** What can still be appended without the reserve, by the file system's last word. It makes no system call. */
    public long roomBytes() {
        return segments.roomBytes();
    }

    /**
     * Writes one frame, without a sync. The buffers' positions do not change. Direct ones are written without a copy.
     *
     * @return the frame's address, or {@link #FULL}, in which case the log is as it was
     */
    public long append(ByteBuffer... payload) {
        long payloadBytes = 0;
        for (ByteBuffer part : payload) {
            payloadBytes += part.remaining();
        }
        if (payloadBytes > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of " + payloadBytes + " bytes is above the limit of 1 GiB");
        }
        try {
            requireSound();
            long address = appender.append(payload, (int) payloadBytes);
            if (address == FULL && segments.deleteSpares()) {
                address = appender.append(payload, (int) payloadBytes);
            }
            if (address == FULL) {
                noteRefusal(payloadBytes);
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
                if (appender.sync()) {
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
        try {
            new LogReader(disk, identity, segments.all()).read(Math.max(from, start()), end(), visitor);
        } catch (IOException e) {
            throw unusable(disk, e);
        }
    }

    /**
     * Gives up the segments that lie wholly below an address. The caller has synced all that replaces them. A segment in
     * which {@link #read} found damage is renamed and kept.
     */
    public void freeBefore(long address) {
        freeBefore(address, Integer.MAX_VALUE);
    }

    /** Likewise, but only the oldest few, since syncs wait meanwhile. Returns false if more are left. */
    public boolean freeBefore(long address, int maxSegments) {
        synchronized (syncLock) {
            try {
                requireSound();
                List<Segment> below = segments.upTo(Math.min(address, appender.synced()));
                boolean takesAll = below.size() - 1 <= maxSegments;
                free(takesAll ? below : below.subList(0, maxSegments + 1));
                return takesAll;
            } catch (IOException e) {
                throw fail("free a segment of", e);
            }
        }
    }

    /** Gives the reserve's room to the log. {@link #freeBefore} and {@link #regainReserve} take it back if they can. */
    public void useReserve() {
        try {
            reserve.releaseForLog();
            segments.measure();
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
                segments.deleteSpares();
                if (segments.assumesQuota()) {
                    tryBeyondQuota();
                } else {
                    reserve.regain();
                }
            }
            segments.measure();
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
                synchronized (appender) {
                    segments.deleteSpares();
                    reserve.releaseAll();
                    StateFile.save(disk, identity, state);
                    keepRoomForState(state);
                }
            }
            segments.measure();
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
                        appender.sync();
                        saveAnchor(anchor.start());
                        segments.deleteSpares();
                    }
                } finally {
                    failure = requireNonNullElse(failure, new IOException("the log is closed"));
                    appender.closeFiles();
                }
            } catch (IOException e) {
                throw fail("close", e);
            }
        }
    }

    /** The file system's word on its room leaves out a user's quota, which shows only in a refusal. */
    private void noteRefusal(long payloadBytes) {
        if (disk.usableBytes() > payloadBytes + segments.usualBytes) {
            synchronized (appender) {
                segments.assumeQuota();
            }
        }
    }

    /** Appends wait, since the trial takes all the room that there is. */
    private void tryBeyondQuota() throws IOException {
        synchronized (appender) {
            if (reserve.regainByTrial()) {
                segments.forgetQuota();
            }
        }
    }

    /** Frees all but the last of the oldest segments. */
    private void free(List<Segment> below) throws IOException {
        long start = below.isEmpty() ? start() : below.get(below.size() - 1).start;
        if (start == start()) {
            return;
        }
        List<Segment> freed = below.subList(0, below.size() - 1);
        // An open deletes what lies below the anchor's start, so the damaged files go first.
        for (Segment segment : freed) {
            if (segment.damaged) {
                Recovery.setAside(disk, segment);
                disk.syncDirectory();
            }
        }
        saveAnchor(start);
        segments.free(freed);
        regainReserve();
    }

    private void saveAnchor(long start) throws IOException {
        Anchor next = new Anchor(identity, start, appender.synced());
        if (!next.equals(anchor)) {
            next.save(disk);
            anchor = next;
        }
    }

    private void keepRoomForState(byte[] state) throws IOException {
        stateFileBytes = StateFile.bytesFor(identity, state.length);
        reserve.keepForState(stateFileBytes);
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
