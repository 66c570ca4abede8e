package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Metrics;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.PageHeap;
import io.filbert.memory.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Large values on DRAM and on persistent memory, under each strategy, with workers free or pinned to their nodes. */
public final class NumaSuite extends Suite {
    private enum Memory {
        DRAM,
        ROUND_ROBIN,
        NUMA_AWARE
    }

    private record Cell(Memory memory, String affinity) {}

    /** NUMA_AWARE needs pinned workers, so the matrix has no sixth cell. */
    private static final List<Cell> MATRIX = List.of(
            new Cell(Memory.DRAM, "none"),
            new Cell(Memory.DRAM, "numa"),
            new Cell(Memory.ROUND_ROBIN, "none"),
            new Cell(Memory.ROUND_ROBIN, "numa"),
            new Cell(Memory.NUMA_AWARE, "numa"));

    private static final int VALUE_BYTES = 10_000;
    private static final String ACCESSES = "filbert_memory_accesses_total";

    private final Topology topology = Topology.detect();
    private final int dataMib;
    private final int generators;

    private final Results<Cell> localPercent = new Results<>();

    public NumaSuite(Rig rig) {
        super(rig);
        dataMib = options.choose(options.dataMib, 512, 32);
        generators = options.choose(
                options.generators, Math.max(1, Runtime.getRuntime().availableProcessors() / 4), 1);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Path> directories =
                Pmem.directories(rig, Math.max(2, topology.cpuNodes().size()));
        List<Cell> cells = MATRIX.stream()
                .filter(cell -> cell.memory == Memory.DRAM || !directories.isEmpty())
                .toList();
        int rounds = options.rounds(3);
        Results<Cell> perSecond = inTurns(rounds, cells, cell -> {
            // One member at a time, as the data may fill the machine.
            try (Server server = launch(cell, directories).start()) {
                return measure(cell, server);
            }
        });
        report.paragraph(
                "%,d MiB in values of 10,000 B, half gets; generators: %d; %d rounds of %d s.",
                dataMib, generators, rounds, options.seconds(3));
        if (topology.cpuNodes().size() == 1) {
            report.paragraph("This machine has one NUMA node, so every access is local and placement cannot matter.");
        }
        Report.Table table =
                report.table("Memory", "Affinity", "k ops/s", "Ratio to the first row", "Local accesses, %");
        for (Cell cell : cells) {
            String memory = cell.memory == Memory.DRAM
                    ? "DRAM"
                    : Pmem.label(directories) + (cell.memory == Memory.NUMA_AWARE ? ", NUMA-aware" : ", round-robin");
            Object local = localPercent.has(cell) ? localPercent.of(cell).median() : "unknown";
            table.row(memory, cell.affinity, perSecond.of(cell), perSecond.ratio(cell, cells.get(0)), local);
        }
        table.print();
    }

    private Launch launch(Cell cell, List<Path> directories) {
        Launch launch = new Launch(rig, Product.FILBERT)
                .yaml("workers: {affinity: " + cell.affinity + "}")
                .roomFor(dataMib);
        if (cell.memory == Memory.DRAM) {
            return launch;
        }
        launch.yaml("  persistent-memory:")
                .yaml("    allocation-strategy: " + cell.memory)
                .yaml("    directories:");
        List<Topology.Node> nodes = topology.cpuNodes();
        for (int i = 0; i < directories.size(); i++) {
            Path directory = directories.get(i);
            launch.yaml("      - directory: " + Launch.quote(directory));
            if (topology.nodeOfDirectory(directory) == PageHeap.ANY_NODE) {
                launch.yaml("        numa-node: " + nodes.get(i % nodes.size()).id());
            }
        }
        return launch;
    }

    private double measure(Cell cell, Server server) throws IOException, InterruptedException {
        load(server).preload();
        // The first scrape loads classes, whose compilation should not fall into the measurement.
        server.metrics();
        run(server, options.scale(4, 1));
        Metrics before = server.metrics();
        double thousands = run(server, options.seconds(3)) / 1000;
        Metrics after = server.metrics();
        // A member counts no accesses to memory whose node it cannot know.
        if (after.has(ACCESSES)) {
            double local = after.sum(ACCESSES, "locality=\"local\"") - before.sum(ACCESSES, "locality=\"local\"");
            localPercent.of(cell).add(100 * local / (after.sum(ACCESSES) - before.sum(ACCESSES)));
        }
        return thousands;
    }

    /** Returns the operations per second of all generators together. */
    private double run(Server server, int seconds) throws IOException, InterruptedException {
        List<Load> loads = new ArrayList<>();
        for (int i = 0; i < generators; i++) {
            loads.add(load(server).with("--no-misses", "--duration", seconds, "--seed", 1000 * seconds + i));
        }
        return Load.sumTogether(loads, "ops_per_s");
    }

    private Load load(Server server) {
        // Workers take whole connections, so each needs at least one.
        int connections = Math.max(4, 2 * Runtime.getRuntime().availableProcessors() / generators);
        return server.load()
                .keys(((long) dataMib << 20) / VALUE_BYTES)
                .with("--value", VALUE_BYTES, "--conns", connections, "--depth", 16);
    }
}
