package io.filbert.bench.member;

import io.filbert.bench.report.Chart;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Rounds;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Latency while a map grows, and what an operation costs once it is large. The timed part is the last doubling, which
 * has the largest resize of any table that doubles.
 */
public final class GrowthSuite extends Suite {
    private record Cost(String server, String state, Series smallNanos, Series largeNanos) {}

    private static final int PARTS = 25;
    private static final int SMALLER = 10;
    private static final int JIT_SECONDS = 8;
    private static final int MAX_SECONDS = 86_400;
    private static final String OURS = Product.FILBERT.toString();

    /** Enough that a request waits in the server, not in the generator, unless a stall is long. */
    private static final int DEPTH = 4096;

    private final int entries;
    private final int firstEntries;
    private final int rate;
    private final Map<String, Load.Result> growths = new LinkedHashMap<>();
    private final List<Cost> costs = new ArrayList<>();

    public GrowthSuite(Rig rig) {
        super(rig);
        entries = Math.max(100_000, options.choose(options.entries, 50_000_000, 200_000));
        firstEntries = options.full ? 1000 : entries / 2;
        rate = options.choose(options.rate, 250_000, 50_000);
    }

    @Override
    public void run() throws IOException, InterruptedException {

        // One product at a time, as the entries may fill the machine.
        for (Contestant contestant : rig.contestants(Product.FILBERT, Product.VALKEY)) {
            Launch launch = new Launch(rig, contestant).on(Cores.oneEach()).capacityMib(512 + ((entries * 200L) >> 20));
            try (Server large = launch.start()) {
                grow(large);
                try (Server small = launch.called("small").start()) {
                    fill(small, entries / SMALLER);
                    compare(large, small, "as grown");
                    // An entry's first update adds its version, which can move it. By now, few of the large
                    // server's entries have had one, and most of the small one's.
                    large.load().keys(entries).preload();
                    small.load().keys(entries / SMALLER).preload();
                    compare(large, small, "all updated once");
                }
            }
        }
        printLatency();
        printCost();
    }

    private void grow(Server server) throws IOException, InterruptedException {
        Report.progress("growth: filling %s", server.name());
        // Otherwise the JIT compiler meets inserts at this pace only once they are timed.
        int warmUpEntries = (int) Math.min(firstEntries, (long) rate * options.warmUp(JIT_SECONDS)) / 2;
        fill(server, firstEntries - warmUpEntries);
        growth(server, firstEntries - warmUpEntries, firstEntries).measure(MAX_SECONDS);
        long operations = 2L * (entries - firstEntries);
        Report.progress("growth: %s grows for %d s", server.name(), operations / rate);
        Load load = growth(server, firstEntries, entries).with("--parts-of", operations / PARTS);
        growths.put(server.name(), load.measure(MAX_SECONDS));
    }

    private Load growth(Server server, int from, int to) {
        return server.load().keys(to).with("--grow-from", from, "--rate", rate, "--depth", DEPTH);
    }

    private void fill(Server server, int keys) throws IOException, InterruptedException {
        server.load().keys(keys).preload();
        server.load().keys(keys).measure(server.product().isJava() ? options.warmUp(JIT_SECONDS) : 1);
    }

    private void compare(Server large, Server small, String state) throws IOException, InterruptedException {
        large.load().keys(entries).measure(options.scale(2, 1));
        Results<String> nanos = Rounds.run(
                        options.rounds(5),
                        options.seconds(2),
                        List.of(large, small),
                        server -> server.load().keys(server.equals(large) ? entries : entries / SMALLER))
                .cpuNanos();
        costs.add(new Cost(large.name(), state, nanos.of(small.name()), nanos.of(large.name())));
    }

    private void printLatency() throws IOException {
        report.paragraph(
                "From %,d to %,d entries of 16 + 100 B at %,d requests a second, half gets; one run.",
                firstEntries, entries, rate);
        Report.Table table = report.table("Server", "k ops/s", "p50, us", "p99, us", "p99.99, us", "Maximum, us");
        Chart chart = rig.chart("growth", Report.format("Latency while growing, at %,d requests a second", rate));
        Results<String> p9999 = new Results<>();
        for (Map.Entry<String, Load.Result> growth : growths.entrySet()) {
            String name = growth.getKey();
            Load.Result result = growth.getValue();
            p9999.of(name).add(result.get("p9999_us"));
            table.row(
                    name,
                    result.get("ops_per_s") / 1000,
                    result.get("p50_us"),
                    result.get("p99_us"),
                    p9999.of(name),
                    result.get("max_us"));
            for (Load.Result part : result.parts()) {
                double millions = part.get("part_keys") / 1e6;
                chart.point(name, ", p99.99", false, millions, part.get("part_p9999_us") / 1000);
                chart.point(name, ", maximum", true, millions, part.get("part_max_us") / 1000);
            }
        }
        table.print();
        report.atMost("p99.99 while growing over that of Valkey", p9999.ratio(OURS, Product.VALKEY.toString()), 1);
        chart.drawLines("Million entries", false, "ms");
    }

    private void printCost() {
        report.paragraph(
                "CPU time per operation, 4 connections x 64 in flight, half gets; %d rounds of %d s.",
                options.rounds(5), options.seconds(2));
        Report.Table table = report.table(
                "Server",
                "Entries",
                Report.format("%,d entries, ns", entries / SMALLER),
                Report.format("%,d entries, ns", entries),
                "Ratio");
        for (Cost cost : costs) {
            table.row(cost.server, cost.state, cost.smallNanos, cost.largeNanos, cost.largeNanos.over(cost.smallNanos));
        }
        table.print();
        for (Cost cost : costs) {
            if (cost.server.equals(OURS)) {
                report.atMost(
                        "cost of an operation over that at a tenth of the entries, " + cost.state,
                        cost.largeNanos.over(cost.smallNanos),
                        1.3);
            }
        }
    }
}
