package io.filbert.bench.queue;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.partition.Partition;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Queues on two members with one backup, each on one CPU. Every call goes straight to its queue's owner. */
public final class QueueSuite extends Suite {
    private static final int MEMBERS = 2;
    private static final int QUEUES_PER_MEMBER = 4;
    private static final int IN_FLIGHT = 64;
    private static final int ITEM_BYTES = 100;
    private static final int BATCH_ITEMS = 1000;
    private static final byte[] ITEM = Pipeline.bytes(ITEM_BYTES);

    private record Queue(String name, int partition, int port) {}

    private record Entrant(Grid grid, List<Queue> queues) {}

    private final int items;
    private final Results<Contestant> bytesPerItem = new Results<>();
    private final Results<Contestant> perSecond = new Results<>();

    public QueueSuite(Rig rig) {
        super(rig);
        items = Math.max(1, options.choose(options.entries, 1_000_000, 20_000) / BATCH_ITEMS) * BATCH_ITEMS;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        if (options.runs(Options.Part.RATE)) {
            compare(rig.contestants(Product.FILBERT, Product.HAZELCAST));
        }
        if (options.asksFor(Options.Part.LENGTH)) {
            new CostOfLength(rig).run();
        }
    }

    private void compare(List<Contestant> contestants) throws IOException, InterruptedException {
        Map<Contestant, Entrant> entrants = new HashMap<>();
        for (Contestant contestant : contestants) {
            Report.progress("queues: warming up %s", contestant);
            Entrant entrant = start(contestant);
            entrants.put(contestant, entrant);
            bytesPerItem.of(contestant).add(measureMemory(entrant));
            calls(entrant, options.warmUp(Options.JIT_SECONDS));
        }
        Results<Contestant> perCpuSecond =
                inTurns(options.rounds(3), contestants, each -> measureRate(each, requireNonNull(entrants.get(each))));
        entrants.values().forEach(entrant -> entrant.grid.close());
        print(contestants, perCpuSecond);
    }

    private Entrant start(Contestant contestant) throws IOException, InterruptedException {
        int[] cpus = Affinity.allowedCpus().stream().toArray();
        Grid grid = new Grid(rig, contestant, MEMBERS);
        for (int i = 0; i < MEMBERS; i++) {
            grid.add(grid.launch().on(CpuSet.of(cpus[i % cpus.length])).hazelcastHeapMib(1024));
        }
        grid.awaitSafe();
        List<Queue> queues = new ArrayList<>();
        HazelcastInstance client = Clients.connect(grid.members().get(0).port());
        try {
            for (int i = 0; queues.size() < MEMBERS * QUEUES_PER_MEMBER; i++) {
                String name = "queue-" + i;
                Partition partition = client.getPartitionService().getPartition(name);
                int port = requireNonNull(partition.getOwner()).getAddress().getPort();
                if (queues.stream().filter(queue -> queue.port == port).count() < QUEUES_PER_MEMBER) {
                    queues.add(new Queue(name, partition.getPartitionId(), port));
                }
            }
        } finally {
            client.shutdown();
        }
        for (Queue queue : queues) {
            fill(queue, BATCH_ITEMS);
        }
        return new Entrant(grid, queues);
    }

    /** Returns what both members together take for an item. */
    private double measureMemory(Entrant entrant) throws IOException, InterruptedException {
        Queue first = entrant.queues.get(0);
        // The items go on to use the native blocks that are reserved already, so those count.
        double before = bytes(entrant.grid, false);
        fill(first, items);
        double perItem = (bytes(entrant.grid, true) - before) / items;
        try (Pipeline pipeline = new Pipeline(first.port)) {
            pipeline.request(MessageType.QUEUE_CLEAR, first.partition).string(first.name);
            pipeline.flush();
        }
        fill(first, BATCH_ITEMS);
        return perItem;
    }

