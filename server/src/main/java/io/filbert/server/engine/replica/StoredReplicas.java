package io.filbert.server.engine.replica;

import io.filbert.cluster.port.Replicas;
import io.filbert.failure.NoMemoryException;
import io.filbert.object.ComparisonSide;
import io.filbert.object.LearnerComparison;
import io.filbert.object.OwnerComparison;
import io.filbert.object.Replicator;
import io.filbert.persistence.Journal;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.store.Store;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.OnDisk;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The member's objects, as the cluster logic sees them. */
public final class StoredReplicas implements Replicas {
    private static final Logger LOG = LoggerFactory.getLogger(StoredReplicas.class);
    private static final long OVERLOAD_PAUSE_MILLIS = 10;

    private final Store store;
    private final Supplier<Engine> engine;
    private final BackupRoom room;
    private final IntFunction<Worker> workerFor;
    private final Runnable onRoom;

    public final DiskRepairs repairs;

    /** Null without persistence. */
    private @Nullable Journal journal;

    // By partition, each under its lock.
    private final boolean[] awaitingRoom;
    private final boolean[] lastChance;
    private final Fetches copyFetches;
    private final Fetches writeFetches;

    /** {@code workerFor} names the worker that makes room for a partition. */
    public StoredReplicas(
            Store store, Supplier<Engine> engine, BackupRoom room, IntFunction<Worker> workerFor, Runnable onRoom) {
        this.store = store;
        this.engine = engine;
        this.room = room;
        this.workerFor = workerFor;
        this.onRoom = onRoom;
        repairs = new DiskRepairs(store, () -> engine.get().objects(), room, workerFor, onRoom);
        awaitingRoom = new boolean[store.partitionCount()];
        lastChance = new boolean[awaitingRoom.length];
        copyFetches = new Fetches(awaitingRoom.length, onRoom);
        writeFetches = new Fetches(awaitingRoom.length, onRoom);
    }

    /** Makes the journal's room count too. Called before the cluster runs. */
    public void persistWith(Journal memberJournal) {
        journal = memberJournal;
    }

    @Override
    public Object lock(int partition) {
        return store.shardOf(partition);
    }

    @Override
    public Result apply(int partition, ByteBuffer effects) {
        return apply(partition, effects, false);
    }

    @Override
    public Result applyNext(int partition, ByteBuffer effect) {
        return apply(partition, effect, true);
    }

    @Override
    public Result merge(int partition, ByteBuffer effects, int sideSize) {
        try {
            return switch (replicator(partition).merge(partition, effects, sideSize)) {
                case APPLIED -> applied(partition);
                case NEEDS_ROOM -> shortOfRoom(partition);
                case NOT_READY -> Result.SHORT_OF_ROOM;
                default -> Result.FULL;
            };
        } catch (OnDisk | DiskFault notAtHand) {
            return awaitDisk(partition, notAtHand);
        }
    }

    @Override
    public Chunk copy(int partition, long cursor, int from, int to, int maxBytes) {
        try {
            Replicator.Copy copy = replicator(partition).copy(partition, cursor, from, to, maxBytes);
            logUnreadable(partition, copy.unreadable);
            copyFetches.release(partition);
            return new Chunk(copy.effects, copy.length, copy.nextCursor);
        } catch (OnDisk onDisk) {
            copyFetches.begin(partition, onDisk);
            return Chunk.PENDING;
        }
    }

    @Override
    public Comparison compareAsOwner(int partition, int from, int to, int stepBytes) {
        OwnerComparison owner = new OwnerComparison(engine.get().objects(), partition, from, to, stepBytes);
        return heard -> step(partition, owner, heard);
    }

    @Override
    public Comparison compareAsLearner(int partition, int stepBytes) {
        LearnerComparison learner = new LearnerComparison(engine.get().objects(), partition, stepBytes);
        return heard -> step(partition, learner, heard);
    }

    private Step step(int partition, ComparisonSide side, ByteBuffer heard) {
        try {
            ComparisonSide.Step step = side.step(heard);
            if (side instanceof OwnerComparison) {
                logUnreadable(partition, step.unreadable);
            }
            copyFetches.release(partition);
            return new Step(step.note, new Chunk(step.effects, step.length, step.last ? END : 0), step.unreadable > 0);
        } catch (OnDisk onDisk) {
            copyFetches.begin(partition, onDisk);
            return Step.PENDING;
        }
    }

