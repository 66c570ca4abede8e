package io.filbert.bench;

import java.io.IOException;
import java.util.List;

/** Three measurements of members that back each other up. */
final class ClusterSuite {
    enum Part {
        BACKUPS,
        FAILOVER,
        REBALANCE
    }

    private final Rig rig;

    ClusterSuite(Rig rig) {
        this.rig = rig;
    }

    void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.HAZELCAST);
        for (Part part : rig.options().parts.isEmpty() ? List.of(Part.values()) : rig.options().parts) {
            switch (part) {
                case BACKUPS -> new BackupCost(rig).run(products);
                case FAILOVER -> new FailoverStall(rig).run(products);
                case REBALANCE -> new RebalanceTime(rig).run(products);
            }
        }
    }
}
