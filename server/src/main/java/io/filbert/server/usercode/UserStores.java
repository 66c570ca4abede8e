package io.filbert.server.usercode;

import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.engine.Failures;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stores in the operator's jars. All maps draw on one pool, each up to its own limit, so none waits for another's. */
final class UserStores implements StoreHost {

    private final Supplier<Adapter> adapter;
    private final Executor pool;

    UserStores(Supplier<Adapter> adapter, Executor pool) {
        this.adapter = adapter;
        this.pool = pool;
    }

    @Override
    public void check(MapStoreConfig config) {
        adapter.get().checkStore(config);
    }

    @Override
    public BackingStore open(String map, MapStoreConfig config) {
        return adapter.get().openStore(map, config);
    }

    @Override
    public Consumer<Job> newThreads(int count) {
        return new Share(count);
    }

    private final class Share implements Consumer<Job> {

        private final Queue<Job> waiting = new ArrayDeque<>();
        private int free;

        Share(int count) {
            free = count;
        }

        @Override
        public void accept(Job job) {
            synchronized (this) {
                if (free == 0) {
                    waiting.add(job);
                    return;
                }
                free--;
            }
            pool.execute(() -> work(job));
        }

        private void work(Job first) {
            for (Job next = first; next != null; next = next()) {
                Job job = next;
                Failures.guard(() -> run(job));
            }
        }

        private static void run(Job job) {
            try {
                boolean more = true;
                while (more && job.mayCall()) {
                    more = job.call();
                }
            } finally {
                job.end();
            }
        }

        private synchronized @Nullable Job next() {
            free += waiting.isEmpty() ? 1 : 0;
            return waiting.poll();
        }
    }
}
