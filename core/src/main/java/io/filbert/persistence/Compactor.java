package io.filbert.persistence;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.EffectReader;
import io.filbert.object.Lifetimes;
import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies one partition after another into the log, as a migration would to a learner. Chunks of current entries and live
 * effects share the lane, so no snapshot is needed, and no record of a removal has to be kept. Confined to one thread.
 */
final class Compactor {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    // What one step may do under the shard's lock. Even a hurried one takes about a tenth of a millisecond.
    private static final int CALM_STEP_BYTES = 16 << 10;
    private static final int HURRIED_STEP_BYTES = 64 << 10;
    private static final int STEP_OBJECTS = 64;

    private static final int NONE = -1;
    private static final long MIN_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long MAX_REST_NANOS = TimeUnit.MINUTES.toNanos(10);

    final AtomicLong copies = new AtomicLong();
    final AtomicLong allBytes = new AtomicLong();

    private final Journal journal;
    private final LogSpace space;
    private final Runnable wake;
    private final EntryMeta meta = new EntryMeta();

    /** The partitions that have to be copied whatever the log's length. Guarded by itself. */
    private final BitSet outdated = new BitSet();

    // The copy that is under way.
    private int partition = NONE;
    private boolean isRewrite;
    private long base;
    private long bytes;
    private int objectId;
    private long cursor;
    private int unreadable;
    private @Nullable OnDisk awaited;

    // After a copy has failed.
    private long restNanos;
    private long restEndNanos;

    Compactor(Journal journal, LogSpace space, Runnable wake) {
        this.journal = journal;
        this.space = space;
        this.wake = wake;
    }

    /** Asks for a copy that begins after this call. For any thread. */
    void rewrite(int outdatedPartition) {
        synchronized (outdated) {
            outdated.set(outdatedPartition);
        }
        wake.run();
    }

    boolean hasRewrites() {
        synchronized (outdated) {
            return !outdated.isEmpty() || (partition != NONE && isRewrite);
        }
    }

    boolean isStuck() {
        return isResting() || !space.hasRoomToCopy();
    }

    void setBases(long[] addresses) {
        space.setBases(addresses);
        plan();
    }

    void plan() {
        space.plan(journal.objects(), partition, bytes, journal.writer.changeBytes(), isResting());
    }

    /** Returns true if there is more to do at once. */
    boolean step() {
        plan();
        if (isStuck() || (awaited != null && !awaited.isFetched()) || (partition == NONE && !begin())) {
            return false;
        }
        OnDisk fetched = awaited;
        awaited = null;
        Lane lane = journal.partitions[partition].lane;
        boolean ended = false;
        try {
            synchronized (lane.shard) {
                int laneBytes = journal.settings.laneBytes();
                if (lane.open.recordBytes() > laneBytes / 2 || journal.arrayBytes.get() > laneBytes) {
                    awaited = fetched;
                    fetched = null;
                    return true;
                }
                ended = copyChunk(lane);
            }
        } catch (OnDisk onDisk) {
            awaited = onDisk;
            onDisk.fetch(wake);
        } catch (NoMemoryException noRoomForLargeEntry) {
            rest(String.valueOf(noRoomForLargeEntry.getMessage()));
        } finally {
            if (fetched != null) {
                fetched.release();
            }
        }
        if (unreadable > 0) {
            rest("It has an entry that the disk tier has lost. Write or remove that entry, or restart the member,"
                    + " which brings it back from the log");
        } else if (ended) {
            space.noteCopy(journal.objects(), partition, base, bytes);
            journal.writer.noteObsolete(space.oldestBase());
            copies.incrementAndGet();
            partition = NONE;
            restNanos = 0;
        }
        return awaited == null;
    }

    private boolean begin() {
        synchronized (outdated) {
            isRewrite = !outdated.isEmpty();
            if (!isRewrite && !space.isDue()) {
                return false;
            }
            partition = isRewrite ? outdated.nextSetBit(0) : space.oldest();
            outdated.clear(partition);
        }
        // The frame that will have the first record lies here or later.
        base = journal.log.end();
        bytes = 0;
        objectId = 0;
        cursor = Shard.START;
        PartitionLog log = journal.partitions[partition];
        synchronized (log.lane.shard) {
            log.lane.open.addMark(RecordFormat.COPY_BEGIN, partition, log.current(), log.damage);
        }
        return true;
    }

