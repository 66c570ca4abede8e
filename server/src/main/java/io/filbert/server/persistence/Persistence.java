package io.filbert.server.persistence;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.failure.Fatal;
import io.filbert.persistence.Journal;
import io.filbert.persistence.LogEnd;
import io.filbert.persistence.Replay;
import io.filbert.persistence.log.FileDisk;
import io.filbert.persistence.log.Log;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.thread.Daemons;
import io.filbert.server.thread.WakeBatch;
import io.filbert.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's persistence directory, with a thread for each of the {@link Journal}'s steps. */
public final class Persistence implements AutoCloseable {
    /** What an image needs of a log that has stopped. {@code state} is null if the member never joined a cluster. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record CleanStop(LogEnd end, List<ReplicaMark> marks, byte @Nullable [] state) {}

    private static final Logger LOG = LoggerFactory.getLogger(Persistence.class);

    private static final int MIN_SEGMENT_BYTES = 1 << 20;

    /** A log takes a few segments however little it holds, so a small member or a small disk gets small ones. */
    private static final int SEGMENTS_PER_CAPACITY = 64;

    // The lanes' buffers, of which each shard has two.
    private static final int LANE_BYTES_OF_ALL = 2 << 20;
    private static final int MIN_LANE_BYTES = 128 << 10;

    /** Each reads the whole log, so more would gain little. */
    private static final int MAX_LOADERS = 8;

    private static final long WAIT_NANOS = 50_000;
    private static final long IDLE_NANOS = MILLISECONDS.toNanos(100);
    private static final long PLAN_NANOS = MILLISECONDS.toNanos(20);
    private static final long SYNC_NANOS = MILLISECONDS.toNanos(900);
    private static final long PROGRESS_NANOS = SECONDS.toNanos(5);
    private static final long MAX_STOP_WAIT_NANOS = SECONDS.toNanos(10);

    // Between two chunks of a copy. Monitors are unfair, so a compactor that never paused could keep a worker out.
    private static final long CALM_PAUSE_NANOS = 500_000;
    private static final long URGENT_PAUSE_NANOS = 10_000;

    private final Path directory;
    private final Log log;
    private final Journal journal;
    private final Replay replay;
    private final int loaders;

    /** Empty until the recovery has ended. */
    private volatile Map<Journal.Step, Thread> threads = Map.of();

    private volatile boolean writeIsDue;

    private volatile Executor writerWaker = Runnable::run;

    private final LongAdder syncs = new LongAdder();
    private final LongAdder syncNanos = new LongAdder();
    private volatile LongConsumer syncObserver = nanos -> {};

    /** Null unless the threads run. */
    private volatile @Nullable Cluster cluster;

    private volatile boolean closed;
    private volatile boolean failed;
    private @Nullable CleanStop cleanStop;

    private Persistence(Path directory, Log log, int segmentBytes, Store store) {
        this.directory = directory;
        this.log = log;
        int shards = store.shards().size();
        int laneBytes = Math.max(MIN_LANE_BYTES, LANE_BYTES_OF_ALL / shards);
        journal = new Journal(
                log,
                store,
                new Journal.Settings(
                        directory.toString(), laneBytes, segmentBytes, System::currentTimeMillis, System::nanoTime),
                this::wake);
        journal.listen(new Relay());
        replay = new Replay(journal, () -> LockSupport.parkNanos(WAIT_NANOS));
        loaders = Math.min(Math.min(shards, MAX_LOADERS), Runtime.getRuntime().availableProcessors());
    }

    /** Locks the directory, and opens its log. Throws {@link PersistenceException} if that cannot be. */
    public static Persistence open(PersistenceConfig config, Store store) {
        Path directory = config.baseDir().toAbsolutePath();
        FileDisk disk = FileDisk.open(directory);
        try {
            long capacityBytes =
                    Math.min(store.capacityBytes(), directory.toFile().getTotalSpace());
            int segmentBytes = (int) Long.highestOneBit(Math.max(
                    MIN_SEGMENT_BYTES, Math.min(capacityBytes / SEGMENTS_PER_CAPACITY, Log.DEFAULT_SEGMENT_BYTES)));
            return new Persistence(
                    directory,
                    Log.open(disk, store.partitionCount(), segmentBytes, new SecureRandom()),
                    segmentBytes,
                    store);
        } catch (RuntimeException refusal) {
            try {
                disk.close();
            } catch (IOException e) {
                refusal.addSuppressed(e);
            }
            throw refusal;
        }
    }

