package io.filbert.persistence;

import io.filbert.persistence.Journal.Step;
import io.filbert.persistence.log.Log;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Takes all that has gathered in the lanes as one batch, appends it, syncs it once if that is asked for, and completes its
 * tickets. It frees the segments that compaction has replaced, once their replacement is synced. One thread writes, and a
 * second may {@link #sync}.
 */
final class BatchWriter {
    /** Sections share a frame up to this size, which is then also what a reader holds. */
    private static final int FRAME_BYTES = 1 << 20;

    /** One round of copies can replace a thousand segments at once, and no batch must wait until all are deleted. */
    static final int FREED_PER_BATCH = 4;

    volatile Journal.Listener listener = new Journal.Listener() {};

    private final Log log;
    private final Journal.Settings settings;
    private final List<Lane> lanes;
    private final PartitionLog[] partitions;
    private final Consumer<Step> wake;
    private final AtomicLong syncedEnd = new AtomicLong();
    private final AtomicLong changeBytes = new AtomicLong();

    // The address below which the log is obsolete: once all is written that the lanes have, once all is synced that is
    // written, and for certain.
    private volatile long obsoleteIfWritten;
    private volatile long obsoleteIfSynced;
    private final AtomicLong obsolete = new AtomicLong();

    // The writer's. A batch stays here while the disk has no room for it.
    private final List<Lane> batch = new ArrayList<>();
    private final List<ByteBuffer> frame = new ArrayList<>();
    private int appendedLanes;
    private long obsoleteAfterBatch;
    private long freed;
    private long batchStart;

    BatchWriter(Log log, Journal.Settings settings, List<Lane> lanes, PartitionLog[] partitions, Consumer<Step> wake) {
        this.log = log;
        this.settings = settings;
        this.lanes = lanes;
        this.partitions = partitions;
        this.wake = wake;
    }

    /** As {@link Journal#write}. */
    long write() {
        free(FREED_PER_BATCH);
        if (batch.isEmpty()) {
            obsoleteAfterBatch = obsoleteIfWritten;
            batchStart = log.end();
            gather();
        }
        if (!appendBatch()) {
            return -1;
        }
        if (obsoleteAfterBatch > obsoleteIfSynced) {
            obsoleteIfSynced = obsoleteAfterBatch;
            if (obsoleteAfterBatch - log.start() > settings.segmentBytes()) {
                wake.accept(Step.SYNC);
            }
        }
        return batch.isEmpty() ? -1 : finishBatch();
    }

    void sync() {
        long covered = obsoleteIfSynced;
        long end = log.end();
        long startNanos = settings.nanoClock().getAsLong();
        log.sync();
        if (syncedEnd.getAndAccumulate(end, Math::max) < end) {
            listener.onSynced(settings.nanoClock().getAsLong() - startNanos);
        }
        if (obsolete.getAndAccumulate(covered, Math::max) < covered) {
            wake.accept(Step.WRITE);
        }
    }

    /** All that the log has grown by, padding included, but for compaction's copies. For any thread. */
    long changeBytes() {
        return changeBytes.get();
    }

    /** Whether a batch waits for room on the disk. */
    boolean isBlocked() {
        return !batch.isEmpty();
    }

    /** Whether only a sync is lacking to free a segment. */
    boolean syncWouldFree() {
        return obsoleteIfSynced - Math.max(freed, log.start()) > settings.segmentBytes();
    }

    /** Says that the log is obsolete below an address, given all that the lanes have now. For any thread. */
    void noteObsolete(long address) {
        obsoleteIfWritten = address;
        wake.accept(Step.WRITE);
    }

    /** Appends a section that has only flags. Returns false if there is no room. */
    boolean appendEmpty(int flags) {
        return append(Section.empty(flags, settings.timeOfDay().getAsLong()));
    }

    /** Returns whether there was anything to free. */
    private boolean free(int maxSegments) {
        long address = obsolete.get();
        if (address <= freed) {
            return false;
        }
        if (log.freeBefore(address, maxSegments)) {
            freed = address;
        } else {
            wake.accept(Step.WRITE);
        }
        return true;
    }

    private void gather() {
        for (Lane lane : lanes) {
            if (lane.dirty) {
                synchronized (lane.shard) {
                    lane.swap();
                }
                batch.add(lane);
            }
        }
    }

    private boolean appendBatch() {
        while (appendedLanes < batch.size()) {
            int next = appendedLanes;
            long bytes = 0;
            do {
                batch.get(next).sealed.addTo(frame);
                bytes += batch.get(next++).sealed.recordBytes();
            } while (next < batch.size() && bytes + batch.get(next).sealed.recordBytes() <= FRAME_BYTES);
            boolean appended = frame.isEmpty() || append(frame.toArray(ByteBuffer[]::new));
            frame.clear();
            if (!appended) {
                return false;
            }
            appendedLanes = next;
        }
        return true;
    }

    private boolean append(ByteBuffer... payload) {
        if (log.append(payload) != Log.FULL || (free(Integer.MAX_VALUE) && log.append(payload) != Log.FULL)) {
            return true;
        }
        log.useReserve();
        wake.accept(Step.COMPACT);
        return log.append(payload) != Log.FULL;
    }

    private long finishBatch() {
        boolean needsSync = false;
        for (Lane lane : batch) {
            needsSync |= lane.sealed.needsSync;
        }
        if (needsSync) {
            sync();
        }
        Journal.Listener told = listener;
        long bytes = 0;
        long copiedBytes = 0;
        for (Lane lane : batch) {
            Section section = lane.sealed;
            if (section.partitionCount > 0) {
                synchronized (lane.shard) {
                    for (int i = 0; i < section.partitionCount; i++) {
                        partitions[section.partitions[i]].doneTicket = section.number;
                        told.onStored(section.partitions[i]);
                    }
                }
            }
            bytes += section.recordBytes();
            copiedBytes += section.copiedBytes;
            section.reset();
        }
        changeBytes.addAndGet(log.end() - batchStart - copiedBytes);
        batch.clear();
        appendedLanes = 0;
        told.endOfStored();
        return bytes;
    }
}
