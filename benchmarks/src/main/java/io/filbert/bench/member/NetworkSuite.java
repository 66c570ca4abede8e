package io.filbert.bench.member;

import static io.filbert.bench.rig.Product.FILBERT;
import static io.filbert.bench.rig.Product.HAZELCAST;
import static io.filbert.bench.rig.Product.MEMCACHED;
import static io.filbert.bench.rig.Product.VALKEY;

import io.filbert.bench.report.Chart;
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

/** The one-core comparison: each server on one CPU, and the same load from another. */
public final class NetworkSuite extends Suite {
    /** Filbert should be at least so many times as good as the peer. */
    private record Goal(Workload workload, Product peer, double times) {}

    private static final List<Goal> GOALS = List.of(
            new Goal(Workload.PIPELINED, VALKEY, 2),
            new Goal(Workload.PIPELINED, HAZELCAST, 10),
            new Goal(Workload.MANY, VALKEY, 1),
            new Goal(Workload.MANY, MEMCACHED, 1),
            new Goal(Workload.MANY, VALKEY, 1.2),
            new Goal(Workload.MANY, MEMCACHED, 1.2),
            new Goal(Workload.SINGLE, VALKEY, 1),
            new Goal(Workload.LARGE, VALKEY, 1.5));

    private static final String OURS = FILBERT.toString();

    private final int rounds;
    private final int seconds;
    private final Chart chart;

    public NetworkSuite(Rig rig) {
        super(rig);
        rounds = options.rounds(5);
        seconds = options.seconds(2);
        chart = rig.chart("network", "Operations per second of the server's CPU time");
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Cores cores = Cores.oneEach();
        List<Server> servers = new ArrayList<>();
        for (Contestant contestant : rig.contestants(Product.values())) {
            servers.add(
                    new Launch(rig, contestant).on(cores).hazelcastHeapMib(4096).start());
        }
        int storedValueBytes = 0;
        for (Workload workload : options.loads.isEmpty() ? List.of(Workload.values()) : options.loads) {
            int jitSeconds = Math.max(1, options.warmUp(Options.JIT_SECONDS) / (storedValueBytes == 0 ? 1 : 4));
            for (Server server : servers) {
                Report.progress("network: %s: warming up %s", workload.title(), server.name());
                if (workload.valueBytes != storedValueBytes) {
                    workload.on(server).with("--conns", 4, "--depth", 64).preload();
                }
                workload.on(server).measure(server.product().isJava() ? jitSeconds : 1);
            }
            storedValueBytes = workload.valueBytes;
            print(workload, servers, Rounds.run(rounds, seconds, servers, workload::on));
        }
        chart.drawBars("Ratio to " + OURS, "0.00");
    }

    private void print(Workload workload, List<Server> servers, Rounds results) throws IOException {
        report.paragraph(
                "%,d keys, values of %,d B, %d connections x %d in flight, half gets; %d rounds of %d s.",
                workload.keys(options), workload.valueBytes, workload.connections, workload.depth, rounds, seconds);
        Results<String> efficiency = results.thousands("ops_per_cpu_s");
        Results<String> p99 = results.figure("p99_us");
        Report.Table table = report.table(
                "Server",
                "k ops per CPU-second",
                "Filbert's ratio",
                "k ops/s",
                "p50, us",
                "p99, us",
                "Filbert's ratio",
                "Generator's CPU");
        for (Server server : servers) {
            String name = server.name();
            if (efficiency.has(OURS)) {
                chart.bar(
                        name,
                        workload.title(),
                        efficiency.of(name).over(efficiency.of(OURS)).median());
            }
            table.row(
                    name,
                    efficiency.of(name),
                    efficiency.ratio(OURS, name),
                    results.thousands("ops_per_s").of(name).median(),
                    results.figure("p50_us").of(name).median(),
                    p99.of(name).median(),
                    p99.ratio(OURS, name),
                    results.figure("client_cpu").of(name).median());
        }
        table.print();
        for (Goal goal : GOALS) {
            String peer = goal.peer.toString();
            if (goal.workload == workload && workload == Workload.SINGLE) {
                report.atMost(workload.title() + ": p99 over that of " + peer, p99.ratio(OURS, peer), 1 / goal.times);
            } else if (goal.workload == workload) {
                report.atLeast(
                        workload.title() + ": operations per CPU-second over those of " + peer,
                        efficiency.ratio(OURS, peer),
                        goal.times);
            }
        }
    }
}
