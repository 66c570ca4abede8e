package io.filbert.bench.member;

import io.filbert.bench.jmh.IMapBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What an application sees: blocking IMap calls through Filbert's Java client, to a member in another process. */
public final class IMapSuite extends Suite {

    private final int keys;

    public IMapSuite(Rig rig) {
        super(rig);
        keys = options.scale(100_000, 1000);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.HAZELCAST);
        Map<Product, Integer> ports = new EnumMap<>(Product.class);
        for (Product product : products) {
            Report.progress("imap: warming up %s", product);
            Server server = new Launch(rig, product).hazelcastHeapMib(2048).start();
            ports.put(product, server.port());
            server.load().keys(keys).preload();
            server.load().keys(keys).with("--put", "--depth", 4).measure(options.scale(15, 1));
        }
        int threads = options.choose(options.threads, 8, 8);
        int rounds = options.rounds(3);
        Report.Table table = report.table("Call", "Server", "k ops/s", "Filbert's ratio", "Mean latency, us");
        for (String method : List.of("get", "put")) {
            Results<Product> perSecond = inTurns(rounds, products, product -> {
                Fork fork = new Fork(rig, IMapBenchmark.class, method)
                        .with("port", Objects.requireNonNull(ports.get(product)))
                        .with("keys", keys);
                return threads * 1e6 / fork.threads(threads).nanos(4000, 2);
            });
            for (Product product : products) {
                Series rate = perSecond.of(product);
                table.row(
                        method,
                        product,
                        rate,
                        perSecond.ratio(Product.FILBERT, product),
                        threads * 1000 / rate.median());
            }
        }
        report.paragraph("%,d keys, values of 100 B; client threads: %d; %d rounds.", keys, threads, rounds);
        table.print();
    }
}
