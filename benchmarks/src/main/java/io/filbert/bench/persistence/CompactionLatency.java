package io.filbert.bench.persistence;

import com.hazelcast.core.HazelcastInstance;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Gets at a fixed rate while the log is compacted, and while it is not. Clearing a second map starts the compaction, so
 * no write is in either measurement. The compactor shares the member's one CPU with the worker.
 */
final class CompactionLatency extends Suite {
    private static final String BALLAST = "ballast";
    private static final double WINDOW_SECONDS = 0.25;
    private static final int CALM_WINDOWS = 6;
    private static final int MAX_WINDOWS = 40;

    private final Stores stores;
    private final long keys;
    private final int rate;

    CompactionLatency(Rig rig, Stores stores) {
        super(rig);
        this.stores = stores;
        keys = Math.max(1, options.choose(options.entries, 10_000_000, 2_000_000) / 5);
        rate = options.choose(options.rate, 20_000, 20_000);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Server server = stores.filbert(2 * keys).on(Cores.oneEach()).start();
        Stores.bulk(server, keys).preload();
        gets(server).measure(options.warmUp(Options.JIT_SECONDS / 4));
        Series calm = new Series();
        Series busy = new Series();
        int rounds = options.rounds(3);
        HazelcastInstance client = Clients.connect(server.port());
        try {
            for (int round = 0; round < rounds; round++) {
                Report.progress("compaction: round %d", round + 1);
                Stores.bulk(server, keys).with("--map", BALLAST).preload();
                Stores.awaitRest(server);
                calm.add(whileCalm(server));
                client.getMap(BALLAST).clear();
                busy.add(whileCompacting(server));
            }
        } finally {
            client.shutdown();
        }
        report.paragraph(
                "%,d gets a second on %,d keys; the median p99 of windows of %.2f s; %d rounds.",
                rate, keys, WINDOW_SECONDS, rounds);
        Report.Table table = report.table("Gets", "p99, us");
        table.row("Without compaction", calm);
        table.row("During compaction", busy);
        table.print();
        report.atMost("p99 of gets during compaction over that without", busy.over(calm), 1.5);
    }

    private double whileCalm(Server server) throws IOException, InterruptedException {
        Series p99 = new Series();
        double compacted = Stores.compactedBytes(server);
        while (p99.size() < CALM_WINDOWS) {
            p99.add(window(server));
            if (Stores.compactedBytes(server) > compacted) {
                throw new IOException("the member compacted its log while it should have been idle");
            }
        }
        return p99.median();
    }

    private double whileCompacting(Server server) throws IOException, InterruptedException {
        List<Double> windows = new ArrayList<>();
        double compacted = Stores.compactedBytes(server);
        while (windows.size() < MAX_WINDOWS) {
            double p99 = window(server);
            double before = compacted;
            compacted = Stores.compactedBytes(server);
            if (compacted == before) {
                break;
            }
            windows.add(p99);
        }
        if (windows.isEmpty()) {
            throw new IOException("no compaction ran during the gets; give more --entries");
        }
        // The compaction has ended somewhere in the last window.
        Series p99 = new Series();
        windows.subList(0, Math.max(1, windows.size() - 1)).forEach(p99::add);
        Report.progress("compaction: %d windows", p99.size());
        return p99.median();
    }

    private double window(Server server) throws IOException, InterruptedException {
        return gets(server).measure(WINDOW_SECONDS).get("p99_us");
    }

    private Load gets(Server server) {
        return server.load().keys(keys).with("--gets", 1, "--rate", rate);
    }
}
