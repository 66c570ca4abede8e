package io.filbert.bench.local;

import io.filbert.bench.jmh.SharingBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.List;

/** What two threads lose by sharing a store, beside two that have one each. */
public final class SharingSuite extends Suite {

    public SharingSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        int rounds = options.rounds(5);
        int keys = options.scale(2_000_000, 20_000);
        Results<Boolean> single = measure("getOrPut", rounds, keys);
        Results<Boolean> batches = measure("getOrPutInBatches", rounds, keys);
        report.paragraph("Two threads, %,d entries of 16 + 100 B in all, half gets; %d rounds.", keys, rounds);
        Report.Table table = report.table("Calls", "One store, k ops/s", "A store each, k ops/s", "Ratio");
        table.row("One at a time", single.of(true), single.of(false), single.ratio(true, false));
        table.row("In batches of 64", batches.of(true), batches.of(false), batches.ratio(true, false));
        table.print();
        report.atLeast("two threads on one store over two on a store each", single.ratio(true, false), 0.9);
    }

    /** By whether the store is shared. */
    private Results<Boolean> measure(String method, int rounds, int keys) throws IOException, InterruptedException {
        return inTurns(rounds, List.of(true, false), shared -> {
            Fork fork = new Fork(rig, SharingBenchmark.class, method)
                    .threads(SharingBenchmark.THREADS)
                    .with("shared", shared)
                    .with("keys", keys);
            return SharingBenchmark.THREADS * 1e6 / fork.nanos(2000, 2);
        });
    }
}
