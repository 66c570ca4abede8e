package io.filbert.bench.local;

import io.filbert.bench.jmh.AllocatorBenchmark;
import io.filbert.bench.jmh.Kind;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The calls of MemoryKind and UnifiedHeap. */
public final class AllocatorSuite {
    private record Call(String method, String title) {}

    private record Cell(Call call, Kind kind) {}

    private static final List<Call> CALLS = List.of(
            new Call("freeAndMalloc", "`MemoryKind.free` and `malloc`, 4 KiB"),
            new Call("realloc", "`MemoryKind.realloc` between 4 and 8 KiB"),
            new Call("detect", "`MemoryKind.detect`"),
            new Call("giveAndTake", "`UnifiedHeap.give` and `take`"));

    private final Rig rig;

    public AllocatorSuite(Rig rig) {
        this.rig = rig;
    }

    public void run() throws IOException {
        List<Path> directory = Pmem.directories(rig, 1).stream().limit(1).toList();
        List<Kind> kinds = directory.isEmpty() ? List.of(Kind.DRAM) : List.of(Kind.values());
        Results<Cell> nanos = new Results<>();
        int rounds = rig.options().rounds(3);
        for (int round = 0; round < rounds; round++) {
            Report.progress("allocator: round %d", round + 1);
            for (Call call : CALLS) {
                for (Kind kind : Series.order(kinds, round)) {
                    Fork fork = new Fork(rig, AllocatorBenchmark.class, call.method).with("kind", kind);
                    directory.forEach(path -> fork.with("directory", path));
                    nanos.of(new Cell(call, kind)).add(fork.nanos(1000, 1));
                }
            }
        }
        rig.report().paragraph("One thread; %d rounds.", rounds);
        Report.Table table = rig.report().table("Call", "Memory", "ns", "Ratio to DRAM");
        for (Call call : CALLS) {
            for (Kind kind : kinds) {
                Cell cell = new Cell(call, kind);
                String memory = kind == Kind.DRAM ? "DRAM" : Pmem.label(directory);
                table.row(call.title, memory, nanos.of(cell), nanos.ratio(cell, new Cell(call, Kind.DRAM)));
            }
        }
        table.print();
    }
}
