package io.filbert.bench.cluster;

import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;

/** Three measurements of members that back each other up. */
public final class ClusterSuite extends Suite {

    public ClusterSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Contestant> contestants = rig.contestants(Product.FILBERT, Product.HAZELCAST);
        if (options.runs(Options.Part.BACKUPS)) {
            new BackupCost(rig, contestants).run();
        }
        if (options.runs(Options.Part.FAILOVER)) {
            new FailoverStall(rig, contestants).run();
        }
        if (options.runs(Options.Part.REBALANCE)) {
            new RebalanceTime(rig, contestants).run();
        }
    }
}
