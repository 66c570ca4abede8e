package io.filbert.bench.member;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Metrics;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JSON-like values of ten times the DRAM, on a disk tier, beside a member that has DRAM for all and beside extstore. */
public final class DiskSuite extends Suite {
    private static final int VALUE_BYTES = 1000;
    private static final int DATA_PER_DRAM = 10;
    private static final int HOT_KEYS = 1000;
    private static final String DISK = "tier=\"disk\"";
    private static final String WRITTEN = "filbert_tier_written_bytes_total";

    /** extstore drops what is written faster than it can move. */
    private static final int EXTSTORE_LOAD_RATE = 50_000;

    /** extstore has every key in memory. By default, values take the pages that those need, and most are dropped. */
    private static final String EXTSTORE_TUNING =
            ",ext_item_age=0,ext_max_sleep=1000,slab_automove_freeratio=0.1,ext_recache_rate=10";

    private static final int UNCACHE_MILLIS = 200;

    private record Setup(
            String title, Server server, @Nullable Path uncached, Series perSecond, Series p99, Series found) {
        Setup(String title, Server server, @Nullable Path uncached) {
            this(title, server, uncached, new Series(), new Series(), new Series());
        }
    }

    private final int keys;
    private final long dramMib;
    private final int[] cpus = Affinity.allowedCpus().stream().toArray();
    private final List<Path> directories = new ArrayList<>();
    private int seed;

    public DiskSuite(Rig rig) {
        super(rig);
        keys = options.choose(options.entries, 1_342_000, 168_000);
        dramMib = Math.max(16, Math.round((double) keys * VALUE_BYTES / DATA_PER_DRAM / (1 << 20)));
    }

    @Override
    public void run() throws IOException, InterruptedException {
        List<Server> servers = new ArrayList<>();
        try {
            Server disk = withDisk("").start();
            servers.add(disk);
            report.paragraph(
                    "%,d keys, JSON-like values of %,d B, %d MiB of DRAM, a disk tier on %s. Each server has one CPU.",
                    keys,
                    VALUE_BYTES,
                    dramMib,
                    Files.getFileStore(directories.get(0)).type());
            double compression = loadAndReadBack(disk);
            compare(servers);
            measureMemoryHits(disk);
            servers.forEach(Server::close);
            compareCompression(compression);
            compareAdmission();
        } finally {
            servers.forEach(Server::close);
            for (Path directory : directories) {
                try (Stream<Path> files = Files.list(directory)) {
                    for (Path file : files.toList()) {
                        Files.delete(file);
                    }
                }
                Files.delete(directory);
            }
        }
    }

    /** Returns the compression ratio. */
    private double loadAndReadBack(Server server) throws IOException, InterruptedException {
        // The JVM's share is what a member has that has served the same calls and holds next to nothing.
        load(server).keys(HOT_KEYS).with("--map", "hot").preload();
        load(server).keys(HOT_KEYS).with("--map", "hot").measure(options.scale(3, 1));
        server.metrics();
        double emptyMib = server.residentBytes() / 1048576.0;
        Report.progress("disk: loading");
        double writesPerSecond = load(server).with("--preload").run().get("ops_per_s");
        Metrics loaded = server.metrics();
        // The load fails at the first value that is wrong or missing.
        Load.Result readBack = load(server).with("--read-back", "--no-misses").run();
        Metrics read = server.metrics();
        double residentMib = server.residentBytes() / 1048576.0;
        double pagesPerHit = (read.sum("filbert_disk_page_reads_total") - loaded.sum("filbert_disk_page_reads_total"))
                / (read.sum("filbert_tier_hits_total", DISK) - loaded.sum("filbert_tier_hits_total", DISK));
        report.paragraph(
                "Loading took %,.0f writes a second, and every value read back right, at %,.0f a second. An entry costs %.1f B of index."
                        + " Resident memory was %.0f MiB when empty and is %.0f MiB now, which is %.0f MiB above the capacity.",
                writesPerSecond,
                readBack.get("ops_per_s"),
                read.sum("filbert_store_index_bytes") / keys,
                emptyMib,
                residentMib,
                residentMib - dramMib);
        report.atLeast("percent of the values read back right", readBack.get("hit_percent"), 100);
        report.atMost("page reads for a disk hit", pagesPerHit, 1.05);
        return compressionOf(loaded);
    }

