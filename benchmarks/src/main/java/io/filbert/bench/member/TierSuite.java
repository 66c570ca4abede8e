package io.filbert.bench.member;

import static java.util.Objects.requireNonNull;

import io.filbert.bench.jmh.TierBenchmark;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Fork;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Metrics;
import io.filbert.bench.rig.Pmem;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.openjdk.jmh.util.Statistics;

/** A DRAM tier of a fifth of the data, under Zipf keys, beside members that have one medium. */
public final class TierSuite extends Suite {
    private enum Setup {
        DRAM("DRAM alone"),
        PMEM("PMEM kind alone"),
        TIERS("DRAM tier");

        final String title;

        Setup(String title) {
            this.title = title;
        }
    }

    private static final double THETA = 0.99;
    private static final int VALUE_BYTES = 100;
    private static final int ENTRY_BYTES = 124;
    private static final String HITS = "filbert_tier_hits_total";
    private static final String WRITTEN = "filbert_tier_written_bytes_total";
    private static final String DRAM = "tier=\"dram\"";

    private final int keys;
    private final long dataMib;
    private final int[] cpus = Affinity.allowedCpus().stream().toArray();
    private final Map<Setup, Server> servers = new EnumMap<>(Setup.class);
    private int seed;

    public TierSuite(Rig rig) {
        super(rig);
        keys = options.choose(options.entries, 2_000_000, 700_000);
        dataMib = ((long) keys * ENTRY_BYTES) >> 20;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Path> directories = Pmem.directories(rig, 1, Path.of("/dev/shm"));
        if (directories.isEmpty()) {
            return;
        }
        report.paragraph(
                "%,d keys, values of %d B, Zipf %.2f, half gets, 4 x 64 in flight; a DRAM tier of %d MiB over a %s. Each member has one CPU.",
                keys, VALUE_BYTES, THETA, dataMib / 5, Pmem.label(directories));
        for (Setup setup : Setup.values()) {
            Report.progress("tiers: loading %s", setup.title);
            Server server = launch(setup, directories.get(0)).start();
            servers.put(setup, server);
            load(server).preload();
            // Long enough to compile everything, and for heat to settle.
            load(server)
                    .with("--ops", options.scale((setup == Setup.TIERS ? 8 : 3) * keys, 1000))
                    .measure(600);
        }
        compareSpeed();
        measurePlacement(requireNonNull(servers.get(Setup.TIERS)));
        servers.values().forEach(Server::close);
        compareWriteLatency(directories.get(0));
    }

    private Launch launch(Setup setup, Path directory) {
        Launch launch = new Launch(rig, Product.FILBERT)
                .on(CpuSet.of(cpus[0]))
                .yaml("native-memory:")
                .yaml("  capacity: " + 2 * dataMib + " MB");
        if (setup != Setup.DRAM) {
            launch.yaml("  persistent-memory: {directories: [" + Launch.quote(directory) + "]}");
        }
        if (setup == Setup.TIERS) {
            launch.yaml("  dram-tier: {capacity: " + dataMib / 5 + " MB}");
        }
        return launch;
    }

    private void compareSpeed() throws IOException, InterruptedException {
        Results<Setup> p99 = new Results<>();
        Results<Setup> perCpuSecond = inTurns(options.rounds(5), List.of(Setup.values()), setup -> {
            Load.Result result = load(requireNonNull(servers.get(setup))).measure(options.seconds(2));
            p99.of(setup).add(result.get("p99_us"));
            return result.get("ops_per_cpu_s") / 1000;
        });
        Report.Table table = report.table("Member", "k ops per CPU-second", "Ratio to DRAM alone", "p99, us");
        for (Setup setup : Setup.values()) {
            table.row(
                    setup.title,
                    perCpuSecond.of(setup),
                    perCpuSecond.ratio(setup, Setup.DRAM),
                    p99.of(setup).median());
        }
        table.print();
        report.atLeast("throughput over that on DRAM alone", perCpuSecond.ratio(Setup.TIERS, Setup.DRAM), 0.9);
    }

