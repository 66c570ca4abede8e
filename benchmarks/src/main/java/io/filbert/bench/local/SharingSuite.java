package io.filbert.bench.local;

import io.filbert.bench.jmh.SharingBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.util.List;

/** What two threads lose by sharing a store, beside two that have one each. */
public final class SharingSuite {
    private final Rig rig;

    public SharingSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException {
        int rounds = rig.options().rounds(5);
        int keys = rig.options().scale(2_000_000, 20_000);
        Results<Boolean> single = measure("getOrPut", rounds, keys);
        Results<Boolean> batches = measure("getOrPutInBatches", rounds, keys);
        Report report = rig.report();
        report.paragraph("Two threads, %,d entries of 16 + 100 B in all, half gets; %d rounds.", keys, rounds);
        Report.Table table = report.table("Calls", "One store, k ops/s", "A store each, k ops/s", "Ratio");
        table.row("One at a time", single.of(true), single.of(false), single.ratio(true, false));
        table.row("In batches of 64", batches.of(true), batches.of(false), batches.ratio(true, false));
        table.print();
        report.atLeast("two threads on one store over two on a store each", single.ratio(true, false), 0.9);
    }

    /** By whether the store is shared. */
    private Results<Boolean> measure(String method, int rounds, int keys) throws IOException {
        Results<Boolean> perSecond = new Results<>();
        for (int round = 0; round < rounds; round++) {
            Report.progress("sharing: round %d", round + 1);
            for (boolean shared : Series.order(List.of(true, false), round)) {
                double nanos = new Fork(rig, SharingBenchmark.class, method)
                        .threads(SharingBenchmark.THREADS)
                        .with("shared", shared)
                        .with("keys", keys)
                        .nanos(2000, 2);
                perSecond.of(shared).add(SharingBenchmark.THREADS * 1e6 / nanos);
            }
        }
        return perSecond;
    }
}