    private void compare(List<Server> servers) throws IOException, InterruptedException {
        List<Setup> setups = new ArrayList<>(List.of(new Setup("Filbert, disk tier", servers.get(0), null)));
        servers.add(launch(Product.FILBERT)
                .yaml("native-memory: {capacity: " + 12 * dramMib + " MB}")
                .start());
        load(servers.get(1)).preload();
        setups.add(new Setup("Filbert, all in DRAM", servers.get(1), null));
        if (!rig.products(Product.MEMCACHED).isEmpty()) {
            setups.add(extstore(servers, "extstore, the same DRAM", dramMib, ""));
            setups.add(extstore(servers, "extstore, twice the DRAM, tuned", 2 * dramMib, EXTSTORE_TUNING));
        }
        for (int round = -1; round < options.rounds(3); round++) {
            for (Setup setup : Series.order(setups, round)) {
                Load.Result result = measure(setup, round < 0 ? options.scale(8, 1) : options.seconds(3));
                if (round >= 0) {
                    setup.perSecond.add(result.get("ops_per_s") / 1000);
                    setup.p99.add(result.get("p99_us"));
                    setup.found.add(result.get("hit_percent"));
                }
            }
        }
        report.paragraph("Zipf 0.99, nine gets in ten, 4 x 16 in flight:");
        Report.Table table =
                report.table("Server", "k ops/s", "The disk tier's ratio", "p99, us", "Gets that found their key, %");
        for (Setup c : setups) {
            table.row(
                    c.title,
                    c.perSecond,
                    setups.get(0).perSecond.over(c.perSecond).median(),
                    c.p99.median(),
                    c.found.median());
        }
        table.print();
        for (Setup extstore : setups.subList(2, setups.size())) {
            report.atLeast(
                    "operations per second over those of " + extstore.title,
                    setups.get(0).perSecond.over(extstore.perSecond),
                    1);
        }
    }

    private Setup extstore(List<Server> servers, String title, long memoryMib, String tuning)
            throws IOException, InterruptedException {
        Path file = newDirectory().resolve("extstore");
        String storage = "ext_path=" + file + ":" + Math.max(512, 20 * dramMib) + "M,ext_threads=16";
        Server server = launch(Product.MEMCACHED)
                .options("--memory-limit=" + memoryMib, "--extended=" + storage + tuning)
                .start();
        servers.add(server);
        Report.progress("disk: loading %s", title);
        load(server).with("--rate", EXTSTORE_LOAD_RATE).preload();
        return new Setup(title, server, file);
    }

    /** extstore reads through the page cache, which would give it all the machine's free memory as well. */
    private Load.Result measure(Setup setup, int seconds) throws IOException, InterruptedException {
        Path file = setup.uncached;
        if (file != null) {
            uncache(file, "notrunc,fdatasync");
        }
        try (Child child = zipf(setup.server)
                .with("--gets", 0.9, "--depth", 16, "--duration", seconds)
                .start()) {
            while (file != null && child.isAlive()) {
                uncache(file, "notrunc");
                Thread.sleep(UNCACHE_MILLIS);
            }
            return new Load.Result(child.output());
        }
    }

    private void uncache(Path file, String conversions) throws IOException, InterruptedException {
        rig.output("dd", "of=" + file, "oflag=nocache", "conv=" + conversions, "count=0", "status=none");
    }

