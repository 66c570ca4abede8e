package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** From the launch after a kill until the server answers a write. The files are in the page cache, and no CPU is pinned. */
final class RecoveryTime extends Suite {
    private static final String TENTH = "Filbert, a tenth of the entries";
    private static final String FILBERT = "Filbert";
    private static final String OVERWRITTEN = "Filbert, after every key was written again";
    private static final String VALKEY = "Valkey, from its snapshot";

    /** A server that has been killed with so many entries. */
    private record Crashed(String name, Launch launch, long entries) {}

    private final Stores stores;
    private final List<Product> products;
    private final long entries;
    private final int rounds;
    private final Results<String> seconds = new Results<>();

    RecoveryTime(Rig rig, Stores stores, List<Product> products) {
        super(rig);
        this.stores = stores;
        this.products = products;
        entries = options.choose(options.entries, 10_000_000, 50_000);
        rounds = options.rounds(2);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Crashed> crashed = new ArrayList<>();
        Crashed filbert = null;
        if (products.contains(Product.FILBERT)) {
            filbert = fill(new Crashed(FILBERT, stores.filbert(entries), entries));
            crashed.add(filbert);
            crashed.add(fill(new Crashed(TENTH, stores.filbert(entries), Math.max(1, entries / 10))));
        }
        if (products.contains(Product.VALKEY)) {
            crashed.add(fill(new Crashed(VALKEY, stores.valkey(), entries)));
        }
        restart(crashed);
        if (filbert != null) {
            restart(List.of(fill(new Crashed(OVERWRITTEN, filbert.launch, entries))));
        }
        report.paragraph("From the launch after a kill to serving %,d entries of 100 B; %d rounds.", entries, rounds);
        Report.Table table = report.table("Server", "Seconds");
        Stream.of(FILBERT, OVERWRITTEN, TENTH, VALKEY)
                .filter(seconds::has)
                .forEach(name -> table.row(name, seconds.of(name)));
        table.print();
        report.atMost("time to recover over Valkey's from its snapshot", seconds.ratio(FILBERT, VALKEY), 1);
        report.atMost("time to recover over that for a tenth of the entries", seconds.ratio(FILBERT, TENTH), 11);
    }

    private Crashed fill(Crashed crashed) throws IOException, InterruptedException {
        Report.progress("recovery: filling %s", crashed.name);
        try (Server server = crashed.launch.spawn(rig.freePort())) {
            server.awaitRecovery();
            Stores.bulk(server, crashed.entries).preload();
            if (server.product() == Product.VALKEY) {
                server.saveSnapshot();
            }
        }
        return crashed;
    }

    private void restart(List<Crashed> all) throws IOException, InterruptedException {
        for (int round = 0; round < rounds; round++) {
            for (Crashed crashed : Series.order(all, round)) {
                Report.progress("round %d: %s", round + 1, crashed.name);
                try (Server server = crashed.launch.spawn(rig.freePort())) {
                    seconds.of(crashed.name).add(server.awaitRecovery());
                    // A server that answers before it has its data must not win.
                    server.load()
                            .keys(crashed.entries)
                            .with("--gets", 1, "--ops", 20_000)
                            .measure(10);
                    server.requireEntries(crashed.entries);
                }
            }
        }
    }
}
