package io.filbert.bench;

import io.filbert.bench.cluster.ClusterSuite;
import io.filbert.bench.local.AllocatorSuite;
import io.filbert.bench.local.SharingSuite;
import io.filbert.bench.local.StoreSuite;
import io.filbert.bench.local.TraceSuite;
import io.filbert.bench.member.ClientSuite;
import io.filbert.bench.member.DiskSuite;
import io.filbert.bench.member.FootprintSuite;
import io.filbert.bench.member.GrowthSuite;
import io.filbert.bench.member.HandoffSuite;
import io.filbert.bench.member.IMapSuite;
import io.filbert.bench.member.NetworkSuite;
import io.filbert.bench.member.NumaSuite;
import io.filbert.bench.member.QuerySuite;
import io.filbert.bench.member.ScaleSuite;
import io.filbert.bench.member.ShutdownSuite;
import io.filbert.bench.member.SizesSuite;
import io.filbert.bench.member.SoakSuite;
import io.filbert.bench.member.StartupSuite;
import io.filbert.bench.member.TierSuite;
import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.Machine;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "bin/bench",
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        description = "Runs benchmarks and prints their results as Markdown. The methods are in docs/benchmarks.md.",
        footer = "%nThe exit status is 0 if every suite ran, whether or not it met its targets.")
public final class Bench implements Callable<Integer> {
    enum Suite {
        NETWORK,
        FOOTPRINT,
        SIZES,
        GROWTH,
        SCALE,
        HANDOFF,
        STARTUP,
        SHUTDOWN,
        STORE,
        SHARING,
        IMAP,
        CLIENT,
        QUERY,
        ALLOCATOR,
        NUMA,
        TIERS,
        DISK,
        TRACES,
        SOAK,
        CLUSTER;

        void run(Rig rig) throws IOException, InterruptedException {
            switch (this) {
                case NETWORK -> new NetworkSuite(rig).run();
                case FOOTPRINT -> new FootprintSuite(rig).run();
                case SIZES -> new SizesSuite(rig).run();
                case GROWTH -> new GrowthSuite(rig).run();
                case SCALE -> new ScaleSuite(rig).run();
                case HANDOFF -> new HandoffSuite(rig).run();
                case STARTUP -> new StartupSuite(rig).run();
                case SHUTDOWN -> new ShutdownSuite(rig).run();
                case STORE -> new StoreSuite(rig).run();
                case SHARING -> new SharingSuite(rig).run();
                case IMAP -> new IMapSuite(rig).run();
                case CLIENT -> new ClientSuite(rig).run();
                case QUERY -> new QuerySuite(rig).run();
                case ALLOCATOR -> new AllocatorSuite(rig).run();
                case NUMA -> new NumaSuite(rig).run();
                case TIERS -> new TierSuite(rig).run();
                case DISK -> new DiskSuite(rig).run();
                case TRACES -> new TraceSuite(rig).run();
                case SOAK -> new SoakSuite(rig).run();
                case CLUSTER -> new ClusterSuite(rig).run();
            }
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(paramLabel = "SUITE", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    List<Suite> suites = new ArrayList<>();

    @Mixin
    Options options = new Options();

    private final List<String> arguments;

    private Bench(List<String> arguments) {
        this.arguments = arguments;
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Bench(List.of(args)))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::endAll));
        Rig rig = new Rig(Path.of(System.getProperty("filbert.root", ".")), options);
        Machine.describe(rig, arguments);
        int status = 0;
        for (Suite suite : suites.isEmpty() ? List.of(Suite.values()) : suites) {
            long startNanos = System.nanoTime();
            rig.report().heading(suite.toString());
            try {
                suite.run(rig);
            } catch (IOException e) {
                rig.report().paragraph("FAILED: %s", e.getMessage());
                status = 1;
            } finally {
                Child.killDescendants();
            }
            Report.progress("%s took %.0f s", suite, Rig.secondsSince(startNanos));
        }
        if (suites.size() != 1) {
            rig.report().summary();
        }
        Report.progress("the logs are in %s", rig.directory());
        return status;
    }
}
