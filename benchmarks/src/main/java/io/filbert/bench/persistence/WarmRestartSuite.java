package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Rounds;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.bench.rig.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The time from the launch until a server with its memory in /dev/shm answers a write, and what those files cost it. */
public final class WarmRestartSuite extends Suite {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");
    private static final String EMPTY = "Filbert, empty and without the key";
    private static final String FILBERT = "Filbert";
    private static final String TENFOLD = "Filbert, ten times the entries";
    private static final String MEMCACHED = "memcached, with -e";

    /** A server that has been stopped with so many entries. */
    private record Stopped(String name, Launch launch, long entries) {}

    private final long entries;
    private final int rounds;
    private final Results<String> seconds = new Results<>();

    public WarmRestartSuite(Rig rig) {
        super(rig);
        entries = options.choose(options.entries, 10_000_000, 50_000);
        rounds = options.rounds(5);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        try (Stores stores = new Stores(rig, SHARED_MEMORY)) {
            compareStarts(stores);
        }
        try (Stores stores = new Stores(rig, SHARED_MEMORY)) {
            compareSpeeds(stores);
        }
    }

    private void compareStarts(Stores stores) throws IOException, InterruptedException {
        List<Stopped> all = new ArrayList<>();
        all.add(new Stopped(EMPTY, new Launch(rig, Product.FILBERT), 1));
        all.add(fill(new Stopped(FILBERT, stores.warm(new Launch(rig, Product.FILBERT), entries), entries)));
        all.add(fill(new Stopped(TENFOLD, stores.warm(new Launch(rig, Product.FILBERT), 10 * entries), 10 * entries)));
        if (rig.products(Product.FILBERT, Product.MEMCACHED).contains(Product.MEMCACHED)) {
            all.add(fill(new Stopped(MEMCACHED, stores.warmMemcached(entries), entries)));
        }
        for (int round = 0; round < rounds; round++) {
            for (Stopped stopped : Series.order(all, round)) {
                Report.progress("round %d: %s", round + 1, stopped.name);
                restart(stopped);
            }
        }
        report.paragraph(
                "From the launch after a clean stop to serving %,d entries of 100 B; %d rounds.", entries, rounds);
        Report.Table table = report.table("Server", "Seconds");
        Stream.of(EMPTY, FILBERT, TENFOLD, MEMCACHED)
                .filter(seconds::has)
                .forEach(name -> table.row(name, seconds.of(name)));
        table.print();
        report.atMost("seconds more than an empty start", seconds.of(FILBERT).minus(seconds.of(EMPTY)), 0.5);
        report.atMost("time over memcached's", seconds.ratio(FILBERT, MEMCACHED), 1);
        report.atMost(
                "seconds more for ten times the entries", seconds.of(TENFOLD).minus(seconds.of(FILBERT)), 2);
    }

    private Stopped fill(Stopped stopped) throws IOException, InterruptedException {
        Report.progress("restart: filling %s", stopped.name);
        try (Server server = stopped.launch.start()) {
            Stores.bulk(server, stopped.entries).preload();
            server.stopCleanly();
        }
        return stopped;
    }

    private void restart(Stopped stopped) throws IOException, InterruptedException {
        try (Server server = stopped.launch.spawn(rig.freePort())) {
            seconds.of(stopped.name).add(server.awaitAnswer());
            // A server that answers before it has its data must not win.
            server.load()
                    .keys(stopped.entries)
                    .with("--gets", 1, "--ops", 20_000)
                    .measure(10);
            server.requireEntries(stopped.entries);
            server.stopCleanly();
        }
    }

    /** The member in files is measured after a restart, when its pages are as a second process finds them. */
    private void compareSpeeds(Stores stores) throws IOException, InterruptedException {
        Cores cores = Cores.oneEach();
        Launch warm = stores.warm(new Launch(rig, Product.FILBERT).called("in files"), entries)
                .on(cores);
        try (Server first = warm.start()) {
            Workload.PIPELINED.on(first).preload();
            first.stopCleanly();
        }
        Server inFiles = warm.start();
        Server anonymous = Stores.sized(new Launch(rig, Product.FILBERT).called("anonymous memory"), entries)
                .on(cores)
                .start();
        Workload.PIPELINED.on(anonymous).preload();
        List<Server> servers = List.of(inFiles, anonymous);
        for (Server server : servers) {
            Workload.PIPELINED.on(server).measure(options.warmUp(Options.JIT_SECONDS / 2));
        }
        Results<String> efficiency = Rounds.run(2 * rounds, options.seconds(1), servers, Workload.PIPELINED::on)
                .thousands("ops_per_cpu_s");
        report.paragraph("Half gets and half sets of 100 B, 4 x 64; %d rounds.", 2 * rounds);
        Report.Table table = report.table("Server", "k ops per CPU-second");
        servers.forEach(server -> table.row(server.name(), efficiency.of(server.name())));
        table.print();
        report.atLeast(
                "operations per CPU-second in files over anonymous memory",
                efficiency.ratio(inFiles.name(), anonymous.name()),
                0.95);
    }
}
