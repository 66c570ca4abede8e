package io.filbert.bench.cluster;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.util.List;

/** How long a second member takes to receive all the data of the first: half to own, and half to back up. */
final class RebalanceTime {
    private static final double TARGET_RATIO = 3;
    private static final int VALUE_BYTES = 10_000;

    private final Rig rig;
    private final int dataMib;
    private final long keys;

    RebalanceTime(Rig rig) {
        this.rig = rig;
        dataMib = rig.options().choose(rig.options().dataMib, 2048, 32);
        keys = ((long) dataMib << 20) / VALUE_BYTES;
    }

    void run(List<Product> products) throws IOException, InterruptedException {
        Results<Product> seconds = new Results<>();
        int rounds = rig.options().rounds(1);
        for (int round = 0; round < rounds; round++) {
            for (Product product : Series.order(products, round)) {
                Report.progress("cluster: rebalance: round %d: %s", round + 1, product);
                seconds.of(product).add(measure(product));
            }
        }
        Report report = rig.report();
        report.paragraph("%,d MiB in values of 10,000 B, onto a second member; rounds: %d.", dataMib, rounds);
        Report.Table table = report.table("Server", "From the join until safe, s", "Ratio to Filbert");
        products.forEach(product -> table.row(product, seconds.of(product), seconds.ratio(product, Product.FILBERT)));
        table.print();
        if (seconds.ratio(Product.HAZELCAST, Product.FILBERT) instanceof Series ratio) {
            report.target("Hazelcast takes at least 3 times as long", ratio.median(), ratio.median() >= TARGET_RATIO);
        }
    }

    private double measure(Product product) throws IOException, InterruptedException {
        try (Grid grid = new Grid(rig, product, 2)) {
            grid.add(launch(grid))
                    .load()
                    .keys(keys)
                    .with("--value", VALUE_BYTES)
                    .preload();
            grid.add(launch(grid));
            long joinNanos = System.nanoTime();
            grid.awaitSafe();
            double seconds = Rig.secondsSince(joinNanos);
            // A cluster that says "safe" too early must not win.
            grid.killOldest();
            grid.awaitSafe();
            grid.requireEntries(keys);
            return seconds;
        }
    }

    private Launch launch(Grid grid) {
        long roomMib = 2L * dataMib + 512;
        return grid.launch()
                .yaml("native-memory: {capacity: " + roomMib + " MB, pre-touch: true}")
                .hazelcastHeapMib(roomMib);
    }
}
