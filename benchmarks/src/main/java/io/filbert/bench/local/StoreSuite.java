package io.filbert.bench.local;

import io.filbert.bench.jmh.StoreBenchmark;
import io.filbert.bench.jmh.StoreBenchmark.Table;
import io.filbert.bench.report.Chart;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The store in one process, beside ConcurrentHashMap and Chronicle Map. */
public final class StoreSuite {
    private record Case(String method, int valueBytes, int keys) {
        @Override
        public String toString() {
            return method + ", " + valueBytes + " B";
        }
    }

    private record Cell(Table table, Case work) {}

    private static final List<Case> CASES = List.of(
            new Case("get", 100, 1_000_000),
            new Case("put", 100, 1_000_000),
            new Case("get", 10_000, 30_000),
            new Case("put", 10_000, 30_000));

    /** Chronicle Map and the batches take over a second to be compiled. */
    private static final int WARM_UP_MILLIS = 2500;

    /** With large values, every table waits for the same copy. */
    private static final int TARGET_VALUE_BYTES = 100;

    private static final List<String> CHRONICLE_FLAGS = List.of(
            "-Dchronicle.analytics.disable=true",
            "-Dchronicle.announcer.disable=true",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-exports=jdk.unsupported/sun.misc=ALL-UNNAMED",
            "--add-opens=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED");

    /** Otherwise its puts are timed while they fault in the heap's pages. */
    private static final List<String> HEAP_FLAGS = List.of("-XX:+AlwaysPreTouch");

    private final Rig rig;

    public StoreSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException {
        List<Path> directory = Pmem.directories(rig, 1).stream().limit(1).toList();
        List<Table> tables = new ArrayList<>(List.of(Table.values()));
        if (directory.isEmpty()) {
            tables.remove(Table.FILBERT_PMEM);
        }
        Results<Cell> nanos = new Results<>();
        int rounds = rig.options().rounds(3);
        for (int round = 0; round < rounds; round++) {
            for (Case work : CASES) {
                Report.progress("store: round %d: %s", round + 1, work);
                for (Table table : Series.order(tables, round)) {
                    Fork fork = new Fork(
                                    rig,
                                    StoreBenchmark.class,
                                    work.method + (table == Table.FILBERT_BATCHES ? "InBatches" : ""))
                            .with("table", table)
                            .with("valueBytes", work.valueBytes)
                            .with("keys", rig.options().scale(work.keys, work.keys / 100));
                    switch (table) {
                        case FILBERT_DRAM, FILBERT_BATCHES -> {}
                        case FILBERT_PMEM -> fork.with("directory", directory.get(0));
                        case CONCURRENT_HASH_MAP -> fork.jvmFlags(HEAP_FLAGS);
                        case CHRONICLE_MAP -> fork.jvmFlags(CHRONICLE_FLAGS);
                    }
                    nanos.of(new Cell(table, work)).add(fork.nanos(WARM_UP_MILLIS, 1));
                }
            }
        }
        rig.report().paragraph("One thread, random keys; %d rounds.", rounds);
        Report.Table report = rig.report().table("Operation", "Table", "ns", "Ratio to Filbert on DRAM");
        Chart chart = rig.chart("store", "The time of one call, in one process");
        for (Case work : CASES) {
            for (Table table : tables) {
                Cell cell = new Cell(table, work);
                if (table != Table.FILBERT_PMEM) {
                    chart.bar(
                            title(table, directory),
                            work.toString(),
                            nanos.of(cell).median());
                }
                report.row(
                        work,
                        title(table, directory),
                        nanos.of(cell),
                        nanos.ratio(cell, new Cell(Table.FILBERT_DRAM, work)));
            }
        }
        report.print();
        for (Case work : CASES) {
            if (work.valueBytes == TARGET_VALUE_BYTES) {
                Object ratio = nanos.ratio(new Cell(Table.CHRONICLE_MAP, work), new Cell(Table.FILBERT_DRAM, work));
                rig.report().atLeast(work + ": Chronicle Map's time over the store's", ratio, 2);
            }
        }
        chart.drawBars("ns", "#,##0");
    }

    private static String title(Table table, List<Path> directory) throws IOException {
        return switch (table) {
            case FILBERT_DRAM -> "Filbert";
            case FILBERT_BATCHES -> "Filbert, in batches of 64";
            case FILBERT_PMEM -> "Filbert, " + Pmem.label(directory);
            case CONCURRENT_HASH_MAP -> "ConcurrentHashMap";
            case CHRONICLE_MAP -> "Chronicle Map";
        };
    }
}
