package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Writers and readers that call a map through a {@link History} until they are stopped, at a bounded rate. */
final class CheckedLoad implements AutoCloseable {
    private static final int WRITERS_PER_CLIENT = 3;
    private static final int READERS_PER_CLIENT = 2;
    private static final int WRITES_PER_KEY = 4;
    private static final int MAX_CALLS_PER_THREAD = 100_000;
    private static final int PROGRESS_CALLS = 100;
    private static final Duration PAUSE = Duration.ofMillis(3);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(50);

    private final History history = new History();
    private final List<Thread> threads = new ArrayList<>();
    private final List<Progress> clients = new ArrayList<>();
    private volatile boolean stopped;

    private record Progress(AtomicLong writes, AtomicLong reads) {}

    /** Adds threads that use one client's proxy of the map. Clients are numbered from 0 in this order. */
    CheckedLoad through(Map<Integer, Long> map) {
        var progress = new Progress(new AtomicLong(), new AtomicLong());
        clients.add(progress);
        for (int i = 0; i < WRITERS_PER_CLIENT; i++) {
            start(new Writer(map), progress.writes());
        }
        for (int i = 0; i < READERS_PER_CLIENT; i++) {
            var random = new SplittableRandom(threads.size());
            start(() -> history.read(map, history.anyKey(random)), progress.reads());
        }
        return this;
    }

    /** Waits until every client has had more writes and reads answered. */
    void awaitProgress() {
        for (int client = 0; client < clients.size(); client++) {
            awaitProgress(client);
        }
    }

    void awaitProgress(int client) {
        Progress progress = clients.get(client);
        long writes = progress.writes().get() + PROGRESS_CALLS;
        long reads = progress.reads().get() + PROGRESS_CALLS;
        Cluster.eventually()
                .alias("progress of client " + client)
                .until(() ->
                        progress.writes().get() >= writes && progress.reads().get() >= reads);
    }

    long failedCalls() {
        return history.failedCalls();
    }

    /** Lets the calls in flight end, and checks every answer that was given. */
    void stop() {
        stopped = true;
        Cluster.eventually()
                .alias("the last calls")
                .until(() -> threads.stream().noneMatch(Thread::isAlive));
        assertThat(history.violations()).isEmpty();
    }

    /** Stops, and checks that the map holds every acknowledged write. */
    void stopAndVerify(Map<Integer, Long> map) {
        stop();
        assertThat(history.differences(new HashMap<>(map))).isEmpty();
    }

    @Override
    public void close() {
        stopped = true;
    }

    private void start(BooleanSupplier call, AtomicLong answered) {
        var thread = new Thread(() -> {
            for (int calls = 0; calls < MAX_CALLS_PER_THREAD && !stopped; calls++) {
                boolean succeeded = call.getAsBoolean();
                answered.addAndGet(succeeded ? 1 : 0);
                LockSupport.parkNanos((succeeded ? PAUSE : PAUSE_AFTER_FAILURE).toNanos());
            }
        });
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
    }

    private final class Writer implements BooleanSupplier {
        private final Map<Integer, Long> map;
        private int key = history.newKey();
        private int writes;

        Writer(Map<Integer, Long> map) {
            this.map = map;
        }

        @Override
        public boolean getAsBoolean() {
            boolean acknowledged = history.write(map, key);
            writes++;
            if (!acknowledged || writes == WRITES_PER_KEY) {
                key = history.newKey();
                writes = 0;
            }
            return acknowledged;
        }
    }
}
