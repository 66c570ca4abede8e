package io.filbert.persistence;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.Replicator;
import io.filbert.persistence.log.FrameVisitor;
import io.filbert.persistence.log.Log;
import io.filbert.persistence.log.PersistenceException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills an empty store from the log, whose objects have their settings from the catalog by then. It changes nothing on
 * the disk until all is in memory, so it may be cut off or refused at any point.
 */
public final class Replay {
    /** What it is doing. */
    public enum Phase {
        /** It checks the log, and finds where each partition starts. */
        CHECKING,
        LOADING,
        /** It copies the partitions that the log does not have as they now are. */
        REWRITING,
        DONE
    }

    final Journal journal;
    final Runnable pause;

    /** The loaders that neither have ended nor are out of memory. */
    final AtomicInteger activeLoaders = new AtomicInteger();

    final LongAdder entries = new LongAdder();

    /** Whether a loader has given up for lack of memory. */
    volatile boolean lackedRoom;

    private final Log log;
    private final long totalBytes;
    private final LongAdder readBytes = new LongAdder();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private volatile Phase phase = Phase.CHECKING;
    private volatile int readers = 1;

    /** {@code pause} lets the disk tier and the other threads work for a moment. */
    public Replay(Journal journal, Runnable pause) {
        this.journal = journal;
        this.pause = pause;
        log = journal.log;
        totalBytes = log.end() - log.start();
    }

