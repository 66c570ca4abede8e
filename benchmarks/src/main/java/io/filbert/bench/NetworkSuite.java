package io.filbert.bench;

import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The one-core comparison: each server on one CPU, and the same load from another. */
final class NetworkSuite {
    enum Workload {
        PIPELINED(100, 1_000_000, 4, 64),
        MANY(100, 1_000_000, 50, 1),
        SINGLE(100, 1_000_000, 1, 1),
        LARGE(10_000, 50_000, 4, 64);

        final int valueBytes;
        final int keys;
        final int connections;
        final int depth;

        Workload(int valueBytes, int keys, int connections, int depth) {
            this.valueBytes = valueBytes;
            this.keys = keys;
            this.connections = connections;
            this.depth = depth;
        }
    }

    private record Contestant(
            Server server, Series perCpuSecond, Series perSecond, Series p50, Series p99, Series generator) {
        Contestant(Server server) {
            this(server, new Series(), new Series(), new Series(), new Series(), new Series());
        }
    }

    private static final double TARGET_RATIO = 8;

    /** Hazelcast needs this long to compile its request path on one core. Filbert gets the same. */
    static final int JIT_SECONDS = 20;

    private final Rig rig;
    private final Options options;
    private final CpuSet serverCpu;
    private final CpuSet generatorCpu;

    NetworkSuite(Rig rig) {
        this.rig = rig;
        options = rig.options();
        int[] cpus = Affinity.allowedCpus().stream().toArray();
        serverCpu = CpuSet.of(cpus[0]);
        generatorCpu = CpuSet.of(cpus[Math.min(1, cpus.length - 1)]);
    }

    void run() throws IOException, InterruptedException {
        if (serverCpu.equals(generatorCpu)) {
            throw new IOException("this suite needs two CPUs");
        }
        List<Workload> workloads = options.loads;
        if (workloads.isEmpty()) {
            workloads = options.full ? List.of(Workload.values()) : List.of(Workload.PIPELINED);
        }
        List<Server> servers = new ArrayList<>();
        try {
            for (Product product : rig.products(Product.values())) {
                servers.add(new Launch(rig, product)
                        .on(serverCpu)
                        .hazelcastHeapMib(4096)
                        .start());
            }
            int storedValueBytes = 0;
            for (Workload workload : workloads) {
                for (Server server : servers) {
                    Report.progress("network: warming up %s", server.product());
                    if (workload.valueBytes != storedValueBytes) {
                        load(server, workload).with("--conns", 4, "--depth", 64).preload();
                    }
                    int jitSeconds = storedValueBytes == 0 ? JIT_SECONDS : JIT_SECONDS / 4;
                    load(server, workload)
                            .measure(options.scale(server.product().isJava() ? jitSeconds : 1, 1));
                }
                storedValueBytes = workload.valueBytes;
                print(workload, measure(workload, servers));
            }
        } finally {
            servers.forEach(Server::close);
        }
    }

    private List<Contestant> measure(Workload workload, List<Server> servers) throws IOException, InterruptedException {
        List<Contestant> contestants = servers.stream().map(Contestant::new).toList();
        for (int round = 0; round < options.rounds(5); round++) {
            Report.progress("network: round %d", round + 1);
            for (Contestant contestant : Series.order(contestants, round)) {
                Load.Result result = load(contestant.server, workload)
                        .with("--seed", round + 2, "--warmup", 0.5)
                        .measure(options.seconds(3));
                contestant.perCpuSecond.add(result.get("ops_per_cpu_s") / 1000);
                contestant.perSecond.add(result.get("ops_per_s") / 1000);
                contestant.p50.add(result.get("p50_us"));
                contestant.p99.add(result.get("p99_us"));
                contestant.generator.add(result.get("client_cpu"));
            }
        }
        return contestants;
    }

    private Load load(Server server, Workload workload) {
        return server.load()
                .on(generatorCpu)
                .keys(keys(workload))
                .with("--value", workload.valueBytes, "--conns", workload.connections, "--depth", workload.depth);
    }

    private int keys(Workload workload) {
        return options.scale(workload.keys, workload.keys / 50);
    }

    private void print(Workload workload, List<Contestant> contestants) {
        Report report = rig.report();
        report.paragraph(
                "%,d keys, values of %,d B, %d connections x %d in flight, half gets; %d rounds of %d s.",
                keys(workload),
                workload.valueBytes,
                workload.connections,
                workload.depth,
                options.rounds(5),
                options.seconds(3));
        Optional<Series> filbert = efficiency(contestants, Product.FILBERT);
        Report.Table table = report.table(
                "Server",
                "k ops per CPU-second",
                "Filbert's ratio",
                "k ops/s",
                "p50, us",
                "p99, us",
                "Generator's CPU");
        for (Contestant c : contestants) {
            Product product = c.server.product();
            Object ratio = filbert.isEmpty() || product == Product.FILBERT
                    ? ""
                    : filbert.get().over(c.perCpuSecond);
            table.row(
                    product,
                    c.perCpuSecond,
                    ratio,
                    c.perSecond.median(),
                    c.p50.median(),
                    c.p99.median(),
                    c.generator.median());
        }
        table.print();
        Optional<Series> hazelcast = efficiency(contestants, Product.HAZELCAST);
        if (workload == Workload.PIPELINED && filbert.isPresent() && hazelcast.isPresent()) {
            double ratio = filbert.get().over(hazelcast.get()).median();
            report.target("at least 8 times Hazelcast's operations per CPU-second", ratio, ratio >= TARGET_RATIO);
        }
    }

    private static Optional<Series> efficiency(List<Contestant> contestants, Product product) {
        return contestants.stream()
                .filter(contestant -> contestant.server.product() == product)
                .map(Contestant::perCpuSecond)
                .findFirst();
    }
}
