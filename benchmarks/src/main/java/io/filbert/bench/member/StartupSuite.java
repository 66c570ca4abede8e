package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** The time from running a member's start script to the answer to its first write. */
public final class StartupSuite {
    private static final double TARGET_SECONDS = 2;

    private final Rig rig;

    public StartupSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.HAZELCAST);
        Results<Product> seconds = new Results<>();
        int rounds = rig.options().rounds(7);
        for (int round = 0; round < rounds; round++) {
            Report.progress("startup: round %d", round + 1);
            for (Product product : Series.order(products, round)) {
                try (Server server = new Launch(rig, product).spawn(rig.freePort())) {
                    seconds.of(product).add(server.awaitAnswer());
                }
            }
        }
        rig.report().paragraph("From the launch to the answer to a set; %d rounds.", rounds);
        Report.Table table = rig.report().table("Server", "Seconds", "Ratio to Filbert");
        for (Product product : products) {
            table.row(product, seconds.of(product), seconds.ratio(product, Product.FILBERT));
        }
        table.print();
        if (seconds.has(Product.FILBERT)) {
            double median = seconds.of(Product.FILBERT).median();
            rig.report().target("the first answer in under 2 s", median, median < TARGET_SECONDS);
        }
    }
}