    private static void logUnreadable(int partition, int entries) {
        if (entries > 0) {
            LOG.error(
                    "A copy of partition {} lacks {} entries that the disk tier has lost and no backup has",
                    partition,
                    entries);
        }
    }

    @Override
    public long inspect(int partition, long cursor, int from, int to) {
        return repairs.inspect(partition, cursor, from, to);
    }

    @Override
    public void lookUp(int partition, byte[] question, Consumer<byte[]> answer) {
        repairs.lookUp(partition, question, answer);
    }

    @Override
    public void drop(int partition, int to) {
        replicator(partition).drop(partition, to);
    }

    @Override
    public long bytes(int partition, int from, int to) {
        return replicator(partition).bytes(partition, from, to);
    }

    @Override
    public void followBackups(int partition, int version, int targetVersion) {
        engine.get().objects().backupsVersions().set(partition, version, targetVersion);
    }

    @Override
    public void roleChanged(int partition, int index) {
        engine.get().objects().setOwned(partition, index == 0);
        engine.get().events().setOwned(partition, index == 0);
        DiskTier disk = store.disk();
        if (disk != null && index == 0) {
            disk.forgetPassedOver();
        }
    }

    @Override
    public long freeBytes() {
        long bytes = room.freeBytes() + evictableBytes();
        return journal == null ? bytes : Math.min(bytes, journal.freeBytes());
    }

    @Override
    public long allowanceBytes() {
        return room.allowanceBytes() + evictableBytes();
    }

    @Override
    public Result promise(int bytes) {
        if (journal != null && bytes > journal.freeBytes()) {
            return Result.FULL;
        }
        if (room.promise(bytes, evictableBytes())) {
            return Result.APPLIED;
        }
        // The room may have come just now.
        return store.spillFor(bytes) || room.admits(bytes) ? Result.SHORT_OF_ROOM : Result.FULL;
    }

    @Override
    public void withdraw(long bytes) {
        room.withdraw(bytes);
    }

    @Override
    public long largestEntryBytes() {
        return store.largestEntryBytes();
    }

    @Override
    public long shortBytes() {
        return engine.get().eviction().shortBytes();
    }

    @Override
    public void adoptHashSeed(long seed) {
        store.adoptHashSeed(seed);
    }

    /** Only half of what eviction could free is counted on, since some of it may be locked or gone by then. */
    private long evictableBytes() {
        return engine.get().eviction().evictableBytes() / 2;
    }

    private Result apply(int partition, ByteBuffer effects, boolean inStep) {
        if (journal != null && !journal.hasDiskFor(partition, effects)) {
            return Result.FULL;
        }
        if (journal != null && !journal.hasRoom(partition, effects.remaining())) {
            return Result.SHORT_OF_ROOM;
        }
        try {
            return replicator(partition).apply(partition, effects, inStep)
                    ? applied(partition)
                    : shortOfRoom(partition);
        } catch (OnDisk | DiskFault | NoMemoryException notAtHand) {
            return awaitDisk(partition, notAtHand);
        }
    }

    /** The effects are offered again when there is room, which is also how the end of a read is told. */
    private Result awaitDisk(int partition, RuntimeException notAtHand) {
        if (notAtHand instanceof OnDisk onDisk) {
            writeFetches.begin(partition, onDisk);
        } else {
            writeFetches.release(partition);
            workerFor.apply(partition).after(OVERLOAD_PAUSE_MILLIS, onRoom);
        }
        return Result.SHORT_OF_ROOM;
    }

    private Result applied(int partition) {
        writeFetches.release(partition);
        lastChance[partition] = false;
        return Result.APPLIED;
    }

    /** As for a client's write: the store is full only if another try fails after nothing more could be freed. */
    private Result shortOfRoom(int partition) {
        int bytes = engine.get().objects().shardOf(partition).refusedBytes();
        if (lastChance[partition]) {
            lastChance[partition] = false;
            if (!engine.get().store().spillFor(bytes)) {
                return Result.FULL;
            }
        }
        if (!awaitingRoom[partition]) {
            awaitingRoom[partition] = true;
            workerFor.apply(partition).awaitRoom(bytes, last -> {
                synchronized (lock(partition)) {
                    awaitingRoom[partition] = false;
                    lastChance[partition] = last;
                }
                onRoom.run();
            });
        }
        return Result.SHORT_OF_ROOM;
    }

    private Replicator replicator(int partition) {
        return engine.get().objects().shardOf(partition).replicator();
    }
}
