package io.filbert.server.usercode;

import io.filbert.server.config.MapStoreConfig;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Opens the databases behind maps, and runs their calls away from the workers. The simulation has its own. Thread-safe. */
public interface StoreHost {

    /** Some calls of a database, one after another. No method throws, or is called under a lock. */
    interface Job {

        /** Asked right before each call. */
        boolean mayCall();

        /** Makes one call, and returns true if there is another to make. */
        boolean call();

        void end();
    }

    /** Throws if the store could never be opened. It runs none of the store's code. */
    void check(MapStoreConfig config);

    /** Called from a {@link Job}. */
    BackingStore open(String map, MapStoreConfig config);

    /** Returns what runs up to so many jobs at once, and the others in order. Its user bounds their number. */
    Consumer<Job> newThreads(int count);

    /** Likewise for tasks of one call. */
    default Executor newExecutor(int count) {
        Consumer<Job> threads = newThreads(count);
        return task -> threads.accept(new Job() {
            @Override
            public boolean mayCall() {
                return true;
            }

            @Override
            public boolean call() {
                task.run();
                return false;
            }

            @Override
            public void end() {}
        });
    }
}