    /** Returns whether it has ended the copy. */
    private boolean copyChunk(Lane lane) {
        int bytesBefore = lane.open.recordBytes();
        int stepBytes = space.hurries() ? HURRIED_STEP_BYTES : CALM_STEP_BYTES;
        try {
            boolean ended =
                    walk(lane, bytesBefore + Math.min(stepBytes, journal.settings.laneBytes() / 4)) && unreadable == 0;
            if (ended) {
                lane.open.addCopyEnd(partition);
                endOutdating(journal.partitions[partition]);
            }
            return ended;
        } finally {
            int chunkBytes = lane.open.recordBytes() - bytesBefore;
            bytes += chunkBytes;
            lane.open.copiedBytes += chunkBytes;
            allBytes.addAndGet(chunkBytes);
            space.noteChunk(chunkBytes);
            lane.markDirty();
        }
    }

    /** Removals of absent keys are no longer logged from here on, so their replies have to wait for the copy's end. */
    private void endOutdating(PartitionLog log) {
        synchronized (outdated) {
            if (!log.outdated || outdated.get(log.id)) {
                return;
            }
        }
        log.outdated = false;
        log.lane.issueTicket(log, true);
    }

    /** An object that is made meanwhile need not be met, since all its changes are logged. Returns true at the end. */
    private boolean walk(Lane lane, int stopAtBytes) {
        ObjectStore objects = journal.objects();
        Section section = lane.open;
        int visited = 0;
        for (StoredObject object : objects.fromId(objectId)) {
            if (object.keyspace().id() != objectId) {
                objectId = object.keyspace().id();
                cursor = Shard.START;
            }
            if (section.recordBytes() >= stopAtBytes || visited++ == STEP_OBJECTS) {
                return false;
            }
            if (!object.isRecorded(partition)) {
                continue;
            }
            if (cursor == Shard.START) {
                // It goes first and whole, since it can decide what a clear in the middle of the copy spares.
                copyState(section, object);
            }
            long next = lane.shard
                    .scanner()
                    .scan(
                            object.keyspace(),
                            partition,
                            cursor,
                            entry -> {
                                copyEntry(section, object, entry);
                                return section.recordBytes() < stopAtBytes;
                            },
                            fault -> unreadable++);
            if (next != Shard.END) {
                cursor = next;
                return false;
            }
        }
        return true;
    }

    private void copyState(Section section, StoredObject object) {
        ByteBuffer state = journal.objects().shardOf(partition).replicator().stateOf(object, partition);
        if (state.hasRemaining()) {
            EffectReader effects = new EffectReader(journal.objects());
            for (effects.wrap(state); effects.next(); ) {
                journal.feed.addState(section, object, partition, effects);
            }
        }
    }

    private void copyEntry(Section section, StoredObject object, EntryRecord entry) {
        int keyBytes = entry.keyLength();
        entry.readMeta(meta);
        section.addEffect(
                RecordFormat.PUT,
                partition,
                object,
                entry.version(),
                meta,
                Lifetimes.deadlineForDisk(meta),
                journal.objects(),
                keyBytes,
                entry.valueLength());
        entry.copyKey(section.tail, section.keyAt);
        entry.copyValue(section.tail, section.keyAt + keyBytes);
    }

    private boolean isResting() {
        return restNanos > 0 && journal.settings.nanoClock().getAsLong() - restEndNanos < 0;
    }

    /** Gives the copy up. Without its end it replaces nothing. */
    private void rest(String why) {
        LOG.error(
                "Cannot copy partition {} into the log in {}, which grows meanwhile. {}",
                partition,
                journal.settings.directory(),
                why);
        if (isRewrite) {
            rewrite(partition);
        }
        if (awaited != null) {
            awaited.release();
            awaited = null;
        }
        partition = NONE;
        unreadable = 0;
        restNanos = Math.max(MIN_REST_NANOS, Math.min(2 * restNanos, MAX_REST_NANOS));
        restEndNanos = journal.settings.nanoClock().getAsLong() + restNanos;
    }
}
