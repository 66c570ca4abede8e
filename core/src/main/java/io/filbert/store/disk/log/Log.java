package io.filbert.store.disk.log;

import io.filbert.store.disk.log.LogSegment.State;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Which pages of a device are in use. Thread-safe; its lock is never held during I/O, except to truncate.
 *
 * <p>Entries may fill 85% of the segments. Cleaning takes the one with the lowest live share, and none above 90%, so it
 * writes at most nine bytes for each that it frees.
 */
public final class Log {
    public static final int PAGE_BITS = 29;
    public static final long MAX_CAPACITY_BYTES = (long) Device.PAGE_BYTES << PAGE_BITS;

    private static final int MIN_SEGMENTS = 64;
    private static final int USUAL_SEGMENTS = 256;
    private static final int MAX_SEGMENT_BYTES = 64 << 20;
    private static final int MAX_ENTRY_BYTES = 1 << 20;
    private static final int MAX_GROWTH = 8;
    private static final int FILL_PERCENT = 85;
    private static final int MAX_CLEANED_PERCENT = 90;

    /** Free or open, and so not counted as room. */
    private static final int SPARE_SEGMENTS = 12;

    /** Only cleaning may take the last few free segments. It starts when there are twice as many. */
    private static final int CLEANING_SEGMENTS = 3;

    private static final long RETRY_MILLIS = 5000;

    final Device device;
    final Dictionaries dictionaries;
    final LongAdder writtenBytes = new LongAdder();
    final LongAdder rawBytes = new LongAdder();
    final LongAdder cleanedBytes = new LongAdder();
    final LongAdder pageReads = new LongAdder();
    final LongAdder errors = new LongAdder();

    private final int segmentShift;
    private final LogSegment[] segments;
    private final BitSet taken = new BitSet();

    /** By size class. */
    private final @Nullable LogSegment[] open = new LogSegment[Integer.SIZE];

    private volatile long capacityBytes;
    private volatile long liveBytes;
    private volatile long liveEntries;

    /** The segments that the device may hold bytes of. */
    private int fileSegments;

    /** What cleaning may use. Until a shrink is done that is the old capacity, since all below the new may be taken. */
    private int cleaningLimit;

    private boolean cleaning;

    /**
     * What has happened so far.
     *
     * @param rawBytes of the entries written for the first time, before compression
     * @param cleanedBytes the part of {@code writtenBytes} that cleaning wrote
     * @param pageReads for requests, not for cleaning
     */
    public record Stats(
            long entries, long writtenBytes, long rawBytes, long cleanedBytes, long pageReads, long errors) {}

    public Log(Device device, long capacityBytes, boolean useDictionary) {
        this(
                device,
                capacityBytes,
                Math.min(Long.highestOneBit(capacityBytes / USUAL_SEGMENTS), MAX_SEGMENT_BYTES),
                useDictionary);
    }

    /** A log that is to be {@linkplain #load loaded} has the saved one's segment size, and at least its capacity. */
    public Log(Device device, long capacityBytes, long segmentBytes, boolean useDictionary) {
        this.device = device;
        this.capacityBytes = capacityBytes;
        dictionaries = new Dictionaries(useDictionary);
        segmentShift = Long.numberOfTrailingZeros(Math.max(segmentBytes / Device.PAGE_BYTES, 4));
        segments = new LogSegment[(int) (Math.min(MAX_GROWTH * capacityBytes, MAX_CAPACITY_BYTES) / segmentBytes())];
        Arrays.setAll(segments, LogSegment::new);
        cleaningLimit = limit();
    }

    public long capacityBytes() {
        return capacityBytes;
    }

    public long minCapacityBytes() {
        return MIN_SEGMENTS * segmentBytes();
    }

    public long maxCapacityBytes() {
        return segments.length * segmentBytes();
    }

    /** What live entries may take of a capacity. */
    public long usableBytes(long ofCapacityBytes) {
        return Math.max(0, ofCapacityBytes - SPARE_SEGMENTS * segmentBytes()) / 100 * FILL_PERCENT;
    }

    /** With their share of padding. */
    public long liveBytes() {
        return liveBytes;
    }

    public int maxRecordBytes() {
        return (int) Math.min(MAX_ENTRY_BYTES, segmentBytes() / 4);
    }

    public Stats stats() {
        return new Stats(
                liveEntries, writtenBytes.sum(), rawBytes.sum(), cleanedBytes.sum(), pageReads.sum(), errors.sum());
    }

    /** Cleaning then empties what lies beyond it. */
    public synchronized void resize(long newCapacityBytes) {
        capacityBytes = newCapacityBytes;
        cleaningLimit = Math.max(cleaningLimit, limit());
    }

    /** Cuts the device down to the capacity if nothing lies beyond it any more, and says whether it is within it. */
    public synchronized boolean truncate() throws IOException {
        if (fileSegments > limit() && taken.length() <= limit()) {
            device.truncate(limit() * segmentBytes());
            fileSegments = limit();
        }
        if (fileSegments <= limit()) {
            cleaningLimit = limit();
        }
        return fileSegments <= limit();
    }

    /** Whether new entries can be written without cleaning first. */
    public synchronized boolean hasFreeSegment() {
        return freeSegments() > CLEANING_SEGMENTS;
    }

    /** See {@link LogSegment#weightBytes}. This and the next two need a page that holds a live entry. */
    public int weightBytes(int page) {
        return segmentOf(page).weightBytes;
    }

    /** At least the size of an entry there, and at most twice that. */
    public int entryBytes(int page) {
        return 1 << segmentOf(page).sizeClass;
    }

