package io.filbert.bench.rig;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command line's options. Each suite has its own usual and quick values for those that are not given. */
public final class Options {
    public enum Part {
        BACKUPS,
        FAILOVER,
        REBALANCE,
        SETS,
        RECOVERY,
        COMPACTION,
        CATCHUP,
        RATE,
        LENGTH,
        OFF
    }

    /** Hazelcast needs this long to compile its request path on one core. Filbert gets the same. */
    public static final int JIT_SECONDS = 20;

    @Option(names = "--quick", description = "Only show that the suites run. The figures mean nothing.")
    boolean quick;

    @Option(
            names = "--full",
            description = "Add the slow parts: Hazelcast's footprint, growth from empty, and long collections.")
    public boolean full;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "SERVER",
            description = "The servers to measure, of filbert, hazelcast, valkey and memcached.")
    public List<Product> only = new ArrayList<>();

    @Option(
            names = "--charts",
            paramLabel = "DIRECTORY",
            description = "network, sizes, growth, store: also draw the results there.")
    @Nullable
    Path charts;

    @Option(names = "--rounds", paramLabel = "N", description = "Interleaved rounds.")
    int rounds;

    @Option(names = "--seconds", paramLabel = "N", description = "The length of each timed measurement.")
    public int seconds;

    @Option(
            names = "--warm-up",
            paramLabel = "N",
            description =
                    "network, growth, scale, cluster, persistence, queues: the seconds of load that a JVM gets first.")
    int warmUpSeconds;

    @Option(
            names = "--loads",
            split = ",",
            paramLabel = "LOAD",
            description = "network: any of pipelined, many, single and large. Default: all.")
    public List<Workload> loads = new ArrayList<>();

    @Option(
            names = "--entries",
            paramLabel = "N",
            description = "footprint, sizes, growth, tiers, disk, query, persistence, queues: the number of entries.")
    public int entries;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "growth, persistence: requests a second. Default: 250000 and 20000.")
    public int rate;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "imap, client: the client's threads. Default: 8 and 32.")
    public int threads;

    @Option(
            names = "--pmem",
            split = ",",
            paramLabel = "DIRECTORY",
            description =
                    "numa: one DAX directory for each node. store and allocator use the first. Default: ordinary directories.")
    List<Path> directories = new ArrayList<>();

    @Option(
            names = "--data-mib",
            paramLabel = "N",
            description = "sizes, numa, cluster: the size of all values. Default: 512, 512 and 2048.")
    public int dataMib;

    @Option(
            names = "--generators",
            paramLabel = "N",
            description = "numa: load processes. Default: one for every four CPUs.")
    public int generators;

    @Option(names = "--trace", paramLabel = "FILE", description = "traces: replay this file instead. A line is a key.")
    public List<Path> traces = new ArrayList<>();

    @Option(
            names = "--cache-entries",
            paramLabel = "N",
            description = "traces: the size of the caches. Default: 20000.")
    public int cacheEntries;

    @Option(
            names = "--parts",
            split = ",",
            paramLabel = "PART",
            description = "cluster: any of backups, failover and rebalance. persistence: any of sets, recovery,"
                    + " compaction, catchup and off. queues: rate and length. Default: all but length.")
    List<Part> parts = new ArrayList<>();

    @Option(
            names = "--disk",
            paramLabel = "DIRECTORY",
            description = "disk, persistence: where the files go. Default: beside the logs.")
    public @Nullable Path disk;

    @Option(names = "--valkey", paramLabel = "FILE", description = "Default: valkey-server on the PATH.")
    @Nullable
    Path valkey;

    @Option(names = "--memcached", paramLabel = "FILE", description = "Default: memcached on the PATH.")
    @Nullable
    Path memcached;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The first of the 200 loopback ports to choose from. Default: 6700.")
    int firstPort = 6700;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @ArgGroup(
            exclusive = false,
            multiplicity = "0..*",
            heading =
                    "%nMore Filberts for network, growth, cluster, startup and persistence. Each --variant begins another:%n")
    List<Variant> variants = new ArrayList<>();

    public boolean runs(Part part) {
        return parts.isEmpty() || parts.contains(part);
    }

    /** For a slow part, which runs only if it is named or all are. */
    public boolean asksFor(Part part) {
        return parts.contains(part) || (full && parts.isEmpty());
    }

    public int warmUp(int usualSeconds) {
        return choose(warmUpSeconds, usualSeconds, 1);
    }

    public int rounds(int usual) {
        return choose(rounds, usual, 1);
    }

    public int seconds(int usual) {
        return choose(seconds, usual, 1);
    }

    /** An option's value if it was given, and else the default for this kind of run. */
    public int choose(int given, int usual, int whenQuick) {
        return given > 0 ? given : scale(usual, whenQuick);
    }

    public int scale(int usual, int whenQuick) {
        return quick ? whenQuick : usual;
    }

    /** Reads every number among the options. */
    public static int positive(String text) {
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new TypeConversionException("'" + text + "' is not a number from 1 to 999999999");
        }
        return Integer.parseInt(text);
    }
}
