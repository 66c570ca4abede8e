package io.filbert.bench.local;

import io.filbert.bench.jmh.AllocatorBenchmark;
import io.filbert.bench.jmh.Kind;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The calls of MemoryKind and UnifiedHeap. */
public final class AllocatorSuite extends Suite {
    private record Call(String method, String title) {}

    private static final List<Call> CALLS = List.of(
            new Call("freeAndMalloc", "`MemoryKind.free` and `malloc`, 4 KiB"),
            new Call("realloc", "`MemoryKind.realloc` between 4 and 8 KiB"),
            new Call("detect", "`MemoryKind.detect`"),
            new Call("giveAndTake", "`UnifiedHeap.give` and `take`"));

    public AllocatorSuite(Rig rig) {
        super(rig);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Path> directory = Pmem.directories(rig, 1).stream().limit(1).toList();
        List<Kind> kinds = directory.isEmpty() ? List.of(Kind.DRAM) : List.of(Kind.values());
        int rounds = options.rounds(3);
        Report.Table table = report.table("Call", "Memory", "ns", "Ratio to DRAM");
        for (Call call : CALLS) {
            Results<Kind> nanos = inTurns(rounds, kinds, kind -> {
                Fork fork = new Fork(rig, AllocatorBenchmark.class, call.method).with("kind", kind);
                directory.forEach(path -> fork.with("directory", path));
                return fork.nanos(1000, 1);
            });
            for (Kind kind : kinds) {
                String memory = kind == Kind.DRAM ? "DRAM" : Pmem.label(directory);
                table.row(call.title, memory, nanos.of(kind), nanos.ratio(kind, Kind.DRAM));
            }
        }
        report.paragraph("One thread; %d rounds.", rounds);
        table.print();
    }
}
