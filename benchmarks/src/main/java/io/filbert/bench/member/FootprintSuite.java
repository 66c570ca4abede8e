package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.GcLog;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What entries cost beyond their keys and values, and what the collector does while they are under load. */
public final class FootprintSuite extends Suite {
    /** The memory that a server accounts for, natively and on its Java heap, and what the kernel has given it. */
    private record Usage(double nativeBytes, double heapBytes, double residentBytes) {}

    /** Bytes per entry beyond the payload. A target of 0 is none. */
    private record Overhead(Product product, String state, double counted, double resident, int target) {}

    private record Garbage(Product product, double bytesPerOperation, int pauses, double longestMillis) {}

    private static final int PAYLOAD_BYTES = 16 + 100;
    private static final int FILLED_TARGET_BYTES = 16;
    private static final int CHURNED_TARGET_BYTES = 25;
    private static final int WARM_UP_KEYS = 1000;
    private static final int COLLECTIONS = 3;
    private static final int MAX_WARM_UP_SCRAPES = 2000;
    private static final int MAX_PAUSE_RUNS = 10;
    private static final int SCRAPE_MILLIS = 20;

    private final int entries;
    private final List<Overhead> overheads = new ArrayList<>();
    private final List<Garbage> garbage = new ArrayList<>();

    public FootprintSuite(Rig rig) {
        super(rig);
        entries = Math.max(WARM_UP_KEYS, options.choose(options.entries, 10_000_000, 200_000));
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Product> products = options.full || options.only.contains(Product.HAZELCAST)
                ? rig.products(Product.FILBERT, Product.HAZELCAST, Product.VALKEY)
                : rig.products(Product.FILBERT, Product.VALKEY);
        for (Product product : products) {
            Path gcLog = rig.file("gc.log");
            // Ample room, so that neither product is squeezed into looking smaller.
            long roomMib = 512 + ((entries * 500L) >> 20);
            Launch launch = new Launch(rig, product)
                    .capacityMib(roomMib)
                    .jvmFlag("-Xlog:gc:file=" + gcLog.getFileName() + "::filecount=0");
            if (product == Product.HAZELCAST) {
                launch.jvmFlag("-Xms256m").jvmFlag("-Xmx" + roomMib + "m");
            }
            try (Server server = launch.start()) {
                measure(server, gcLog);
            }
        }
        print();
    }

    private void measure(Server server, Path gcLog) throws IOException, InterruptedException {
        Report.progress("footprint: warming up %s", server.product());
        warmUp(server, gcLog);
        Usage empty = read(server);
        Report.progress("footprint: filling %s", server.product());
        fill(server, empty, "filled", FILLED_TARGET_BYTES);
        if (server.product() == Product.FILBERT) {
            churn(server, "100");
            fill(server, empty, "after churn", CHURNED_TARGET_BYTES);
        }
        if (server.product().isJava()) {
            Report.progress("footprint: %s under load", server.product());
            garbage.add(underLoad(server, gcLog));
        }
        if (server.product() == Product.FILBERT) {
            churn(server, "50-150");
            fill(server, empty, "after churn with values of 50-150 B", 0);
        }
    }

    /** Pays the costs that do not depend on the entries: compiled code, buffers, and the young generation's pages. */
    private void warmUp(Server server, Path gcLog) throws IOException, InterruptedException {
        Load load = server.load().keys(WARM_UP_KEYS).with("--duration", options.scale(5, 1));
        (server.product().isJava() ? load.with("--deletes", 0.2) : load).run();
        if (server.product() == Product.FILBERT) {
            // Requests make no garbage, so only scrapes take the member through its young generation.
            GcLog before = GcLog.read(gcLog);
            for (int i = 0; i < options.scale(MAX_WARM_UP_SCRAPES, 10); i++) {
                server.metrics();
                if (GcLog.read(gcLog).ownMillisSince(before).size() >= COLLECTIONS) {
                    break;
                }
            }
        }
    }