    public DiskPlace placeOf(int page, int fingerprint) {
        return new DiskPlace(page, segmentOf(page).generation, fingerprint);
    }

    /** Says that an entry of this page is dead. */
    public synchronized void release(int page) {
        LogSegment segment = segmentOf(page);
        change(segment, 0, 0, -1);
        freeIfEmpty(segment);
    }

    /** Frees what an earlier process has left on the device, and this log has no use for. */
    public synchronized void trim() throws IOException {
        device.truncate(fileSegments * segmentBytes());
    }

    /** The bytes that the device may hold. */
    public synchronized long extentBytes() {
        return fileSegments * segmentBytes();
    }

    /** Nothing is being written. */
    public synchronized void save(ImageOutput out) throws IOException {
        out.writeInt(fileSegments);
        for (int number = 0; number < fileSegments; number++) {
            segments[number].save(out);
        }
        dictionaries.save(out);
    }

    public synchronized void load(ImageInput in) throws IOException {
        fileSegments = in.readInt();

        long bytes = 0;
        long entries = 0;
        for (int number = 0; number < fileSegments; number++) {
            LogSegment segment = segments[number];
            segment.load(in);
            taken.set(number, segment.state != State.FREE);
            bytes += segment.liveBytes();
            entries += segment.liveEntries;
            if (segment.state == State.OPEN) {
                open[segment.sizeClass] = segment;
            }
            freeIfEmpty(segment);
        }
        liveBytes = bytes;
        liveEntries = entries;
        dictionaries.load(in);
    }

    static int sizeClassOf(int entryBytes) {
        return Math.max(6, Integer.SIZE - Integer.numberOfLeadingZeros(entryBytes - 1));
    }

    LogSegment segmentOf(int page) {
        return segments[page >>> segmentShift];
    }

    int firstPageOf(LogSegment segment) {
        return segment.number << segmentShift;
    }

    /** Returns the first page for a block, whose entries are live from now on, or {@link WriteBatch#NO_PAGE}. */
    synchronized int reserve(int sizeClass, int pages, int entries, int weightBytes, boolean forCleaning) {
        LogSegment segment = open[sizeClass];
        if (segment != null && segment.usedPages + pages > 1 << segmentShift) {
            seal(segment);
            segment = null;
        }
        if (segment == null) {
            int number = taken.nextClearBit(0);
            if (forCleaning ? number >= cleaningLimit : !hasFreeSegment()) {
                return WriteBatch.NO_PAGE;
            }
            taken.set(number);
            fileSegments = Math.max(fileSegments, number + 1);
            segment = segments[number];
            segment.state = State.OPEN;
            segment.sizeClass = sizeClass;
            segment.weightBytes = weightBytes;
            open[sizeClass] = segment;
        }
        int page = firstPageOf(segment) + segment.usedPages;
        change(segment, pages, entries, entries);
        return page;
    }

    /** Returns the segment that should be cleaned now, if any. It is the caller's until {@link #endCleaning}. */
    synchronized @Nullable LogSegment beginCleaning(long nowMillis) {
        // Several at once could use up the free segments with none emptied.
        if (cleaning) {
            return null;
        }
        boolean shortOfRoom = freeSegments() < 2 * CLEANING_SEGMENTS;
        LogSegment best = null;
        for (int number = taken.nextSetBit(shortOfRoom ? 0 : limit());
                number >= 0;
                number = taken.nextSetBit(number + 1)) {
            LogSegment segment = segments[number];
            if (number >= limit() && segment.state == State.OPEN) {
                seal(segment);
            }
            if (segment.state == State.SEALED
                    && segment.retryAtMillis <= nowMillis
                    && (!shortOfRoom || number < limit())
                    && (best == null || segment.liveBytes() < best.liveBytes())) {
                best = segment;
            }
        }
        if (best == null
                || (shortOfRoom && best.liveEntries * 100L > best.writtenEntries * (long) MAX_CLEANED_PERCENT)) {
            return null;
        }
        best.state = State.CLEANING;
        cleaning = true;
        return best;
    }

    synchronized boolean isEmpty(LogSegment segment) {
        return segment.liveEntries == 0;
    }

    synchronized void endCleaning(LogSegment segment, long nowMillis) {
        cleaning = false;
        segment.state = State.SEALED;
        segment.retryAtMillis = nowMillis + RETRY_MILLIS;
        freeIfEmpty(segment);
    }

    private void seal(LogSegment segment) {
        open[segment.sizeClass] = null;
        segment.state = State.SEALED;
        segment.blockPages = segment.usedPages;
        // Its unused end is lost until it is freed.
        change(segment, (1 << segmentShift) - segment.usedPages, 0, 0);
        freeIfEmpty(segment);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only ever under the lock.
    private void change(LogSegment segment, int pages, int written, int live) {
        long before = segment.liveBytes();
        segment.usedPages += pages;
        segment.writtenEntries += written;
        segment.liveEntries += live;
        liveBytes += segment.liveBytes() - before;
        liveEntries += live;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void freeIfEmpty(LogSegment segment) {
        if (segment.liveEntries == 0 && segment.state == State.SEALED) {
            segment.state = State.FREE;
            segment.generation++;
            segment.usedPages = 0;
            segment.writtenEntries = 0;
            segment.retryAtMillis = 0;
            taken.clear(segment.number);
        }
    }

    private int freeSegments() {
        return limit() - (taken.length() <= limit() ? taken : taken.get(0, limit())).cardinality();
    }

    private int limit() {
        return (int) (capacityBytes / segmentBytes());
    }

    public long segmentBytes() {
        return (long) Device.PAGE_BYTES << segmentShift;
    }
}
