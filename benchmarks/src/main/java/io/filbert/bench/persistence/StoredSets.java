package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.bench.rig.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Pipelined sets for each second of the server's CPU time, with the compaction or rewriting that they cause. */
final class StoredSets extends Suite {
    private static final String SYNCED = "Filbert, fsync: true";
    private static final String WRITTEN = "Filbert, fsync: false";
    private static final String ALWAYS = "Valkey, always";
    private static final String EVERYSEC = "Valkey, everysec";

    private final Stores stores;
    private final List<Product> products;
    private final int keys;
    private final int seconds;
    private final Results<String> efficiency = new Results<>();
    private final Results<String> rate = new Results<>();
    private final Results<String> p99 = new Results<>();

    StoredSets(Rig rig, Stores stores, List<Product> products) {
        super(rig);
        this.stores = stores;
        this.products = products;
        keys = Workload.PIPELINED.keys(options);
        seconds = options.seconds(4);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Cores cores = Cores.oneEach();
        List<Server> servers = new ArrayList<>();
        for (Launch launch : launches()) {
            Server server = launch.on(cores).start();
            Report.progress("sets: warming up %s", server.name());
            Stores.bulk(server, keys).preload();
            sets(server).measure(server.product().isJava() ? options.warmUp(Options.JIT_SECONDS / 2) : 1);
            Stores.awaitRest(server);
            servers.add(server);
        }
        int rounds = options.rounds(3);
        for (int round = 0; round < rounds; round++) {
            for (Server server : Series.order(servers, round)) {
                measure(server, round);
            }
        }
        report.paragraph("Sets of 100 B on %,d keys, 4 x 64, on one CPU; %d rounds of %d s.", keys, rounds, seconds);
        Report.Table table = report.table("Server", "k sets per CPU-second", "k sets/s", "p99, us");
        for (Server server : servers) {
            table.row(server.name(), efficiency.of(server.name()), rate.of(server.name()), p99.of(server.name()));
        }
        table.print();
        report.atLeast("synced sets per CPU-second over Valkey's with always", efficiency.ratio(SYNCED, ALWAYS), 2);
        report.atLeast(
                "unsynced sets per CPU-second over Valkey's with everysec", efficiency.ratio(WRITTEN, EVERYSEC), 2);
    }

    private List<Launch> launches() throws IOException {
        List<Launch> launches = new ArrayList<>();
        if (products.contains(Product.FILBERT)) {
            launches.add(stores.filbert(keys).called("fsync: true"));
            launches.add(Stores.unsynced(stores.filbert(keys)).called("fsync: false"));
        }
        if (products.contains(Product.VALKEY)) {
            for (String policy : List.of("always", "everysec")) {
                launches.add(stores.valkey()
                        .options("--appendonly", "yes", "--appendfsync", policy)
                        .called(policy));
            }
        }
        return launches;
    }

    /** Valkey rewrites its log in a child process, and both servers go on for a while after the load. */
    private void measure(Server server, int round) throws IOException, InterruptedException {
        Report.progress("round %d: %s", round + 1, server.name());
        double before = server.process().cpuSecondsWithChildren();
        Load.Result result = sets(server).with("--seed", round + 2).measure(seconds);
        Stores.awaitRest(server);
        double cpuSeconds = server.process().cpuSecondsWithChildren() - before;
        efficiency.of(server.name()).add(result.get("ops") / cpuSeconds / 1e3);
        rate.of(server.name()).add(result.get("ops_per_s") / 1e3);
        p99.of(server.name()).add(result.get("p99_us"));
    }

    private static Load sets(Server server) {
        return Workload.PIPELINED.on(server).with("--gets", 0);
    }
}
