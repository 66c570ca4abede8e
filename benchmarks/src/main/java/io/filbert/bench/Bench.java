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
import io.filbert.bench.member.IMapSuite;
import io.filbert.bench.member.MapStoreSuite;
import io.filbert.bench.member.NetworkSuite;
import io.filbert.bench.member.NumaSuite;
import io.filbert.bench.member.QuerySuite;
import io.filbert.bench.member.ScaleSuite;
import io.filbert.bench.member.ShutdownSuite;
import io.filbert.bench.member.SizesSuite;
import io.filbert.bench.member.SoakSuite;
import io.filbert.bench.member.StartupSuite;
import io.filbert.bench.member.TierSuite;
import io.filbert.bench.persistence.PersistenceSuite;
import io.filbert.bench.persistence.WarmRestartSuite;
import io.filbert.bench.queue.QueueSuite;
import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.Machine;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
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
    enum Name {
        NETWORK(NetworkSuite::new),
        FOOTPRINT(FootprintSuite::new),
        SIZES(SizesSuite::new),
        GROWTH(GrowthSuite::new),
        SCALE(ScaleSuite::new),
        STARTUP(StartupSuite::new),
        SHUTDOWN(ShutdownSuite::new),
        STORE(StoreSuite::new),
        STORES(MapStoreSuite::new),
        SHARING(SharingSuite::new),
        IMAP(IMapSuite::new),
        CLIENT(ClientSuite::new),
        QUERY(QuerySuite::new),
        ALLOCATOR(AllocatorSuite::new),
        NUMA(NumaSuite::new),
        TIERS(TierSuite::new),
        DISK(DiskSuite::new),
        TRACES(TraceSuite::new),
        SOAK(SoakSuite::new),
        CLUSTER(ClusterSuite::new),
        QUEUES(QueueSuite::new),
        PERSISTENCE(PersistenceSuite::new),
        RESTART(WarmRestartSuite::new);

        @SuppressWarnings("ImmutableEnumChecker") // A constructor.
        private final Function<Rig, Suite> suite;

        Name(Function<Rig, Suite> suite) {
            this.suite = suite;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(paramLabel = "SUITE", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    List<Name> suites = new ArrayList<>();

    @Mixin
    Options options = new Options();

    private final List<String> arguments;

    private Bench(List<String> arguments) {
        this.arguments = arguments;
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Bench(List.of(args)))
                .registerConverter(int.class, Options::positive)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::endAll));
        Rig rig = new Rig(Path.of(System.getProperty("filbert.root", ".")), options);
        Machine.describe(rig, arguments);
        int status = 0;
        for (Name name : suites.isEmpty() ? List.of(Name.values()) : suites) {
            long startNanos = System.nanoTime();
            rig.report().heading(name.toString());
            try {
                name.suite.apply(rig).run();
            } catch (IOException e) {
                rig.report().paragraph("FAILED: %s", e.getMessage());
                status = 1;
            } finally {
                Child.killDescendants();
            }
            Report.progress("%s took %.0f s", name, Rig.secondsSince(startNanos));
        }
        if (suites.size() != 1) {
            rig.report().summary();
        }
        Report.progress("the logs are in %s", rig.directory());
        return status;
    }
}
