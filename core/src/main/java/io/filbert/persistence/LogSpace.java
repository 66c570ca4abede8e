package io.filbert.persistence;

import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.persistence.log.Log;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to compact, when writers have to wait for that, and when the disk is full. Confined to the compactor, but
 * for the figures that it publishes.
 *
 * <p>The log is needed from the oldest <em>base</em>, where a partition's last complete copy begins. Copying only adds to
 * the log until that base moves, and after a bulk load all bases lie at the start. So what counts is not the log's length
 * but its <em>peak</em>: the greatest length that it would reach if all partitions were copied now, the oldest first.
 */
final class LogSpace {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    // Compaction begins at one peak and holds writers back at the other, as multiples of the live bytes plus segments.
    private static final double START_FACTOR = 1.7;
    private static final int START_SEGMENTS = 2;
    private static final double LIMIT_FACTOR = 2.1;
    private static final int LIMIT_SEGMENTS = 4;

    /** Above the limit, writers may log one byte for so many that are copied. */
    private static final int COPIED_PER_WRITTEN = 4;

    /** So the log can pass the limit by that part of one round of copies. */
    private static final double MAX_FACTOR = LIMIT_FACTOR + 1.0 / COPIED_PER_WRITTEN;

    /** About what an entry takes in the log beyond what it takes in the store. */
    private static final int EXTRA_BYTES_PER_ENTRY = 8;

    private static final long MEASURE_NANOS = 20_000_000;
    private static final long MEASURE_NANOS_PER_OBJECT = 100_000;

    volatile long liveBytes;
    volatile long freeBytes;

    /** Writers wait while the log's end is beyond this. */
    private volatile long allowedEnd;

    private final Log log;
    private final Journal.Settings settings;

    /** What can still reach the log after growth has been refused. */
    private final long slackBytes;

    private final long lastBytes;

    // By partition. The store's figures miss locks and are too low for compressed entries, so each copy corrects them.
    private final long[] bases;
    private final long[] estimates;
    private final long[] estimatesAtCopy;
    private final long[] bytesAtCopy;

    /** The partitions by their bases. */
    private int[] order;

    private long nextMeasureNanos;
    private long nextMeasureEnd;
    private boolean due;
    private boolean tight;

    /** What has to be copied to keep up with the changes so far. */
    private long owedBytes;

    private long lastChangeBytes;

    private boolean hasRoomToCopy = true;
    private boolean wasFull;

    LogSpace(Log log, Journal.Settings settings, int partitionCount, int laneCount) {
        this.log = log;
        this.settings = settings;
        slackBytes = settings.segmentBytes() + 2L * laneCount * settings.laneBytes();
        lastBytes = settings.segmentBytes() / 8;
        bases = new long[partitionCount];
        estimates = new long[partitionCount];
        estimatesAtCopy = new long[partitionCount];
        bytesAtCopy = new long[partitionCount];
        order = IntStream.range(0, partitionCount).toArray();
    }

    /** For any thread. */
    boolean holdsWritersBack() {
        return log.end() > allowedEnd;
    }

    /** For any thread. What is left then is for clears, and for the compaction that frees the disk after them. */
    boolean takesRemovals() {
        return log.keepsReserve() || log.roomBytes() > lastBytes;
    }

    /** For any thread. What is left then is for that compaction, and for marks and all else that takes no admission. */
    boolean takesClears() {
        return log.keepsReserve() || log.roomBytes() > lastBytes / 3;
    }

    boolean hurries() {
        return tight || owedBytes > 0 || holdsWritersBack();
    }

    boolean isDue() {
        return due;
    }

    /** A compaction that could not end would only use up what removals need. */
    boolean hasRoomToCopy() {
        return hasRoomToCopy;
    }

    int oldest() {
        return order[0];
    }

    long oldestBase() {
        return bases[order[0]];
    }

    long[] bases() {
        return bases.clone();
    }