    public Path directory() {
        return directory;
    }

    public UUID directoryId() {
        return log.directoryId();
    }

    public Journal journal() {
        return journal;
    }

    /** Null in a new directory. */
    public byte @Nullable [] loadState() {
        return log.loadState();
    }

    /**
     * Fills the store from the log, and then starts logging.
     *
     * @param abandoned whether the member has been told to stop
     * @throws PersistenceException if the member cannot start
     */
    public Restored recover(Cluster memberCluster, boolean acceptsDamage, BooleanSupplier abandoned) {
        boolean hasState = log.loadState() != null;
        long startNanos = System.nanoTime();
        Restored result = watch(
                () -> replay.run(hasState, acceptsDamage, loaders, new Daemons("filbert-loader")::start), abandoned);
        if (hasState) {
            LOG.info(
                    "Recovered {} of log from {} in {} ms, after {}",
                    Sizes.rounded(replay.totalBytes()),
                    directory,
                    NANOSECONDS.toMillis(System.nanoTime() - startNanos),
                    result.from() == Restored.From.CLEAN_STOP ? "a clean stop" : "a crash");
        }
        if (result.damage() != null) {
            LOG.warn("Some partitions may lack changes, since {}", result.damage());
        }
        start(memberCluster);
        return result;
    }

    /** Whether nothing has been logged since that stop. */
    public boolean endsAt(LogEnd end) {
        return log.end() == end.address();
    }

    /**
     * Takes the place of {@link #recover} for a store that has kept its entries. A new log gets a copy of them.
     *
     * @param state the cluster's, for a new log
     */
    public void resume(
            Cluster memberCluster,
            byte[] state,
            List<ReplicaMark> marks,
            @Nullable LogEnd end,
            BooleanSupplier abandoned) {
        boolean isNew = log.loadState() == null;
        watch(
                () -> {
                    replay.skip(marks, isNew ? null : end);
                    return true;
                },
                abandoned);
        if (isNew) {
            log.saveState(state);
        }
        start(memberCluster);
    }

    /** Whether it has begun logging. */
    public boolean hasStarted() {
        return !threads.isEmpty();
    }

    /** Null unless {@link #close} has written a clean stop. */
    public @Nullable CleanStop cleanStop() {
        return cleanStop;
    }

    /** Runs the replay on another thread, and reports its progress. */
    private <T> T watch(Supplier<T> task, BooleanSupplier abandoned) {
        CompletableFuture<T> restored = CompletableFuture.supplyAsync(task, new Daemons("filbert-recovery")::start);
        for (long reportNanos = System.nanoTime() + PROGRESS_NANOS; !awaitEnd(restored); ) {
            if (abandoned.getAsBoolean()) {
                replay.abandon();
            }
            if (System.nanoTime() - reportNanos >= 0) {
                reportNanos += PROGRESS_NANOS;
                LOG.info(
                        "Recovering from {}: {}, at {} of {}, with {} entries loaded",
                        directory,
                        replay.phase().name().toLowerCase(Locale.ROOT),
                        Sizes.rounded(replay.readBytes()),
                        Sizes.rounded(replay.totalBytes()),
                        replay.entries());
            }
        }
        return resultOf(restored);
    }

    private void start(Cluster memberCluster) {
        cluster = memberCluster;
        Map<Journal.Step, Thread> all = new EnumMap<>(Journal.Step.class);
        for (Journal.Step step : Journal.Step.values()) {
            String name = "filbert-log-" + step.name().toLowerCase(Locale.ROOT).replace('_', '-');
            all.put(step, new Daemons(name).newThread(() -> run(step)));
        }
        threads = all;
        all.values().forEach(Thread::start);
    }

    /** Lets a worker finish the requests that it has before it wakes the writer, so that they make one batch. */
    public void wakeWriterThrough(Executor waker) {
        writerWaker = waker;
    }

    /** Has the nanoseconds of each sync passed on, from the thread that made it. */
    public void observeSyncs(LongConsumer observer) {
        syncObserver = observer;
    }

    public PersistenceStats stats() {
        Replay.Phase phase = replay.phase();
        return new PersistenceStats(
                phase,
                replay.readBytes(),
                replay.totalBytes(),
                replay.entries(),
                log.bytes(),
                journal.liveBytes(),
                syncs.sum(),
                syncNanos.sum(),
                journal.compactions(),
                journal.compactedBytes(),
                phase == Replay.Phase.DONE && journal.freeBytes() == 0);
    }

