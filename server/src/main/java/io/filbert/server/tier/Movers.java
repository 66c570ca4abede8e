package io.filbert.server.tier;

import io.filbert.failure.Fatal;
import io.filbert.server.thread.Daemons;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.tier.Mover;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads that move entries between tiers, each for some of the shards. They are not workers, so that a batch
 * delays only the requests for its own shard.
 */
public final class Movers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Movers.class);
    private static final int WORKERS_PER_MOVER = 4;

    /** Monitors are unfair, so a mover that never paused could keep a worker out of a shard. */
    private static final long BUSY_PAUSE_NANOS = 20_000;

    private static final long MIN_IDLE_NANOS = 500_000;
    private static final long MAX_IDLE_NANOS = 16_000_000;

    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean closed;

    /** Starts none if the store has one tier. */
    public Movers(Store store, Mover.DropPolicy policy, int workerCount) {
        List<Shard> shards = store.shards();
        int count = store.tiers().size() == 1 ? 0 : Math.min(shards.size(), 1 + (workerCount - 1) / WORKERS_PER_MOVER);
        for (int i = 0; i < count; i++) {
            int own = i;
            Mover mover = new Mover(
                    store,
                    shards.stream()
                            .filter(shard -> shard.number() % count == own)
                            .toList(),
                    policy);
            threads.add(new Daemons("filbert-mover-" + i).start(() -> run(mover)));
        }
    }

    /** Waits for the threads to end, since they use the store's memory. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(Daemons::awaitEnd);
    }

    private void run(Mover mover) {
        for (long pauseNanos = MIN_IDLE_NANOS; !closed; LockSupport.parkNanos(pauseNanos)) {
            try {
                pauseNanos = mover.step()
                        ? BUSY_PAUSE_NANOS
                        : Math.max(MIN_IDLE_NANOS, Math.min(2 * pauseNanos, MAX_IDLE_NANOS));
            } catch (RuntimeException | Error failure) {
                Fatal.stopIfFatal(failure);
                // Writers wait for this thread, so it has to go on.
                LOG.error("Moving entries between tiers failed", failure);
                pauseNanos = TimeUnit.SECONDS.toNanos(1);
            }
        }
        mover.close();
    }
}
