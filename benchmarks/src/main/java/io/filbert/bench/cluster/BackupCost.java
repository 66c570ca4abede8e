package io.filbert.bench.cluster;

import static java.util.Objects.requireNonNull;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Pipelined sets against two members with one backup, each on one CPU. Every key goes straight to its owner. */
final class BackupCost extends Suite {

    private static final int MEMBERS = 2;

    private final List<Contestant> contestants;
    private final int keys;
    private final int[] cpus = Affinity.allowedCpus().stream().toArray();
    private final Map<Server, String> partitions = new HashMap<>();
    private final Results<Contestant> perSecond = new Results<>();
    private int seed;

    BackupCost(Rig rig, List<Contestant> contestants) {
        super(rig);
        this.contestants = contestants;
        keys = options.scale(500_000, 10_000);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Map<Contestant, Grid> grids = new HashMap<>();
        for (Contestant contestant : contestants) {
            Report.progress("cluster: backups: warming up %s", contestant);
            grids.put(contestant, prepare(new Grid(rig, contestant, MEMBERS)));
        }
        print(inTurns(options.rounds(3), contestants, each -> measure(each, requireNonNull(grids.get(each)))));
        grids.values().forEach(Grid::close);
    }

    private Grid prepare(Grid grid) throws IOException, InterruptedException {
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
        sets(grid, options.warmUp(Options.JIT_SECONDS));
        return grid;
    }

    /** Returns the thousands of sets for each CPU-second. */
    private double measure(Contestant contestant, Grid grid) throws IOException, InterruptedException {
        sets(grid, 0.5);
        double cpuBefore = cpuSeconds(grid);
        long startNanos = System.nanoTime();
        double thousands = sets(grid, options.seconds(3)) / 1000;
        perSecond.of(contestant).add(thousands / Rig.secondsSince(startNanos));
        return thousands / (cpuSeconds(grid) - cpuBefore);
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

    private void print(Results<Contestant> perCpuSecond) {
        report.paragraph(
                "Two members, one backup; sets of 100 B on %,d keys, 4 connections x 64 in flight to each; %d rounds of %d s.",
                keys, options.rounds(3), options.seconds(3));
        Report.Table table = report.table("Server", "k sets per CPU-second of both", "Filbert's ratio", "k sets/s");
        for (Contestant each : contestants) {
            table.row(
                    each,
                    perCpuSecond.of(each),
                    perCpuSecond.ratio(Contestant.FILBERT, each),
                    perSecond.of(each).median());
        }
        table.print();
        report.atLeast(
                "sets per CPU-second over those of Hazelcast",
                perCpuSecond.ratio(Contestant.FILBERT, Contestant.HAZELCAST),
                3);
    }
}
