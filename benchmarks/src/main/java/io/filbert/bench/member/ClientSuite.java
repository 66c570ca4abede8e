package io.filbert.bench.member;

import io.filbert.bench.jmh.IMapBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;

/** Filbert's Java client beside the official one, on the same Filbert member. */
public final class ClientSuite extends Suite {
    private static final int WARM_UP_MILLIS = 8000;

    private record Work(String label, String method, int threads, int depth) {}

    private final int keys;

    public ClientSuite(Rig rig) {
        super(rig);
        keys = options.scale(100_000, 1000);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        int threads = options.choose(options.threads, 32, 32);
        Server server = new Launch(rig, Product.FILBERT).start();
        server.load().keys(keys).preload();
        server.load().keys(keys).with("--put", "--depth", 4).measure(options.scale(5, 1));
        report.paragraph("%,d keys, values of 100 B; %d rounds.", keys, options.rounds(3));
        compare(new Work("get, " + threads + " threads", "get", threads, 1), server);
        compare(new Work("put, " + threads + " threads", "put", threads, 1), server);
        compare(new Work("async gets and sets, 256 in flight", "pipelined", 1, 256), server);
        compare(new Work("async gets and sets, 4,096 in flight", "pipelined", 1, 4096), server);
    }

    private void compare(Work work, Server server) throws IOException, InterruptedException {
        List<Product> clients = List.of(Product.FILBERT, Product.HAZELCAST);
        Results<Product> cpuMicros = new Results<>();
        Results<Product> perSecond = inTurns(options.rounds(3), clients, client -> {
            Fork.Timing timing = measure(work, client, server);
            cpuMicros.of(client).add(timing.cpuNanos() / 1000);
            return work.threads * 1e6 / timing.nanos();
        });
        Report.Table table = report.table(
                "Work", "Client", "k calls/s", "Filbert's ratio", "Client CPU per call, us", "Filbert's ratio");
        for (Product client : clients) {
            table.row(
                    work.label,
                    client,
                    perSecond.of(client),
                    perSecond.ratio(Product.FILBERT, client),
                    cpuMicros.of(client),
                    cpuMicros.ratio(Product.FILBERT, client));
        }
        table.print();
        if (work.depth == 1) {
            Object ratio = cpuMicros.ratio(Product.FILBERT, Product.HAZELCAST);
            report.atMost(work.label + ": CPU per call over the official client's", ratio, 0.5);
        } else {
            Object ratio = perSecond.ratio(Product.FILBERT, Product.HAZELCAST);
            report.atLeast(work.label + ": calls per second over the official client's", ratio, 3);
        }
    }

    private Fork.Timing measure(Work work, Product client, Server server) throws IOException {
        // With fewer than two, as on two CPUs, the official client starts a thread for every async reply.
        int poolThreads = Math.max(2, Runtime.getRuntime().availableProcessors() - 1);
        return new Fork(rig, IMapBenchmark.class, work.method)
                .with("port", server.port())
                .with("keys", keys)
                .with("depth", work.depth)
                .with("client", client.name())
                .jvmFlags(List.of("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + poolThreads))
                .threads(work.threads)
                .time(WARM_UP_MILLIS, 3);
    }
}
