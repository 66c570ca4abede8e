package io.filbert.server.engine;

import io.filbert.object.ObjectStore;
import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** Runs background work on the workers. Each kind goes a bounded step at a time, with a round of I/O between two steps. */
public final class Upkeep {
    private static final long COMPACTION_PAUSE_MILLIS = 100;
    private static final long WAIT_QUEUE_PAUSE_MILLIS = 100;
    private static final long EVICTION_PAUSE_MILLIS = 50;

    /** Runs under the shard's lock, and returns true if there is more to do at once. It may throw {@link OnDisk}. */
    public interface ShardStep {
        /** {@code serves} says whether this member may change a partition now. */
        boolean run(Shard shard, IntPredicate serves);
    }

    private final List<Worker> workers;
    private final Function<Shard, Worker> homes;

    Upkeep(List<Worker> workers, Function<Shard, Worker> homes) {
        this.workers = workers;
        this.homes = homes;
    }

    /** Runs a step in each shard again and again: at once while it has more to do, and else after the pause. */
    public void inEachShard(long pauseMillis, ShardStep step) {
        for (Shard shard : workers.get(0).engine.store().shards()) {
            Worker home = homes.apply(shard);
            repeat(home, pauseMillis, () -> home.shards.enter(shard, () -> step.run(shard, home.shards::serves)));
        }
    }

    /** Likewise for the whole member, on one worker and without a lock. */
    public void inMember(long pauseMillis, Predicate<Worker> step) {
        Worker worker = workers.get(workers.size() - 1);
        repeat(worker, pauseMillis, () -> step.test(worker));
    }

    /** Starts the engine's own. */
    void start() {
        ObjectStore objects = workers.get(0).engine.objects();
        inEachShard(COMPACTION_PAUSE_MILLIS, (shard, serves) -> shard.upkeep(false));
        inEachShard(WAIT_QUEUE_PAUSE_MILLIS, (shard, serves) -> {
            objects.shardOf(shard).waitQueues().tick(serves);
            return false;
        });
        inMember(EVICTION_PAUSE_MILLIS, worker -> worker.reclaimer.upkeep());
    }

    private static void repeat(Worker worker, long pauseMillis, BooleanSupplier step) {
        worker.after(pauseMillis, new Runnable() {
            @Override
            public void run() {
                boolean busy = false;
                OnDisk missing = null;
                try {
                    worker.wake();
                    busy = step.getAsBoolean();
                } catch (OnDisk onDisk) {
                    missing = onDisk;
                    onDisk.fetch(() -> worker.afterIo(() -> {
                        run();
                        onDisk.release();
                    }));
                } finally {
                    if (missing == null) {
                        worker.after(busy ? 0 : pauseMillis, this);
                    }
                }
            }
        });
    }
}
