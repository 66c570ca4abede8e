package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.map.MapShard;
import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import java.util.function.BooleanSupplier;

/** One shard's background work. Each kind goes a bounded step at a time, with a round of I/O between two steps. */
public final class Upkeep {
    private static final long COMPACTION_PAUSE_MILLIS = 100;
    private static final long EXPIRY_PAUSE_MILLIS = 400;
    private static final long LOCKS_PAUSE_MILLIS = 100;
    private static final long EVICTION_PAUSE_MILLIS = 50;

    private final Worker worker;
    private final MapShard shard;

    public Upkeep(Worker worker, Shard shard) {
        this.worker = worker;
        this.shard = worker.services.maps().shardOf(shard);
    }

    public void start() {
        repeat(COMPACTION_PAUSE_MILLIS, () -> shard.shard().upkeep(false));
        repeat(EXPIRY_PAUSE_MILLIS, () -> shard.expirer().step(this::serves));
        repeat(LOCKS_PAUSE_MILLIS, () -> {
            worker.services.maps().objects().shardOf(shard.shard()).waitQueues().tick(this::serves);
            return shard.locks().step(this::serves);
        });
    }

    /** Starts the member's eviction in the background. One worker does it, since it enters all shards. */
    public static void startEviction(Worker worker) {
        worker.after(EVICTION_PAUSE_MILLIS, new Runnable() {
            @Override
            public void run() {
                boolean busy = false;
                try {
                    worker.wake();
                    busy = worker.evictor.upkeep();
                } finally {
                    worker.after(busy ? 0 : EVICTION_PAUSE_MILLIS, this);
                }
            }
        });
    }

    /** Runs a step under the lock again and again: at once while it has more to do, and else after the pause. */
    private void repeat(long pauseMillis, BooleanSupplier step) {
        worker.after(pauseMillis, new Runnable() {
            @Override
            public void run() {
                boolean busy = false;
                OnDisk missing = null;
                try {
                    worker.wake();
                    synchronized (shard.shard()) {
                        shard.shard().enteredFrom(worker.node);
                        busy = step.getAsBoolean();
                    }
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

    private boolean serves(int partition) {
        return worker.services.routing().route(partition, worker.nowNanos) == Routing.Route.SERVE;
    }
}
