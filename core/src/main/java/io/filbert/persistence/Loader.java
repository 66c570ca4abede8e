package io.filbert.persistence;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.object.EffectReader;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.persistence.log.FrameVisitor;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.store.Prefetcher;
import io.filbert.store.Store;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.OnDisk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The second pass over the log, which applies the records of some shards as a backup would. Confined to one thread. */
final class Loader implements FrameVisitor {
    /** The cache misses of so many keys overlap. */
    private static final int BATCH_EFFECTS = 32;

    /** An effect that has been read and is yet to be applied. */
    private static final class Pending {
        final EffectReader effect;

        @Nullable
        StoredObject object;

        int partition;
        int kind;
        boolean inStep;

        Pending(ObjectStore objects) {
            effect = new EffectReader(objects);
        }
    }

    private final Replay replay;
    private final Survey survey;
    private final Journal journal;
    private final ObjectStore objects;
    private final RecordReader reader;
    private final Prefetcher prefetcher;
    private final Pending[] batch = new Pending[BATCH_EFFECTS];
    private final long timeOfDayMillis;
    private final long nowMillis;

    // By partition.
    private final boolean[] own;
    private final boolean[] skippedAny;

    // The object of the last record, which is looked up only if a record of it is needed.
    private RecordReader.@Nullable Name name;
    private Survey.@Nullable Ends ends;
    private @Nullable StoredObject object;

    private int pendingCount;

    /** The two times are one moment: as the log counts, and as deadlines do. */
    Loader(Replay replay, Survey survey, IntPredicate ownsShard, long timeOfDayMillis, long nowMillis) {
        this.replay = replay;
        this.survey = survey;
        this.timeOfDayMillis = timeOfDayMillis;
        this.nowMillis = nowMillis;
        journal = replay.journal;
        objects = journal.objects();
        reader = new RecordReader(journal.partitions.length);
        prefetcher = new Prefetcher(objects.store(), BATCH_EFFECTS);
        Arrays.setAll(batch, unused -> new Pending(objects));
        own = new boolean[journal.partitions.length];
        skippedAny = new boolean[own.length];
        for (PartitionLog partition : journal.partitions) {
            own[partition.id] = ownsShard.test(partition.lane.shard.number());
        }
    }

    @Override
    public void frame(long address, ByteBuffer payload) {
        for (reader.wrap(payload); reader.nextSection(); ) {
            while (reader.nextRecord()) {
                int partition = reader.partition;
                if (!own[partition] || reader.place() < survey.copyBegins[partition]) {
                    continue;
                }
                if (RecordFormat.isEffect(reader.kind)) {
                    loadEffect(partition);
                } else {
                    loadMark(journal.partitions[partition]);
                }
            }
        }
        applyBatch();
    }

    /** The survey has seen it too, unless the disk is getting worse. Then the two no longer agree on places. */
    @Override
    public void damage(long address, String what) {
        if (!survey.damagedAddresses.contains(address)) {
            throw new PersistenceException(
                    what + ", although it was not a moment ago. Check the disk, and start again.");
        }
    }

    /** Follows the last frame. Nor do they agree if a sector that failed the survey has been read since. */
    void end() {
        if (reader.endOfFrame() != survey.endPlace()) {
            throw new PersistenceException("Two reads of the log in " + journal.settings.directory()
                    + " have found different frames. Check the disk, and start again.");
        }
    }

    private void loadMark(PartitionLog partition) {
        if (reader.kind == RecordFormat.POSITION) {
            partition.setMark(new ReplicaMark(partition.mark.epoch(), reader.readPosition(), partition.mark.index()));
        } else if (reader.kind != RecordFormat.COPY_END) {
            partition.setMark(reader.readMark());
            partition.damage = reader.readDamage();
        }
    }

