package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Cores;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Rounds;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Servers;
import io.filbert.bench.rig.Workload;
import java.io.IOException;
import java.util.List;

/** A member whose two workers enter every shard themselves, beside one in which each shard has an owner thread. */
public final class HandoffSuite {
    private static final int JIT_SECONDS = 8;

    private final Rig rig;
    private final Options options;

    public HandoffSuite(Rig rig) {
        this.rig = rig;
        options = rig.options();
    }

    public void run() throws IOException, InterruptedException {
        Report.Table table = rig.report()
                .table("Load", "Server", "CPU per operation, ns", "Ratio", "k ops/s", "p50, us", "p99, us", "Ratio");
        int rounds = options.rounds(5);
        int seconds = options.seconds(1);
        Cores cores = Cores.twoForServer();
        try (Servers servers = new Servers()) {
            String direct =
                    servers.start(new Launch(rig, Product.FILBERT).on(cores)).name();
            servers.start(new Launch(rig, Product.FILBERT)
                    .called("owner threads")
                    .on(cores)
                    .jvmFlag("-Dfilbert.internal.owner-threads=true"));
            for (Server server : servers.all()) {
                Workload.PIPELINED.on(server).preload();
            }
            for (Workload workload : List.of(Workload.PIPELINED, Workload.SINGLE)) {
                Report.progress("handoff: %s", workload.title());
                for (Server server : servers.all()) {
                    workload.on(server).measure(options.warmUp(JIT_SECONDS) / (workload.depth > 1 ? 1.0 : 2.0));
                }
                Rounds results = Rounds.run(rounds, seconds, servers.all(), workload::on);
                for (Server server : servers.all()) {
                    String name = server.name();
                    table.row(
                            workload.title(),
                            name,
                            results.cpuNanos().of(name),
                            results.cpuNanos().ratio(name, direct),
                            results.thousands("ops_per_s").of(name).median(),
                            results.figure("p50_us").of(name).median(),
                            results.figure("p99_us").of(name).median(),
                            results.figure("p99_us").ratio(name, direct));
                }
            }
        }
        rig.report()
                .paragraph(
                        "Two workers on two CPUs%s; half gets; %d rounds of %d s.",
                        cores.generator().isEmpty() ? ", which the load shares" : "", rounds, seconds);
        table.print();
    }
}
