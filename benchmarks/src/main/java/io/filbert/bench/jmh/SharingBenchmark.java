package io.filbert.bench.jmh;

import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/** Two threads that get and overwrite random entries: all in one store, or half of them in a store each. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class SharingBenchmark {
    public static final int THREADS = 2;

    private static final int VALUE_BYTES = 100;

    @State(Scope.Thread)
    public static class User {
        private FilbertEntries entries;
        private FilbertBatch batch;
        private SplittableRandom random;
        private int keys;

        /** It runs in its own thread, so that the threads' buffers share no cache line. */
        @Setup
        public void join(SharingBenchmark benchmark, ThreadParams thread) {
            entries = benchmark.stores[thread.getThreadIndex() % benchmark.stores.length].forAnotherThread();
            batch = entries.newBatch();
            random = new SplittableRandom(thread.getThreadIndex());
            keys = benchmark.keys / benchmark.stores.length;
        }
    }

    @Param({"true", "false"})
    public boolean shared;

    @Param("2000000")
    public int keys;

    private FilbertEntries[] stores;

    @Setup
    public void fill() {
        stores = new FilbertEntries[shared ? 1 : THREADS];
        for (int i = 0; i < stores.length; i++) {
            stores[i] = FilbertEntries.forWorkers(THREADS, VALUE_BYTES);
            for (int number = 0; number < keys / stores.length; number++) {
                stores[i].put(number);
            }
        }
    }

    @TearDown
    public void close() {
        for (FilbertEntries store : stores) {
            store.close();
        }
    }

    @Benchmark
    @OperationsPerInvocation(FilbertBatch.SIZE)
    public void getOrPutInBatches(User user) {
        user.batch.run(user.random, user.keys, user.random.nextLong());
    }

    @Benchmark
    public void getOrPut(User user) {
        int number = user.random.nextInt(user.keys);
        if (user.random.nextBoolean()) {
            user.entries.put(number);
        } else {
            user.entries.check(number);
        }
    }
}