    /** Returns the thousands of calls for each CPU-second. */
    private double measureRate(Contestant contestant, Entrant entrant) throws IOException, InterruptedException {
        calls(entrant, 0.5);
        double cpuBefore = cpuSeconds(entrant.grid);
        long startNanos = System.nanoTime();
        double thousands = calls(entrant, options.seconds(3)) / 1000;
        perSecond.of(contestant).add(thousands / Rig.secondsSince(startNanos));
        return thousands / (cpuSeconds(entrant.grid) - cpuBefore);
    }

    /** Offers and polls in turn on all queues, and returns the number of calls. */
    private static double calls(Entrant entrant, double seconds) throws IOException, InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            double sum = 0;
            for (Future<Long> calls : threads.invokeAll(entrant.queues.stream()
                    .<Callable<Long>>map(queue -> () -> calls(queue, seconds))
                    .toList())) {
                sum += calls.get();
            }
            return sum;
        } catch (ExecutionException e) {
            throw new IOException(String.valueOf(e.getCause()), e);
        } finally {
            threads.shutdownNow();
        }
    }

    private static long calls(Queue queue, double seconds) throws IOException {
        long count = 0;
        try (Pipeline pipeline = new Pipeline(queue.port)) {
            for (long startNanos = System.nanoTime(); Rig.secondsSince(startNanos) < seconds; ) {
                for (int i = 0; i < IN_FLIGHT / 2; i++) {
                    pipeline.request(MessageType.QUEUE_OFFER, queue.partition)
                            .putLong(0)
                            .string(queue.name)
                            .bytes(ITEM);
                    pipeline.request(MessageType.QUEUE_POLL, queue.partition)
                            .putLong(0)
                            .string(queue.name);
                }
                count += pipeline.flush();
            }
        }
        return count;
    }

    private static void fill(Queue queue, int count) throws IOException {
        try (Pipeline pipeline = new Pipeline(queue.port)) {
            for (int added = 0; added < count; added += BATCH_ITEMS) {
                MessageWriter out = pipeline.request(MessageType.QUEUE_ADD_ALL, queue.partition)
                        .string(queue.name)
                        .begin();
                for (int i = 0; i < BATCH_ITEMS; i++) {
                    out.bytes(ITEM);
                }
                out.end();
                pipeline.flush();
            }
        }
    }

    private static double bytes(Grid grid, boolean withNative) throws IOException, InterruptedException {
        double sum = 0;
        for (Server member : grid.members()) {
            sum += (withNative ? member.nativeBytes() : 0) + member.liveHeapBytes();
        }
        return sum;
    }

    private static double cpuSeconds(Grid grid) throws IOException {
        double sum = 0;
        for (Server member : grid.members()) {
            sum += member.process().cpuSeconds();
        }
        return sum;
    }

    private void print(List<Contestant> contestants, Results<Contestant> perCpuSecond) {
        report.paragraph(
                "Two members, one backup; items of %d B. Offers and polls in turn on %d queues of each member, %d in flight to each"
                        + " queue; %d rounds of %d s. Memory is native and live heap, for %,d items in one queue.",
                ITEM_BYTES, QUEUES_PER_MEMBER, IN_FLIGHT, options.rounds(3), options.seconds(3), items);
        Report.Table table = report.table(
                "Server", "k calls per CPU-second of both", "Filbert's ratio", "k calls/s", "B per item on both");
        for (Contestant each : contestants) {
            table.row(
                    each,
                    perCpuSecond.of(each),
                    perCpuSecond.ratio(Contestant.FILBERT, each),
                    perSecond.of(each).median(),
                    bytesPerItem.of(each));
        }
        table.print();
        report.atLeast(
                "offers and polls per CPU-second over those of Hazelcast",
                perCpuSecond.ratio(Contestant.FILBERT, Contestant.HAZELCAST),
                3);
        report.atMost(
                "memory of queued items over that of Hazelcast",
                bytesPerItem.ratio(Contestant.FILBERT, Contestant.HAZELCAST),
                0.5);
    }
}
