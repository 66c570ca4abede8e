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
import java.util.ArrayList;
import java.util.List;

/** What an application sees: blocking IMap calls through Filbert's Java client, to a member in another process. */
public final class IMapSuite {
    private record Cell(String method, Product product) {}

    private static final List<String> METHODS = List.of("get", "put");

    private final Rig rig;
    private final Options options;
    private final int keys;

    public IMapSuite(Rig rig) {
        this.rig = rig;
        options = rig.options();
        keys = options.scale(100_000, 1000);
    }

    public void run() throws IOException, InterruptedException {
        List<Server> servers = new ArrayList<>();
        try {
            for (Product product : rig.products(Product.FILBERT, Product.HAZELCAST)) {
                Report.progress("imap: warming up %s", product);
                Server server = new Launch(rig, product).hazelcastHeapMib(2048).start();
                servers.add(server);
                server.load().keys(keys).preload();
                server.load().keys(keys).with("--put", "--depth", 4).measure(options.scale(15, 1));
            }
            measure(servers);
        } finally {
            servers.forEach(Server::close);
        }
    }

    private void measure(List<Server> servers) throws IOException {
        Results<Cell> perSecond = new Results<>();
        Results<Cell> micros = new Results<>();
        int threads = options.choose(options.threads, 8, 8);
        int rounds = options.rounds(3);
        for (int round = 0; round < rounds; round++) {
            Report.progress("imap: round %d", round + 1);
            for (String method : METHODS) {
                for (Server server : Series.order(servers, round)) {
                    double nanos = new Fork(rig, IMapBenchmark.class, method)
                            .with("port", server.port())
                            .with("keys", keys)
                            .threads(threads)
                            .nanos(4000, 2);
                    Cell cell = new Cell(method, server.product());
                    perSecond.of(cell).add(threads * 1e6 / nanos);
                    micros.of(cell).add(nanos / 1000);
                }
            }
        }
        rig.report().paragraph("%,d keys, values of 100 B; client threads: %d; %d rounds.", keys, threads, rounds);
        Report.Table table = rig.report().table("Call", "Server", "k ops/s", "Filbert's ratio", "Mean latency, us");
        for (String method : METHODS) {
            for (Server server : servers) {
                Cell cell = new Cell(method, server.product());
                Object ratio = perSecond.ratio(new Cell(method, Product.FILBERT), cell);
                table.row(
                        method,
                        cell.product,
                        perSecond.of(cell),
                        ratio,
                        micros.of(cell).median());
            }
        }
        table.print();
    }
}
