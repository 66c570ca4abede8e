package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The time from SIGTERM to the exit of a lone member on PMEM kinds, empty and full. */
public final class ShutdownSuite {
    private static final int VALUE_BYTES = 10_000;

    private final Rig rig;

    public ShutdownSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException, InterruptedException {
        List<Path> directories = Pmem.directories(rig, 2);
        if (directories.isEmpty()) {
            return;
        }
        int dataMib = rig.options().choose(rig.options().dataMib, 3072, 32);
        int rounds = rig.options().rounds(1);
        Results<Integer> seconds = new Results<>();
        for (int round = 0; round < rounds; round++) {
            for (int mib : List.of(0, dataMib)) {
                Launch launch = new Launch(rig, Product.FILBERT)
                        .yaml("native-memory:")
                        .yaml("  capacity: " + (dataMib + dataMib / 4L + 256) + " MB")
                        .yaml("  persistent-memory:")
                        .yaml("    directories:");
                directories.forEach(directory ->
                        launch.yaml("      - '" + directory.toString().replace("'", "''") + "'"));
                try (Server server = launch.start()) {
                    server.load()
                            .keys(1 + ((long) mib << 20) / VALUE_BYTES)
                            .with("--value", VALUE_BYTES)
                            .preload();
                    seconds.of(mib).add(server.process().secondsToTerminate());
                }
            }
        }
        rig.report().paragraph("%s; rounds: %d.", Pmem.label(directories), rounds);
        Report.Table table = rig.report().table("Data, MiB", "Seconds from SIGTERM to exit");
        table.row(0, seconds.of(0));
        table.row(dataMib, seconds.of(dataMib));
        table.print();
        double more = seconds.of(dataMib).median() - seconds.of(0).median();
        rig.report().target("under a second more than when empty", more, more < 1);
    }
}
