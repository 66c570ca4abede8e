package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Metrics;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.function.BiConsumer;

/** What one of two members exchanges with the other when it returns, beside what it did when it joined empty. */
final class CatchUpBytes extends Suite {
    private static final int DELAY_SECONDS = 600;

    private record Traffic(double received, double sent) {
        static Traffic of(Server member) throws IOException {
            Metrics metrics = member.metrics();
            return new Traffic(
                    metrics.sum("filbert_cluster_copy_received_bytes_total"),
                    metrics.sum("filbert_cluster_copy_sent_bytes_total"));
        }
    }

    private final Stores stores;
    private final long keys;
    private final long changed;

    CatchUpBytes(Rig rig, Stores stores) {
        super(rig);
        this.stores = stores;
        keys = Math.max(100, options.choose(options.entries, 10_000_000, 500_000) / 10);
        changed = keys / 100;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        try (Grid grid = new Grid(rig, Contestant.FILBERT, 2)) {
            Server first = grid.add(stores.filbert(grid.launch(), keys, DELAY_SECONDS));
            Stores.bulk(first, keys).preload();
            Launch launch = stores.filbert(grid.launch(), keys, DELAY_SECONDS);
            Server second = grid.add(launch);
            grid.awaitSafe();
            Traffic full = Traffic.of(second);

            second.process().secondsToTerminate();
            grid.remove(second);
            second = returnAfterChanges(grid, launch, second.port(), "--json");
            Traffic afterStop = Traffic.of(second);

            grid.remove(second);
            second = returnAfterChanges(grid, launch, second.port(), "--no-misses");
            Traffic afterKill = Traffic.of(second);

            // A member that fetches too little must not win.
            grid.killOldest();
            grid.awaitAlone();
            second.load()
                    .keys(keys)
                    .with("--read-back", "--no-misses", "--duration", 3000)
                    .run();
            print(full, afterStop, afterKill);
        }
    }

    /** The load's option chooses between two kinds of value, so that the keys really change. */
    private Server returnAfterChanges(Grid grid, Launch launch, int port, String option)
            throws IOException, InterruptedException {
        grid.awaitAlone();
        Stores.bulk(grid.members().get(0), changed).with(option).preload();
        Server member = grid.add(launch, port);
        grid.awaitSafe();
        return member;
    }

    private void print(Traffic full, Traffic afterStop, Traffic afterKill) {
        report.paragraph(
                "One of two members, with %,d entries of 100 B, misses changes to %,d of them.", keys, changed);
        Report.Table table =
                report.table("The member", "KiB received", "KiB sent", "Received, % of a full copy", "Both, %");
        BiConsumer<String, Traffic> row = (name, traffic) -> table.row(
                name,
                traffic.received / 1024,
                traffic.sent / 1024,
                100 * traffic.received / full.received,
                100 * (traffic.received + traffic.sent) / full.received);
        row.accept("Joins empty", full);
        row.accept("Returns after SIGTERM", afterStop);
        row.accept("Returns after a kill", afterKill);
        table.print();
        report.atMost(
                "bytes fetched after missing changes to 1% of the keys, in % of a full copy",
                100 * Math.max(afterStop.received, afterKill.received) / full.received, 3);
    }
}