    /** Ends the threads, so that nothing more is handed to the workers. What is logged from now on waits for {@link #close}. */
    public void detach() {
        closed = true;
        threads.values().forEach(Daemons::awaitEnd);
        cluster = null;
    }

    /** Leaves the log as a crash would, and does not wait. The interrupt keeps a step that has begun from writing. */
    public void abandon() {
        failed = true;
        closed = true;
        threads.values().forEach(Thread::interrupt);
    }

    /** Writes what is left, and a clean stop. Nothing may change the store any more. */
    @Override
    public void close() {
        detach();
        try (log) {
            if (!hasStarted() || failed) {
                return;
            }
            if (stopJournal()) {
                cleanStop = new CleanStop(journal.end(), journal.marksOfMemory(), log.loadState());
            } else {
                LOG.info(
                        "The log in {} ends without a clean stop, so the next start compares its entries with the other members'",
                        directory);
            }
        }
    }

    private boolean stopJournal() {
        long[] waitedNanos = {0};
        try {
            return journal.stop(() -> {
                waitedNanos[0] += WAIT_NANOS;
                if (waitedNanos[0] > MAX_STOP_WAIT_NANOS) {
                    throw new CancellationException();
                }
                LockSupport.parkNanos(WAIT_NANOS);
            });
        } catch (CancellationException diskTierDoesNotAnswer) {
            return false;
        }
    }

    private static boolean awaitEnd(CompletableFuture<?> task) {
        return task.handle((result, failure) -> true)
                .completeOnTimeout(false, IDLE_NANOS, NANOSECONDS)
                .join();
    }

    private static <T> T resultOf(CompletableFuture<T> restored) {
        try {
            return restored.join();
        } catch (CompletionException failure) {
            Throwable cause = requireNonNull(failure.getCause());
            if (cause instanceof UncheckedIOException) {
                throw new PersistenceException(cause.getMessage() + ". Check its disk, and start again.", cause);
            }
            if (cause instanceof RuntimeException refusal) {
                throw refusal;
            }
            throw Fatal.stop(cause);
        }
    }

    private void wake(Journal.Step step) {
        if (step == Journal.Step.WRITE) {
            writerWaker.execute(this::wakeWriter);
        } else {
            LockSupport.unpark(threads.get(step));
        }
    }

    private void wakeWriter() {
        writeIsDue = true;
        LockSupport.unpark(threads.get(Journal.Step.WRITE));
    }

    private void run(Journal.Step step) {
        WakeBatch wakes = WakeBatch.forThisThread();
        try {
            while (!closed) {
                long pauseNanos = take(step);
                wakes.flush();
                LockSupport.parkNanos(pauseNanos);
            }
        } catch (RuntimeException | Error failure) {
            if (failed) {
                return;
            }
            failed = true;
            // A second sync could succeed although the kernel has dropped the pages.
            LOG.error(
                    "The member stops, since it can no longer keep its data in {}: {}", directory, failure.toString());
            throw Fatal.stop(failure);
        }
    }

    /** Returns how long to wait for the next one, unless the journal calls for it. */
    private long take(Journal.Step step) {
        return switch (step) {
            case WRITE -> {
                // What comes meanwhile is not taken until its worker has gathered a batch.
                writeIsDue = false;
                journal.write();
                yield writeIsDue ? 0 : IDLE_NANOS;
            }
            case WRITE_STATE -> journal.writeState() ? 0 : SYNC_NANOS;
            case SYNC -> {
                long startNanos = System.nanoTime();
                journal.sync();
                yield SYNC_NANOS - (System.nanoTime() - startNanos);
            }
            case COMPACT ->
                journal.compact() ? (journal.hurries() ? URGENT_PAUSE_NANOS : CALM_PAUSE_NANOS) : PLAN_NANOS;
        };
    }

    private final class Relay implements Journal.Listener {
        @Override
        public void onStored(int partition) {
            Cluster told = cluster;
            if (told != null) {
                told.onStored(partition);
            }
        }

        @Override
        public void endOfStored() {
            Cluster told = cluster;
            if (told != null) {
                told.endOfStored();
            }
        }

        @Override
        public void onRoom() {
            Cluster told = cluster;
            if (told != null) {
                told.onRoom();
            }
        }

        @Override
        public void onSynced(long elapsedNanos) {
            syncs.increment();
            syncNanos.add(elapsedNanos);
            syncObserver.accept(elapsedNanos);
        }
    }
}
