package io.filbert.bench.cluster;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Pipelined sets against two members with one backup, each on one CPU. Every key goes straight to its owner. */
final class BackupCost {
    private static final double TARGET_RATIO = 3;
    private static final int MEMBERS = 2;

    private final Rig rig;
    private final Options options;
    private final int keys;
    private final int[] cpus = Affinity.allowedCpus().stream().toArray();
    private final Map<Server, String> partitions = new HashMap<>();
    private final Results<Product> perCpuSecond = new Results<>();
    private final Results<Product> perSecond = new Results<>();
    private int seed;

    BackupCost(Rig rig) {
        this.rig = rig;
        options = rig.options();
        keys = options.scale(500_000, 10_000);
    }

    void run(List<Product> products) throws IOException, InterruptedException {
        List<Grid> grids = new ArrayList<>();
        try {
            for (Product product : products) {
                Report.progress("cluster: backups: warming up %s", product);
                Grid grid = new Grid(rig, product, MEMBERS);
                grids.add(grid);
                prepare(grid);
            }
            for (int round = 0; round < options.rounds(3); round++) {
                Report.progress("cluster: backups: round %d", round + 1);
                for (Grid grid : Series.order(grids, round)) {
                    measure(grid);
                }
            }
        } finally {
            grids.forEach(Grid::close);
        }
        print(products);
    }

    private void prepare(Grid grid) throws IOException, InterruptedException {
        for (int i = 0; i < MEMBERS; i++) {
            Server member =
                    grid.add(grid.launch().on(CpuSet.of(cpus[i % cpus.length])).hazelcastHeapMib(2048));
            if (i == 0) {
                member.load().keys(keys).preload();
            }
        }
        grid.awaitSafe();
        for (Server member : grid.members()) {
            partitions.put(member, grid.partitionsOf(member));
        }
        sets(grid, options.scale(Options.JIT_SECONDS, 1));
    }

    private void measure(Grid grid) throws IOException, InterruptedException {
        sets(grid, 0.5);
        double cpuBefore = cpuSeconds(grid);
        long startNanos = System.nanoTime();
        double thousands = sets(grid, options.seconds(3)) / 1000;
        perSecond.of(grid.product()).add(thousands / Rig.secondsSince(startNanos));
        perCpuSecond.of(grid.product()).add(thousands / (cpuSeconds(grid) - cpuBefore));
    }

    /** Loads each member with its own keys, and returns the number of sets. */
    private double sets(Grid grid, double seconds) throws IOException, InterruptedException {
        CpuSet spare = Affinity.allowedCpus().minus(CpuSet.of(cpus[0], cpus[1 % cpus.length]));
        List<Load> loads = new ArrayList<>();
        for (Server member : grid.members()) {
            loads.add(member.load()
                    .on(spare)
                    .keys(keys)
                    .with("--partitions", partitions.getOrDefault(member, ""))
                    .with("--gets", 0, "--seed", ++seed, "--duration", seconds));
        }
        return Load.sumTogether(loads, "ops");
    }

    private static double cpuSeconds(Grid grid) throws IOException {
        double sum = 0;
        for (Server member : grid.members()) {
            sum += member.process().cpuSeconds();
        }
        return sum;
    }

    private void print(List<Product> products) {
        Report report = rig.report();
        report.paragraph(
                "Two members, one backup; sets of 100 B on %,d keys, 4 connections x 64 in flight to each; %d rounds of %d s.",
                keys, options.rounds(3), options.seconds(3));
        Report.Table table = report.table("Server", "k sets per CPU-second of both", "Filbert's ratio", "k sets/s");
        for (Product product : products) {
            table.row(
                    product,
                    perCpuSecond.of(product),
                    perCpuSecond.ratio(Product.FILBERT, product),
                    perSecond.of(product).median());
        }
        table.print();
        if (perCpuSecond.ratio(Product.FILBERT, Product.HAZELCAST) instanceof Series ratio) {
            report.target(
                    "at least 3 times Hazelcast's sets per CPU-second", ratio.median(), ratio.median() >= TARGET_RATIO);
        }
    }
}
