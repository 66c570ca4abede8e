package io.filbert.bench.cluster;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The longest that a write through the official client waits when the oldest of three members is killed. */
final class FailoverStall extends Suite {

    private static final int MEMBERS = 3;
    private static final int WRITERS = 8;
    private static final int KEYS = 10_000;
    private static final int PAUSE_MILLIS = 2;
    private static final int LIMIT_SECONDS = 180;

    private final List<Contestant> contestants;

    FailoverStall(Rig rig, List<Contestant> contestants) {
        super(rig);
        this.contestants = contestants;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        int rounds = options.rounds(1);
        Results<Contestant> seconds = inTurns(rounds, contestants, this::measure);
        report.paragraph("SIGKILL of the oldest of three members; rounds: %d.", rounds);
        printBesideFilbert("Longest write, s", contestants, seconds);
        report.atMost("seconds that a write waits for a failover", seconds.cell(Contestant.FILBERT), 3);
    }

    private double measure(Contestant contestant) throws IOException, InterruptedException {
        try (Grid grid = new Grid(rig, contestant, MEMBERS)) {
            for (int i = 0; i < MEMBERS; i++) {
                grid.add(grid.launch().hazelcastHeapMib(1024));
            }
            grid.awaitSafe();
            grid.members().get(0).load().keys(KEYS).preload();
            return longestStall(grid);
        }
    }

    private double longestStall(Grid grid) throws IOException, InterruptedException {
        HazelcastInstance client =
                Clients.connect(grid.members().get(MEMBERS - 1).port());
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        AtomicBoolean counting = new AtomicBoolean();
        AtomicBoolean done = new AtomicBoolean();
        try {
            IMap<String, byte[]> map = client.getMap(Clients.MAP);
            List<Future<Double>> writers = new ArrayList<>();
            for (int i = 0; i < WRITERS; i++) {
                writers.add(threads.submit(() -> write(map, counting, done)));
            }
            TimeUnit.SECONDS.sleep(options.scale(3, 1));
            counting.set(true);
            grid.killOldest();
            grid.awaitSafe();
            done.set(true);
            double longest = 0;
            for (Future<Double> writer : writers) {
                longest = Math.max(longest, writer.get(LIMIT_SECONDS, TimeUnit.SECONDS));
            }
            return longest;
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("a writer failed: " + e, e);
        } finally {
            done.set(true);
            threads.shutdownNow();
            client.shutdown();
        }
    }

    /** Returns the longest time from a write's first attempt to its acknowledgement. */
    private static double write(IMap<String, byte[]> map, AtomicBoolean counting, AtomicBoolean done)
            throws InterruptedException {
        byte[] value = new byte[100];
        double longest = 0;
        while (!done.get()) {
            String key = Clients.key(ThreadLocalRandom.current().nextInt(KEYS));
            long startNanos = System.nanoTime();
            while (!trySet(map, key, value, startNanos)) {
                Thread.sleep(PAUSE_MILLIS);
            }
            if (counting.get()) {
                longest = Math.max(longest, Rig.secondsSince(startNanos));
            }
            // The writers only probe: they leave the CPUs to the members.
            Thread.sleep(PAUSE_MILLIS);
        }
        return longest;
    }

    /** The client does not repeat a write whose outcome it cannot know, so the writer has to. */
    private static boolean trySet(IMap<String, byte[]> map, String key, byte[] value, long startNanos) {
        try {
            map.set(key, value);
            return true;
        } catch (HazelcastException e) {
            if (Rig.secondsSince(startNanos) > LIMIT_SECONDS) {
                throw e;
            }
            return false;
        }
    }
}
