package io.filbert.bench.rig;

import io.filbert.bench.report.Chart;
import io.filbert.bench.report.Report;
import io.filbert.memory.CpuSet;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the suites of one run share: options, the report, a directory for logs, and ports. For the main thread only. */
public final class Rig {
    /** A member looks for peers on its own port and the next two, so lone members must be this far apart. */
    private static final int PORT_STEP = 3;

    /** A member also listens this far above its port. */
    private static final int PEER_PORT_OFFSET = 100;

    private static final int PORT_SLOTS = PEER_PORT_OFFSET / PORT_STEP;

    private final Path root;
    private final Options options;
    private final Report report;
    private final Path directory;
    private int files;
    private int portsTried;

    public Rig(Path root, Options options) throws IOException {
        this.root = root.toAbsolutePath();
        this.options = options;
        report = new Report(System.out, options.quick);
        directory = Files.createTempDirectory(Files.createDirectories(this.root.resolve("benchmarks/target/runs")), "");
    }

    public static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    Path root() {
        return root;
    }

    public Options options() {
        return options;
    }

    public Report report() {
        return report;
    }

    public Path directory() {
        return directory;
    }

    public Chart chart(String name, String title) {
        List<String> products =
                Arrays.stream(Product.values()).map(Product::toString).toList();
        return new Chart(report, options.charts, name, options.quick ? title + " (a quick run)" : title, products);
    }

    /** A new path in this run's directory. */
    public Path file(String name) {
        return directory.resolve(++files + "-" + name);
    }

    /** A command that runs in this run's directory, and on the given CPUs unless there are none. */
    ProcessBuilder command(CpuSet cpus, List<?> words) {
        List<String> command = new ArrayList<>();
        if (!cpus.isEmpty()) {
            String list = cpus.stream().mapToObj(Integer::toString).collect(Collectors.joining(","));
            command.addAll(List.of("taskset", "-c", list));
        }
        words.forEach(word -> command.add(word.toString()));
        return new ProcessBuilder(command).directory(directory.toFile());
    }

    /** Runs a command to its end, and returns its output. */
    public String output(Object... words) throws IOException, InterruptedException {
        try (Child child = Child.start(command(CpuSet.EMPTY, List.of(words)), file("command.log"))) {
            return child.output();
        }
    }

    /** Those of the products that were asked for and are installed. The report names any that is missing. */
    public List<Product> products(Product... candidates) {
        List<Product> products = new ArrayList<>();
        for (Product product : candidates) {
            if (!options.only.isEmpty() && !options.only.contains(product)) {
                continue;
            }
            if (program(product).isPresent()) {
                products.add(product);
            } else if (product == Product.VALKEY) {
                report.paragraph(
                        "Valkey is skipped: install valkey-server (Debian 13, conda-forge), or give --valkey.");
            } else {
                report.paragraph("memcached is skipped: install it (apt-get install memcached), or give --memcached.");
            }
        }
        return products;
    }

    /** As {@link #products}, with Filbert's variants after it. */
    public List<Contestant> contestants(Product... candidates) throws IOException {
        List<Contestant> all = new ArrayList<>();
        for (Product product : products(candidates)) {
            all.add(new Contestant(product, null));
            if (product == Product.FILBERT) {
                options.variants.forEach(variant -> all.add(new Contestant(product, variant)));
            }
        }
        if (all.stream().map(Contestant::toString).distinct().count() < all.size()) {
            throw new IOException("two variants have the same name");
        }
        return all;
    }

    Optional<Path> program(Product product) {
        Optional<Path> program = switch (product) {
            case FILBERT -> Optional.of(root.resolve("bin/filbert"));
            case HAZELCAST -> Optional.of(root.resolve("benchmarks/hazelcast-member"));
            case VALKEY -> Optional.ofNullable(options.valkey).or(() -> onPath("valkey-server"));
            case MEMCACHED -> Optional.ofNullable(options.memcached).or(() -> onPath("memcached"));
        };
        return program.map(Path::toAbsolutePath).filter(path -> product.isJava() || isProgram(path));
    }

    /** A port with nothing on it, nor on any port that a member started there would use or probe. */
    public int freePort() throws IOException {
        for (int attempt = 0; attempt < PORT_SLOTS; attempt++) {
            int port = options.firstPort + portsTried++ % PORT_SLOTS * PORT_STEP;
            boolean free = true;
            for (int i = 0; i < PORT_STEP; i++) {
                free &= isFree(port + i) && isFree(port + i + PEER_PORT_OFFSET);
            }
            if (free) {
                return port;
            }
        }
        throw new IOException("no free port from " + options.firstPort + " on; choose others with --port");
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }

    private static Optional<Path> onPath(String name) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry, name))
                .filter(Rig::isProgram)
                .findFirst();
    }

    private static boolean isProgram(Path path) {
        return Files.isRegularFile(path) && Files.isExecutable(path);
    }
}