    @SuppressWarnings("ReferenceEquality") // An equal name is only looked up again.
    private void loadEffect(int partition) {
        RecordReader.Name next = reader.readName();
        if (next != name) {
            name = next;
            ends = survey.ends.get(next);
            object = null;
        }
        boolean isState = reader.kind == RecordFormat.STATE;
        if (ends != null && reader.kind < RecordFormat.EMPTY && reader.place() < ends.emptiedAt(partition)) {
            return;
        }
        Pending pending = batch[pendingCount];
        EffectReader effect = pending.effect;
        reader.readEffect(effect, timeOfDayMillis, nowMillis);
        // What has no key is shared by all partitions, which are not loaded in the log's order.
        if (ends != null && isState && !effect.hasKey() && reader.place() < ends.destroyed) {
            return;
        }
        StoredObject target = object != null ? object : find(next);
        object = target;
        if (target != null && target.isRecorded(partition)) {
            pending.object = target;
            pending.partition = partition;
            pending.kind = reader.kind;
            // Before its copy has ended, and after damage, a partition lacks keys that the owner had.
            pending.inStep = reader.inStep && reader.place() > survey.copyEnds[partition] && survey.isWhole(partition);
            if (effect.hasKey()) {
                prefetcher.add(target.keyspace(), effect.key());
            }
            if (++pendingCount == BATCH_EFFECTS) {
                applyBatch();
            }
        } else if (!skippedAny[partition] && !RecordFormat.leavesNoEntry(reader.kind)) {
            // Or the records would come back if the object were stored again.
            skippedAny[partition] = true;
            journal.compactor.rewrite(partition);
        }
    }

    /** The catalog's objects all exist by now, so one that cannot be made has been destroyed. */
    private @Nullable StoredObject find(RecordReader.Name wanted) {
        try {
            return objects.ofType(wanted.typeCode()).get(wanted.key());
        } catch (ObjectRefusedException destroyed) {
            return null;
        }
    }

    private void applyBatch() {
        prefetcher.run();
        int entries = 0;
        for (int i = 0; i < pendingCount; i++) {
            if (!tryApply(batch[i])) {
                makeRoomAndApply(batch[i]);
            }
            entries += batch[i].kind == RecordFormat.PUT ? 1 : 0;
        }
        pendingCount = 0;
        replay.entries.add(entries);
    }

    private void makeRoomAndApply(Pending pending) {
        Store store = objects.store();
        long spills = store.spillCount();
        while (!tryApply(pending)) {
            if (store.reclaim()) {
                continue;
            }
            if (store.spillFor(objects.shardOf(pending.partition).refusedBytes()) || store.spillCount() != spills) {
                spills = store.spillCount();
                replay.pauseUnlessFailed();
                continue;
            }
            // The other loaders may yet come to removals.
            boolean isLast = replay.activeLoaders.decrementAndGet() == 0;
            try {
                replay.pauseUnlessFailed();
            } finally {
                replay.activeLoaders.incrementAndGet();
            }
            if (isLast && !store.reclaim()) {
                if (tryApply(pending)) {
                    return;
                }
                replay.lackedRoom = true;
                throw new PersistenceException("The entries in " + journal.settings.directory()
                        + " do not fit into this member's memory" + (store.disk() == null ? "" : " and disk tier")
                        + ". Raise native-memory.capacity" + (store.sharesIndexHeap() ? "" : " or index-capacity")
                        + ", and start again. Nothing is lost.");
            }
        }
    }

    /** Returns false if there is no room. It waits for the disk tier. */
    private boolean tryApply(Pending pending) {
        int partition = pending.partition;
        StoredObject target = requireNonNull(pending.object);
        ObjectShard shard = objects.shardOf(partition);
        OnDisk fetched = null;
        while (true) {
            OnDisk missing = null;
            try {
                synchronized (shard.shard()) {
                    if (pending.kind == RecordFormat.DROP || pending.kind == RecordFormat.DESTROY) {
                        shard.replicator().discard(target.current(), partition);
                        return true;
                    }
                    return shard.replicator().replay(target, partition, pending.effect, pending.inStep);
                }
            } catch (OnDisk onDisk) {
                missing = onDisk;
            } catch (DiskFault fault) {
                if (!fault.overloaded) {
                    throw new PersistenceException(
                            "Cannot load the entries in " + journal.settings.directory() + ": " + fault.getMessage()
                                    + ". Check the disk tier, and start again. Nothing is lost.",
                            fault);
                }
            } finally {
                if (fetched != null) {
                    fetched.release();
                }
            }
            fetched = missing;
            if (missing != null) {
                missing.fetch(() -> {});
            }
            do {
                replay.pauseUnlessFailed();
            } while (missing != null && !missing.isFetched());
        }
    }
}