    private void measurePlacement(Server server) throws IOException, InterruptedException {
        double slotBytes = server.metrics().sum("filbert_store_record_bytes") / keys;
        double best = 100 * shareOfHottest((double) ((dataMib / 5) << 20) / slotBytes);
        Report.Table table = report.table(
                "Requests, in multiples of the keys",
                "Reads from DRAM, %",
                "Bytes to PMem for each byte that clients write");
        double[] steady = phase(server, 0, 2, slotBytes);
        table.row("Settled", steady[0], steady[1]);
        double[] after = steady;
        int done = 0;
        for (int multiple : new int[] {1, 1, 2, 4, 4}) {
            after = phase(server, keys / 3, multiple, slotBytes);
            table.row(done + " to " + (done + multiple) + " after the hot keys shift", after[0], after[1]);
            done += multiple;
        }
        table.print();
        report.paragraph(
                "The best placement serves %.1f%%. Without a DRAM tier, each byte that clients write goes to PMem.",
                best);
        report.atMost("points of reads from DRAM below the best placement", best - steady[0], 3);
        report.atMost("the same after the shift", best - after[0], 3);
        report.atMost("share of the written bytes that reach PMem", steady[1], 0.25);
    }

    /** Returns the percentage of reads from DRAM, and the share of written bytes that reached PMem. */
    private double[] phase(Server server, int shift, int multipleOfKeys, double slotBytes)
            throws IOException, InterruptedException {
        Metrics before = server.metrics();
        Load.Result result = load(server)
                .with("--shift", shift, "--ops", options.scale(multipleOfKeys * keys, 10_000))
                .measure(600);
        Metrics after = server.metrics();
        double pmemBytes = after.sum(WRITTEN, "tier=\"pmem\"") - before.sum(WRITTEN, "tier=\"pmem\"");
        return new double[] {
            100 * (after.sum(HITS, DRAM) - before.sum(HITS, DRAM)) / (after.sum(HITS) - before.sum(HITS)),
            pmemBytes / ((result.get("ops") - result.get("gets")) * slotBytes)
        };
    }

    private void compareWriteLatency(Path directory) throws IOException {
        report.paragraph("Puts in one process, with the same keys, each timed alone:");
        Report.Table table = report.table("Demotion", "p50, ns", "p99, ns", "p99.9, ns", "p99.99, ns");
        double[] p99 = new double[2];
        for (int background = 0; background < 2; background++) {
            Statistics nanos = new Fork(rig, TierBenchmark.class, "put")
                    .with("directory", directory)
                    .with("keys", keys)
                    .with("background", background == 1)
                    .sample(5000, 5);
            p99[background] = nanos.getPercentile(99);
            table.row(
                    background == 1 ? "In the background" : "By the write",
                    nanos.getPercentile(50),
                    p99[background],
                    nanos.getPercentile(99.9),
                    nanos.getPercentile(99.99));
        }
        table.print();
        report.target("a lower p99 with background movement, as a ratio", p99[1] / p99[0], p99[1] < p99[0]);
    }

    /** The share of requests that go to so many of the hottest keys, by inverting gridload's formula for a rank. */
    private double shareOfHottest(double count) {
        double zeta = IntStream.rangeClosed(1, keys)
                .mapToDouble(rank -> Math.pow(rank, -THETA))
                .sum();
        double eta = (1 - Math.pow(2.0 / keys, 1 - THETA)) / (1 - (1 + Math.pow(0.5, THETA)) / zeta);
        return 1 + (Math.pow(count / keys, 1 - THETA) - 1) / eta;
    }

    private Load load(Server server) {
        return server.load()
                .on(CpuSet.of(cpus[cpus.length - 1]))
                .keys(keys)
                .with("--value", VALUE_BYTES, "--zipf", THETA, "--seed", ++seed);
    }
}
