package io.filbert.bench.local;

import io.filbert.bench.jmh.StoreBenchmark;
import io.filbert.bench.jmh.StoreBenchmark.Table;
import io.filbert.bench.report.Chart;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The store in one process, beside ConcurrentHashMap and Chronicle Map. */
public final class StoreSuite extends Suite {
    private record Case(String method, int valueBytes, int keys) {
        @Override
        public String toString() {
            return method + ", " + valueBytes + " B";
        }
    }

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

    public StoreSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Path> directory = Pmem.directories(rig, 1).stream().limit(1).toList();
        List<Table> tables = new ArrayList<>(List.of(Table.values()));
        if (directory.isEmpty()) {
            tables.remove(Table.FILBERT_PMEM);
        }
        int rounds = options.rounds(3);
        report.paragraph("One thread, random keys; %d rounds.", rounds);
        Chart chart = rig.chart("store", "The time of one call, in one process");
        for (Case work : CASES) {
            Results<Table> nanos = inTurns(rounds, tables, table -> measure(work, table, directory));
            Report.Table rows = report.table("Operation", "Table", "ns", "Ratio to Filbert on DRAM");
            for (Table table : tables) {
                if (table != Table.FILBERT_PMEM) {
                    chart.bar(
                            title(table, directory),
                            work.toString(),
                            nanos.of(table).median());
                }
                rows.row(work, title(table, directory), nanos.of(table), nanos.ratio(table, Table.FILBERT_DRAM));
            }
            rows.print();
            if (work.valueBytes == TARGET_VALUE_BYTES) {
                Object ratio = nanos.ratio(Table.CHRONICLE_MAP, Table.FILBERT_DRAM);
                report.atLeast(work + ": Chronicle Map's time over the store's", ratio, 2);
            }
        }
        chart.drawBars("ns", "#,##0");
    }

    private double measure(Case work, Table table, List<Path> directory) throws IOException {
        String method = work.method + (table == Table.FILBERT_BATCHES ? "InBatches" : "");
        Fork fork = new Fork(rig, StoreBenchmark.class, method)
                .with("table", table)
                .with("valueBytes", work.valueBytes)
                .with("keys", options.scale(work.keys, work.keys / 100))
                .jvmFlags(table == Table.CHRONICLE_MAP ? CHRONICLE_FLAGS : List.of());
        directory.forEach(path -> fork.with("directory", path));
        return fork.nanos(WARM_UP_MILLIS, 1);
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
