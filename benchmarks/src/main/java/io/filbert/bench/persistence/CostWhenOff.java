package io.filbert.bench.persistence;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Contestant;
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
import java.util.ArrayList;
import java.util.List;

/** Gets and sets without persistence. What "unchanged" means is given as a variant: a checkout from before. */
final class CostWhenOff extends Suite {
    /** Two runs of one build differ by this much. */
    private static final double NOISE = 0.03;

    CostWhenOff(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Cores cores = Cores.oneEach();
        List<Contestant> contestants = rig.contestants(Product.FILBERT, Product.VALKEY);
        List<Server> servers = new ArrayList<>();
        for (Contestant contestant : contestants) {
            Server server = new Launch(rig, contestant).on(cores).start();
            Workload.PIPELINED.on(server).preload();
            Workload.PIPELINED
                    .on(server)
                    .measure(server.product().isJava() ? options.warmUp(Options.JIT_SECONDS / 2) : 1);
            servers.add(server);
        }
        int rounds = options.rounds(5);
        Results<String> efficiency = Rounds.run(rounds, options.seconds(1), servers, Workload.PIPELINED::on)
                .thousands("ops_per_cpu_s");
        String ours = Contestant.FILBERT.toString();
        report.paragraph("Half gets and half sets of 100 B, 4 x 64, with persistence off; %d rounds.", rounds);
        Report.Table table = report.table("Server", "k ops per CPU-second", "Filbert's ratio");
        servers.forEach(server ->
                table.row(server.name(), efficiency.of(server.name()), efficiency.ratio(ours, server.name())));
        table.print();
        List<Contestant> others =
                contestants.stream().filter(each -> each.variant() != null).toList();
        for (Contestant other : others) {
            report.atLeast(
                    "operations per CPU-second over those of " + other,
                    efficiency.ratio(ours, other.toString()),
                    1 - NOISE);
        }
        if (others.isEmpty()) {
            report.paragraph("To compare with an earlier build, give --variant before --program CHECKOUT/bin/filbert.");
        }
    }
}
