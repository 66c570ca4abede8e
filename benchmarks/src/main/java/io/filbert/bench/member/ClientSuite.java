package io.filbert.bench.member;

import io.filbert.bench.jmh.IMapBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** Filbert's Java client beside the official one, on the same Filbert member. */
public final class ClientSuite {
    private static final int WARM_UP_MILLIS = 8000;

    private record Work(String label, String method, int threads, int depth) {}

    private record Cell(Work work, Product client) {}

    private final Rig rig;
    private final Options options;
    private final Results<Cell> perSecond = new Results<>();
    private final Results<Cell> cpuMicros = new Results<>();

    public ClientSuite(Rig rig) {
        this.rig = rig;
        options = rig.options();
    }

    public void run() throws IOException, InterruptedException {
        int keys = options.scale(100_000, 1000);
        int threads = options.choose(options.threads, 32, 32);
        Work get = new Work("get, " + threads + " threads", "get", threads, 1);
        Work put = new Work("put, " + threads + " threads", "put", threads, 1);
        Work shallow = new Work("async gets and sets, 256 in flight", "pipelined", 1, 256);
        Work deep = new Work("async gets and sets, 4,096 in flight", "pipelined", 1, 4096);
        List<Work> works = List.of(get, put, shallow, deep);
        List<Product> clients = List.of(Product.FILBERT, Product.HAZELCAST);
        int rounds = options.rounds(3);
        try (Server server = new Launch(rig, Product.FILBERT).start()) {
            server.load().keys(keys).preload();
            server.load().keys(keys).with("--put", "--depth", 4).measure(options.scale(5, 1));
            for (int round = 0; round < rounds; round++) {
                Report.progress("client: round %d", round + 1);
                for (Work work : works) {
                    for (Product client : Series.order(clients, round)) {
                        measure(new Cell(work, client), server, keys);
                    }
                }
            }
        }
        rig.report().paragraph("%,d keys, values of 100 B; %d rounds.", keys, rounds);
        Report.Table table = rig.report()
                .table("Work", "Client", "k calls/s", "Filbert's ratio", "Client CPU per call, us", "Filbert's ratio");
        for (Work work : works) {
            for (Product client : clients) {
                Cell own = new Cell(work, Product.FILBERT);
                Cell cell = new Cell(work, client);
                table.row(
                        work.label,
                        client,
                        perSecond.of(cell),
                        perSecond.ratio(own, cell),
                        cpuMicros.of(cell),
                        cpuMicros.ratio(own, cell));
            }
        }
        table.print();
        double cpu = Math.max(ratio(cpuMicros, get), ratio(cpuMicros, put));
        rig.report().target("at most half the official client's CPU per blocking call", cpu, cpu <= 0.5);
        for (Work work : List.of(shallow, deep)) {
            double ratio = ratio(perSecond, work);
            rig.report().target("3 times its calls per second with " + work.depth + " in flight", ratio, ratio >= 3);
        }
    }

    private void measure(Cell cell, Server server, int keys) throws IOException {
        // With fewer than two, as on two CPUs, the official client starts a thread for every async reply.
        int poolThreads = Math.max(2, Runtime.getRuntime().availableProcessors() - 1);
        Fork.Timing timing = new Fork(rig, IMapBenchmark.class, cell.work.method)
                .with("port", server.port())
                .with("keys", keys)
                .with("depth", cell.work.depth)
                .with("client", cell.client.name())
                .jvmFlags(List.of("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + poolThreads))
                .threads(cell.work.threads)
                .time(WARM_UP_MILLIS, 3);
        perSecond.of(cell).add(cell.work.threads * 1e6 / timing.nanos());
        cpuMicros.of(cell).add(timing.cpuNanos() / 1000);
    }

    private static double ratio(Results<Cell> results, Work work) {
        return results.of(new Cell(work, Product.FILBERT))
                .over(results.of(new Cell(work, Product.HAZELCAST)))
                .median();
    }
}
