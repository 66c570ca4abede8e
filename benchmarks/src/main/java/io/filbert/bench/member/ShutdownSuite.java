package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The time from SIGTERM to the exit of a lone member on PMEM kinds, empty and full. */
public final class ShutdownSuite extends Suite {
    private static final int VALUE_BYTES = 10_000;

    public ShutdownSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Path> directories = Pmem.directories(rig, 2);
        if (directories.isEmpty()) {
            return;
        }
        int dataMib = options.choose(options.dataMib, 3072, 32);
        int rounds = options.rounds(1);
        Results<Integer> seconds = inTurns(rounds, List.of(0, dataMib), mib -> {
            Launch launch = new Launch(rig, Product.FILBERT)
                    .roomFor(dataMib)
                    .yaml("  persistent-memory:")
                    .yaml("    directories:");
            directories.forEach(directory -> launch.yaml("      - " + Launch.quote(directory)));
            try (Server server = launch.start()) {
                server.load()
                        .keys(1 + ((long) mib << 20) / VALUE_BYTES)
                        .with("--value", VALUE_BYTES)
                        .preload();
                return server.process().secondsToTerminate();
            }
        });
        report.paragraph("%s; rounds: %d.", Pmem.label(directories), rounds);
        Report.Table table = report.table("Data, MiB", "Seconds from SIGTERM to exit");
        table.row(0, seconds.of(0));
        table.row(dataMib, seconds.of(dataMib));
        table.print();
        double more = seconds.of(dataMib).median() - seconds.of(0).median();
        report.target("under a second more than when empty", more, more < 1);
    }
}