    void setBases(long[] addresses) {
        System.arraycopy(addresses, 0, bases, 0, bases.length);
        order = Arrays.stream(order)
                .boxed()
                .sorted(Comparator.comparingLong(partition -> bases[partition]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** Takes a complete copy, which is the newest. */
    void noteCopy(ObjectStore objects, int partition, long base, long bytes) {
        int place = 0;
        while (order[place] != partition) {
            place++;
        }
        System.arraycopy(order, place + 1, order, place, order.length - 1 - place);
        order[order.length - 1] = partition;
        bases[partition] = base;
        estimates[partition] = objects.all().stream()
                .mapToLong(object -> estimate(object, partition))
                .sum();
        estimatesAtCopy[partition] = estimates[partition];
        bytesAtCopy[partition] = bytes;
    }

    /** Credits writers with a chunk of a copy. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the compactor writes it.
    void noteChunk(long bytes) {
        allowedEnd += bytes + bytes / COPIED_PER_WRITTEN;
        owedBytes = Math.max(0, owedBytes - bytes);
    }

    /**
     * Renews all decisions.
     *
     * @param copiedBytes how far the partition {@code copying} has been copied
     * @param changeBytes all that the log has grown by, but for copies
     * @param stuck whether compaction cannot go on, so that it is no use waiting for it
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // As above.
    void plan(ObjectStore objects, int copying, long copiedBytes, long changeBytes, boolean stuck) {
        long end = log.end();
        measure(objects, end);
        long live = 0;
        long toCopy = 0;
        long peak = 0;
        for (int partition : order) {
            long bytes = liveBytesOf(partition);
            live += bytes;
            toCopy += partition == copying ? Math.max(0, bytes - copiedBytes) : bytes;
            peak = Math.max(peak, end + toCopy - bases[partition]);
        }
        liveBytes = live;
        long segment = settings.segmentBytes();
        long length = end - oldestBase();
        long start = (long) (START_FACTOR * live) + START_SEGMENTS * segment;
        long limit = (long) (LIMIT_FACTOR * live) + LIMIT_SEGMENTS * segment;

        // The room that is left at the peak. Only whole segments are freed on the way there.
        long room = log.roomBytes();
        long spare = room - Math.min(toCopy, peak - length + segment);
        boolean keepsReserve = log.keepsReserve();

        hasRoomToCopy = spare + (keepsReserve ? segment / 2 : 0) > lastBytes / 8;

        long underQuota =
                (long) ((end - log.start() + room - slackBytes - LIMIT_SEGMENTS * segment) / MAX_FACTOR) - live;
        boolean canCopy = !stuck && hasRoomToCopy;
        // What compaction will free counts as room, since writers wait for it.
        setFreeBytes(keepsReserve ? Math.max(0, canCopy ? underQuota : Math.min(underQuota, spare - slackBytes)) : 0);

        tight = (spare < 2 * slackBytes || !keepsReserve) && length > live + live / 8 + segment;
        due = peak > start || tight;
        // The nearer the limit, the more is copied for each change. A log that does not grow can wait.
        double urgency = Math.max(0, Math.min(1, (double) (peak - start) / (limit - start)));
        owedBytes = due
                ? Math.min(segment, owedBytes + (long) ((changeBytes - lastChangeBytes) * urgency * COPIED_PER_WRITTEN))
                : 0;
        lastChangeBytes = changeBytes;
        // Writers stop there until the next plan, which may find the disk full.
        long roomEnd = end + Math.max(spare - slackBytes, settings.laneBytes());
        if (!canCopy) {
            allowedEnd = roomEnd;
        } else if (peak <= limit) {
            allowedEnd = Math.min(roomEnd, end + limit - peak);
        } else {
            allowedEnd = Math.min(allowedEnd, end + settings.laneBytes());
        }
    }

    private void setFreeBytes(long bytes) {
        freeBytes = bytes;
        if (bytes == 0 && !wasFull) {
            wasFull = true;
            LOG.error(
                    "The disk of the persistence directory {} is full. Writes that add data are refused until entries are removed or there is more room",
                    settings.directory());
        } else if (bytes > settings.segmentBytes() && wasFull) {
            wasFull = false;
            LOG.info("The disk of the persistence directory {} has room again", settings.directory());
        }
    }

    private long liveBytesOf(int partition) {
        long estimate = estimates[partition];
        long atCopy = estimatesAtCopy[partition];
        return estimate >= atCopy
                ? bytesAtCopy[partition] + estimate - atCopy
                : (long) ((double) bytesAtCopy[partition] * estimate / atCopy);
    }

    /** It takes no lock, and its time grows with the number of objects, so it is done only now and then. */
    private void measure(ObjectStore objects, long end) {
        long nowNanos = settings.nanoClock().getAsLong();
        if (end < nextMeasureEnd && nowNanos - nextMeasureNanos < 0) {
            return;
        }
        Arrays.fill(estimates, 0);
        int count = 0;
        for (StoredObject object : objects.all()) {
            count++;
            for (int partition = 0; partition < estimates.length; partition++) {
                estimates[partition] += estimate(object, partition);
            }
        }
        nextMeasureEnd = end + settings.segmentBytes() / 2;
        nextMeasureNanos = nowNanos + MEASURE_NANOS + count * MEASURE_NANOS_PER_OBJECT;
    }

    private static long estimate(StoredObject object, int partition) {
        long entries = object.keyspace().size(partition);
        return entries == 0 || !object.isRecorded(partition)
                ? 0
                : object.keyspace().bytes(partition) + EXTRA_BYTES_PER_ENTRY * entries + object.nameBytes.length;
    }
}
