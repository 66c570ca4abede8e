package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Rounds;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Many connections, many maps and one hot key, each beside a plain load. It shows what grows faster than the work. */
public final class ScaleSuite extends Suite {
    /** {@code added} counts the connections or maps that the strained load has more. */
    private record Case(Shape plain, Shape strained, int added, Cores cores, boolean withValkey) {}

    private record Shape(String title, int keys, UnaryOperator<Load> options) {
        Load on(Server server) {
            return options.apply(server.load().keys(keys));
        }
    }

    /** A server whose clients are connected and silent. */
    private record Rest(
            double cpuPercent, double residentBytes, double heapBytes, double scrapeMillis, int pageBytes) {}

    private static final int JIT_SECONDS = 8;
    private static final int FEW_CONNECTIONS = 50;
    private static final int ENTRIES_PER_MAP = 100;
    private static final int SCRAPES = 9;

    private final Report.Table costs;
    private final Report.Table rests;

    public ScaleSuite(Rig rig) {
        super(rig);
        costs = report.table("Load", "Server", "CPU per operation, ns", "Ratio to the plain load", "k ops/s");
        rests = report.table(
                "At rest after",
                "Idle CPU, %",
                "Resident, MiB",
                "B for each added",
                "Java heap, MiB",
                "B for each added",
                "Scrape, ms",
                "Scrape, KiB");
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.VALKEY);
        for (Case strain : cases()) {
            for (Product product : products) {
                if (product == Product.FILBERT || strain.withValkey) {
                    measure(strain, product);
                }
            }
        }
        report.paragraph("Values of 100 B, half gets; %d rounds of %d s.", options.rounds(3), options.seconds(2));
        costs.print();
        rests.print();
    }

    private List<Case> cases() throws IOException {
        int connections = options.scale(10_000, 500);
        int maps = options.scale(5000, 100);
        int keys = maps * ENTRIES_PER_MAP;
        return List.of(
                new Case(
                        connections(FEW_CONNECTIONS, keys),
                        connections(connections, keys),
                        connections - FEW_CONNECTIONS,
                        Cores.oneEach(),
                        true),
                new Case(
                        new Shape(Report.format("1 map of %,d entries", keys), keys, load -> load),
                        new Shape(
                                Report.format("%,d maps of %d entries", maps, ENTRIES_PER_MAP),
                                keys,
                                load -> load.with("--maps", maps)),
                        maps - 1,
                        Cores.oneEach(),
                        false),
                new Case(
                        new Shape(Report.format("%,d keys, two workers", keys), keys, load -> load),
                        new Shape("1 key, two workers", 1, load -> load),
                        0,
                        Cores.twoForServer(),
                        false));
    }

    private static Shape connections(int count, int keys) {
        return new Shape(
                Report.format("%,d connections x 1", count), keys, load -> load.with("--conns", count, "--depth", 1));
    }

    private void measure(Case strain, Product product) throws IOException, InterruptedException {
        try (Server plain = prepare(strain, strain.plain, product);
                Server strained = prepare(strain, strain.strained, product)) {
            List<Server> servers = List.of(plain, strained);
            Rounds results = Rounds.run(
                    options.rounds(3),
                    options.seconds(2),
                    servers,
                    server -> (server.equals(plain) ? strain.plain : strain.strained).on(server));
            for (Server server : servers) {
                costs.row(
                        (server.equals(plain) ? strain.plain : strain.strained).title,
                        product,
                        results.cpuNanos().of(server.name()),
                        results.cpuNanos().ratio(server.name(), plain.name()),
                        results.thousands("ops_per_s").of(server.name()).median());
            }
            if (product == Product.FILBERT && strain.added > 0) {
                Rest base = rest(plain, strain.plain);
                addRest(strain.plain, base, base, 0);
                addRest(strain.strained, rest(strained, strain.strained), base, strain.added);
            }
        }
    }

    private Server prepare(Case strain, Shape shape, Product product) throws IOException, InterruptedException {
        Report.progress("scale: %s: warming up %s", shape.title, product);
        Launch launch = new Launch(rig, product).called(shape.title).on(strain.cores);
        Server server = (product == Product.VALKEY ? launch.options("--maxclients", "11000") : launch).start();
        shape.on(server).with("--conns", 4, "--depth", 64).preload();
        shape.on(server).measure(product.isJava() ? options.warmUp(JIT_SECONDS) : 1);
        return server;
    }

    private Rest rest(Server server, Shape shape) throws IOException, InterruptedException {
        try (Child clients =
                shape.on(server).with("--duration", 0.5, "--hold", 120).start()) {
            clients.awaitOutput();
            int seconds = options.seconds(4);
            // The compilers have work left when the load stops.
            Thread.sleep(options.scale(2000, 100));
            double cpuSeconds = server.process().cpuSeconds();
            Thread.sleep(seconds * 1000L);
            double cpuPercent = 100 * (server.process().cpuSeconds() - cpuSeconds) / seconds;
            double residentBytes = (double) server.residentBytes();
            double heapBytes = (double) server.liveHeapBytes();
            Series scrapeMillis = new Series();
            int pageBytes = 0;
            for (int i = 0; i < SCRAPES; i++) {
                long startNanos = System.nanoTime();
                pageBytes = server.metrics().page().length();
                scrapeMillis.add(1000 * Rig.secondsSince(startNanos));
            }
            clients.requireAlive();
            return new Rest(cpuPercent, residentBytes, heapBytes, scrapeMillis.median(), pageBytes);
        }
    }

    private void addRest(Shape shape, Rest rest, Rest base, int added) {
        rests.row(
                shape.title,
                rest.cpuPercent,
                rest.residentBytes / (1 << 20),
                added == 0 ? "" : (rest.residentBytes - base.residentBytes) / added,
                rest.heapBytes / (1 << 20),
                added == 0 ? "" : (rest.heapBytes - base.heapBytes) / added,
                rest.scrapeMillis,
                rest.pageBytes / 1024.0);
    }
}
