package io.filbert.bench.rig;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import java.io.IOException;
import java.util.List;

/** One benchmark. The processes that it leaves running are killed when it ends. */
public abstract class Suite {
    /** One contestant's turn in a round. */
    protected interface Turn<T> {
        /** Returns the main figure. */
        double measure(T contestant) throws IOException, InterruptedException;
    }

    protected final Rig rig;
    protected final Options options;
    protected final Report report;

    protected Suite(Rig rig) {
        this.rig = rig;
        options = rig.options();
        report = rig.report();
    }

    public abstract void run() throws IOException, InterruptedException;

    /** Gives each contestant one turn in each round. */
    protected static <T> Results<T> inTurns(int rounds, List<T> contestants, Turn<T> turn)
            throws IOException, InterruptedException {
        Results<T> results = new Results<>();
        for (int round = 0; round < rounds; round++) {
            for (T contestant : Series.order(contestants, round)) {
                Report.progress("round %d: %s", round + 1, contestant);
                results.of(contestant).add(turn.measure(contestant));
            }
        }
        return results;
    }

    /** Prints one figure for each server, beside its ratio to that of Filbert. */
    protected void printBesideFilbert(String heading, List<Contestant> contestants, Results<Contestant> results) {
        Report.Table table = report.table("Server", heading, "Ratio to Filbert");
        contestants.forEach(each -> table.row(each, results.of(each), results.ratio(each, Contestant.FILBERT)));
        table.print();
    }
}
