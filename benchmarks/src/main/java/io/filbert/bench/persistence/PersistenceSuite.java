package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Options.Part;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Five measurements of members that store their data. */
public final class PersistenceSuite extends Suite {

    public PersistenceSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Product> products = rig.products(Product.FILBERT, Product.VALKEY);
        run(Part.SETS, stores -> new StoredSets(rig, stores, products));
        run(Part.RECOVERY, stores -> new RecoveryTime(rig, stores, products));
        if (products.contains(Product.FILBERT)) {
            run(Part.COMPACTION, stores -> new CompactionLatency(rig, stores));
            run(Part.CATCHUP, stores -> new CatchUpBytes(rig, stores));
            run(Part.OFF, stores -> new CostWhenOff(rig));
        }
    }

    private void run(Part part, Function<Stores, Suite> suite) throws IOException, InterruptedException {
        if (options.runs(part)) {
            long startNanos = System.nanoTime();
            try (Stores stores = new Stores(rig)) {
                suite.apply(stores).run();
            }
            Report.progress(
                    "persistence: %s took %.0f s", part.name().toLowerCase(Locale.ROOT), Rig.secondsSince(startNanos));
        }
    }
}