    /** As many writes as there are entries, to random keys, half of them deletes. */
    private void churn(Server server, String valueBytes) throws IOException, InterruptedException {
        Report.progress("footprint: churn with values of %s B", valueBytes);
        server.load()
                .keys(entries)
                .with("--gets", 0, "--deletes", 0.5, "--value", valueBytes, "--ops", entries, "--duration", 3000)
                .run();
    }

    private void fill(Server server, Usage empty, String state, int target) throws IOException, InterruptedException {
        server.load().keys(entries).preload();
        Usage full = read(server);
        double counted = full.nativeBytes - empty.nativeBytes + full.heapBytes - empty.heapBytes;
        double resident = full.residentBytes - empty.residentBytes;
        server.requireEntries(entries);
        if (server.product() == Product.FILBERT) {
            // The entries go on to use the blocks that the warm-up reserved, so those count in both figures.
            counted += empty.nativeBytes;
            resident += empty.nativeBytes;
        }
        overheads.add(new Overhead(
                server.product(),
                state,
                counted / entries - PAYLOAD_BYTES,
                resident / entries - PAYLOAD_BYTES,
                target));
    }

    private static Usage read(Server server) throws IOException, InterruptedException {
        double nativeBytes = server.nativeBytes();
        long heapBytes = server.product().isJava() ? server.liveHeapBytes() : 0;
        return new Usage(nativeBytes, (double) heapBytes, (double) server.residentBytes());
    }

    private Garbage underLoad(Server server, Path gcLog) throws IOException, InterruptedException {
        int seconds = options.seconds(10);
        // Forced collections on both sides make the log account for every byte in between.
        server.liveHeapBytes();
        GcLog before = GcLog.read(gcLog);
        double operations = server.load().keys(entries).measure(seconds).get("ops");
        server.liveHeapBytes();
        long allocatedBytes = GcLog.read(gcLog).allocatedBytesSince(before);

        List<Double> pauses;
        int runs = 0;
        do {
            loadAndScrape(server, seconds, ++runs + 1);
            pauses = GcLog.read(gcLog).ownMillisSince(before);
        } while (pauses.size() < COLLECTIONS && runs < options.scale(MAX_PAUSE_RUNS, 1));
        double longest = pauses.stream().mapToDouble(Double::doubleValue).max().orElse(0);
        return new Garbage(server.product(), allocatedBytes / operations, pauses.size(), longest);
    }

    /** Without garbage there would be no pause to measure, so scrapes provide some. */
    private void loadAndScrape(Server server, int seconds, int seed) throws IOException, InterruptedException {
        try (Child load = server.load()
                .keys(entries)
                .with("--no-misses", "--seed", seed, "--duration", seconds)
                .start()) {
            while (server.product() == Product.FILBERT && load.isAlive()) {
                server.metrics();
                Thread.sleep(SCRAPE_MILLIS);
            }
            load.output();
        }
    }

    private void print() {
        report.paragraph("%,d entries of 16 + 100 B; bytes per entry beyond those 116; one run.", entries);
        Report.Table memory = report.table("Server", "State", "By its own count", "By resident memory");
        overheads.forEach(row -> memory.row(row.product, row.state, row.counted, row.resident));
        memory.print();
        if (!garbage.isEmpty()) {
            Report.Table collector =
                    report.table("Under load", "Bytes allocated per operation", "GC pauses", "Longest, ms");
            garbage.forEach(row -> collector.row(row.product, row.bytesPerOperation, row.pauses, row.longestMillis));
            collector.print();
        }
        for (Overhead row : overheads) {
            if (row.product == Product.FILBERT && row.target > 0) {
                double gap = Math.abs(row.resident - row.counted);
                report.atMost("B per entry, " + row.state, row.counted, row.target);
                report.atMost("B between that and resident memory, " + row.state, gap, 3);
            }
        }
        for (Garbage row : garbage) {
            if (row.product == Product.FILBERT) {
                report.target("no garbage (under 1 B per operation)", row.bytesPerOperation, row.bytesPerOperation < 1);
                report.atMost("ms of the longest GC pause", row.longestMillis, 10);
            }
        }
    }
}
