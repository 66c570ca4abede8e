package io.filbert.bench.cluster;

import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;

/** How long a second member takes to receive all the data of the first: half to own, and half to back up. */
final class RebalanceTime extends Suite {

    private static final int VALUE_BYTES = 10_000;

    private final List<Contestant> contestants;
    private final int dataMib;
    private final long keys;

    RebalanceTime(Rig rig, List<Contestant> contestants) {
        super(rig);
        this.contestants = contestants;
        dataMib = options.choose(options.dataMib, 2048, 32);
        keys = ((long) dataMib << 20) / VALUE_BYTES;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        int rounds = options.rounds(1);
        Results<Contestant> seconds = inTurns(rounds, contestants, this::measure);
        report.paragraph("%,d MiB in values of 10,000 B, onto a second member; rounds: %d.", dataMib, rounds);
        printBesideFilbert("From the join until safe, s", contestants, seconds);
        report.atLeast(
                "Hazelcast's time to rebalance over Filbert's",
                seconds.ratio(Contestant.HAZELCAST, Contestant.FILBERT),
                3);
    }

    private double measure(Contestant contestant) throws IOException, InterruptedException {
        try (Grid grid = new Grid(rig, contestant, 2)) {
            grid.add(launch(grid))
                    .load()
                    .keys(keys)
                    .with("--value", VALUE_BYTES)
                    .preload();
            grid.add(launch(grid));
            long joinNanos = System.nanoTime();
            grid.awaitSafe();
            double seconds = Rig.secondsSince(joinNanos);
            // A cluster that says "safe" too early must not win.
            grid.killOldest();
            grid.awaitSafe();
            grid.requireEntries(keys);
            return seconds;
        }
    }

    private Launch launch(Grid grid) {
        long roomMib = 2L * dataMib + 512;
        return grid.launch()
                .yaml("native-memory: {capacity: " + roomMib + " MB, pre-touch: true}")
                .hazelcastHeapMib(roomMib);
    }
}
