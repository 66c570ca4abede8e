package io.filbert.bench.cluster;

import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.util.List;

/** Three measurements of members that back each other up. */
public final class ClusterSuite {
    private final Rig rig;

    public ClusterSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.HAZELCAST);
        for (Options.ClusterPart part :
                rig.options().parts.isEmpty() ? List.of(Options.ClusterPart.values()) : rig.options().parts) {
            switch (part) {
                case BACKUPS -> new BackupCost(rig).run(products);
                case FAILOVER -> new FailoverStall(rig).run(products);
                case REBALANCE -> new RebalanceTime(rig).run(products);
            }
        }
    }
}