    /**
     * Runs once.
     *
     * @param hasState whether the directory has the cluster's state
     * @param loaders among at most how many tasks the shards are divided, each of which reads the whole log
     * @param threads runs those
     * @throws PersistenceException if the member cannot start
     */
    public Restored run(boolean hasState, boolean acceptsDamage, int loaders, Executor threads) {
        PartitionLog[] partitions = journal.partitions;
        Survey survey = new Survey(partitions.length, log.start());
        read(survey);
        if (!hasState && (survey.hasEffects || survey.damage != null)) {
            throw new PersistenceException("The persistence directory " + journal.settings.directory()
                    + " has a log of entries, but lacks the file 'state', which says what they belong to. Restore the"
                    + " directory from a copy. Or move it away, and the member starts empty and gets what the other"
                    + " members hold.");
        }
        if (hasState) {
            // Each holds a whole frame, in native buffers whose limit is that of the heap.
            long fitting = Runtime.getRuntime().maxMemory() / 4 / Math.max(1, survey.largestFrameBytes);
            load(survey, (int) Math.max(1, Math.min(loaders, fitting)), threads);
        }
        phase = Phase.REWRITING;
        for (PartitionLog partition : partitions) {
            synchronized (partition.lane.shard) {
                settle(partition, survey, hasState);
            }
        }
        begin(survey.bases);
        return new Restored(
                Arrays.stream(partitions).map(PartitionLog::current).toList(),
                survey.clean ? Restored.From.CLEAN_STOP : Restored.From.CRASH,
                Arrays.stream(partitions)
                        .map(partition -> partition.damage)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null),
                acceptsDamage);
    }

    /**
     * Takes the place of {@link #run} for a store that has kept its entries.
     *
     * @param end where the log stopped together with that store, or null to copy the store into a new log
     */
    public void skip(List<ReplicaMark> marks, @Nullable LogEnd end) {
        phase = Phase.REWRITING;
        for (PartitionLog partition : journal.partitions) {
            synchronized (partition.lane.shard) {
                partition.setMark(marks.get(partition.id));
            }
            if (end == null) {
                journal.compactor.rewrite(partition.id);
            }
        }
        begin(
                end != null
                        ? end.bases()
                        : marks.stream().mapToLong(mark -> log.start()).toArray());
    }

    /** Makes {@link #run} fail soon. For any thread, like the figures. */
    public void abandon() {
        fail(new PersistenceException(
                "Stopped while reading the log in " + journal.settings.directory() + ". Nothing is lost."));
    }

    public Phase phase() {
        return phase;
    }

    /** How far the present pass over the log has got. */
    public long readBytes() {
        return phase.compareTo(Phase.LOADING) > 0 ? totalBytes : readBytes.sum() / readers;
    }

    public long totalBytes() {
        return totalBytes;
    }

    /** The entries that have been stored, including those that later records replace. */
    public long entries() {
        return entries.sum();
    }

    void pauseUnlessFailed() {
        throwIfFailed();
        pause.run();
    }

    private void begin(long[] bases) {
        journal.compactor.setBases(bases);
        // The empty section ends the claim of a clean stop, before anything can change.
        if (!journal.writer.appendEmpty(0) || !journal.flush(pause, this::throwIfFailed)) {
            throw new PersistenceException("Cannot bring the log in " + journal.settings.directory()
                    + " up to date, most likely since its disk is full. Make room there. Nothing is lost.");
        }
        journal.sync();
        journal.write();
        journal.compactor.plan();
        phase = Phase.DONE;
    }

    private void load(Survey survey, int loaders, Executor threads) {
        readBytes.reset();
        readers = loaders;
        phase = Phase.LOADING;

        // Downtime is never negative, although the clock may have been set back.
        long timeOfDayMillis = Math.max(journal.settings.timeOfDay().getAsLong(), survey.lastMillis);
        long nowMillis = journal.objects().nowMillis();
        CompletableFuture.allOf(IntStream.range(0, loaders)
                        .mapToObj(number -> new Loader(
                                this, survey, shard -> shard % loaders == number, timeOfDayMillis, nowMillis))
                        .map(loader -> CompletableFuture.runAsync(() -> runLoader(loader), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        if (lackedRoom && loaders > 1) {
            // A loader that is ahead in the log can take memory that was then still in another's shards. Only the log's
            // own order is sure to need no more than the member had.
            failure.set(null);
            discardAll();
            load(survey, 1, threads);
        }
        throwIfFailed();
    }

    private void discardAll() {
        entries.reset();
        for (PartitionLog partition : journal.partitions) {
            synchronized (partition.lane.shard) {
                Replicator replicator = journal.objects().shardOf(partition.id).replicator();
                journal.objects().all().forEach(object -> replicator.discard(object, partition.id));
            }
        }
    }

    private void runLoader(Loader loader) {
        activeLoaders.incrementAndGet();
        try {
            read(loader);
            loader.end();
        } catch (RuntimeException refusal) {
            fail(refusal);
        } finally {
            activeLoaders.decrementAndGet();
        }
    }

    private void read(FrameVisitor visitor) {
        log.read(log.start(), new FrameVisitor() {
            private long reached = log.start();

            @Override
            public void frame(long address, ByteBuffer payload) {
                throwIfFailed();
                readBytes.add(address - reached);
                reached = address;
                try {
                    visitor.frame(address, payload);
                } catch (IllegalArgumentException | BufferUnderflowException | ObjectRefusedException malformed) {
                    throw new PersistenceException(
                            "The log in " + journal.settings.directory()
                                    + " has a record that this release cannot read, in the frame at address " + address
                                    + " ("
                                    + malformed.getMessage()
                                    + "). Start the release that wrote it. Or move the directory away,"
                                    + " and the member starts empty and gets what the other members hold.",
                            malformed);
                }
            }

            @Override
            public void damage(long address, String what) {
                visitor.damage(address, what);
            }
        });
    }

    /** A suspect partition is copied with its cause, so that the log is whole again and a later start can still name it. */
    private void settle(PartitionLog partition, Survey survey, boolean hasState) {
        if (hasState && !survey.isWhole(partition.id)) {
            partition.setMark(new ReplicaMark(partition.mark.epoch(), ReplicaMark.SUSPECT, partition.mark.index()));
            partition.damage = survey.damage != null
                    ? survey.damage
                    : "the log's files are missing from " + journal.settings.directory();
        }
        // A new log gets its empty copies before there is a state, so that their loss is noticed.
        if (!hasState || !survey.isWhole(partition.id)) {
            journal.compactor.rewrite(partition.id);
        }
        partition.survivedCrash = !survey.clean && partition.mark.index() >= 0;
    }

    private void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
    }

    private void throwIfFailed() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
    }
}