    private void measureMemoryHits(Server server) throws IOException, InterruptedException {
        Report.Table table =
                report.table("Gets of hot keys, one at a time", "p50, us", "p99, us", "Disk reads a second meanwhile");
        hot(server).measure(options.scale(2, 1));
        Load.Result idle = hot(server).measure(options.seconds(3));
        table.row("Alone", idle.get("p50_us"), idle.get("p99_us"), 0);
        try (Child cold = load(server)
                .with("--gets", 1, "--conns", 1, "--depth", 2, "--duration", options.seconds(3))
                .start()) {
            Load.Result busy = hot(server).measure(options.seconds(3));
            table.row(
                    "Beside gets of cold keys",
                    busy.get("p50_us"),
                    busy.get("p99_us"),
                    new Load.Result(cold.output()).get("ops_per_s"));
            table.print();
            // Unchanged, with a tenth allowed for noise.
            report.atMost(
                    "p99 of memory hits beside disk reads over that alone",
                    busy.get("p99_us") / idle.get("p99_us"),
                    1.1);
        }
    }

    private void compareCompression(double withDictionary) throws IOException, InterruptedException {
        try (Server server = withDisk(", dictionary: false").start()) {
            load(server).keys(keys / 4).preload();
            report.paragraph(
                    "Compression, padding included: %.2f to 1 with the dictionary, %.2f without.",
                    withDictionary, compressionOf(server.metrics()));
        }
    }

    private void compareAdmission() throws IOException, InterruptedException {
        report.paragraph(
                "A cache that starts empty and sets what it misses, over %,d requests with Zipf keys:", 2L * keys);
        Report.Table table = report.table("Admission control", "MiB written to the disk", "Hits in the second half, %");
        for (boolean admission : new boolean[] {false, true}) {
            try (Server server = withDisk(", admission-control: " + admission)
                    .yaml("map: {load: {eviction: {eviction-policy: LRU}}}")
                    .start()) {
                // The rig's first write has left a value of another kind under the first key.
                load(server).keys(1).preload();
                zipf(server)
                        .with("--gets", 1, "--fill-misses", "--ops", keys, "--duration", 600)
                        .run();
                Load.Result result = zipf(server)
                        .with("--gets", 1, "--fill-misses", "--ops", keys, "--duration", 600)
                        .run();
                table.row(
                        admission ? "On" : "Off",
                        server.metrics().sum(WRITTEN, DISK) / (1 << 20),
                        result.get("hit_percent"));
            }
        }
        table.print();
    }

    private static double compressionOf(Metrics metrics) throws IOException {
        return metrics.sum("filbert_disk_uncompressed_bytes_total")
                / (metrics.sum(WRITTEN, DISK) - metrics.sum("filbert_disk_cleaning_bytes_total"));
    }

    private Launch withDisk(String moreKeys) throws IOException {
        return launch(Product.FILBERT)
                .yaml("native-memory:")
                .yaml("  capacity: " + dramMib + " MB")
                .yaml("  disk-tier: {directory: " + Launch.quote(newDirectory()) + ", capacity: " + 20 * dramMib + " MB"
                        + moreKeys + "}");
    }

    private Path newDirectory() throws IOException {
        directories.add(Files.createTempDirectory(options.disk != null ? options.disk : rig.directory(), "disk")
                .toAbsolutePath());
        return directories.get(directories.size() - 1);
    }

    private Launch launch(Product product) {
        return new Launch(rig, product).on(CpuSet.of(cpus[0]));
    }

    private Load hot(Server server) {
        return load(server).keys(HOT_KEYS).with("--map", "hot", "--gets", 1, "--conns", 1, "--depth", 1);
    }

    private Load zipf(Server server) {
        return load(server).with("--zipf", 0.99);
    }

    private Load load(Server server) {
        return server.load()
                .on(CpuSet.of(cpus[cpus.length - 1]))
                .keys(keys)
                .with("--value", VALUE_BYTES, "--json", "--seed", ++seed);
    }
}
