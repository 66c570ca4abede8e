package io.filbert.bench.rig;

import com.hazelcast.core.Hazelcast;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;

/** How to start one server on loopback. Whatever is not set here is the product's own default. */
public final class Launch {
    private final Rig rig;
    private final Product product;
    private final Variant variant;
    private final List<String> yaml = new ArrayList<>();
    private final List<String> jvmFlags = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private String name;

    private Cores cores = new Cores(CpuSet.EMPTY, CpuSet.EMPTY);
    private List<Integer> peerPorts = List.of();
    private String xml = "";
    private String userJar = "";

    public Launch(Rig rig, Product product) {
        this(rig, new Contestant(product, null));
    }

    public Launch(Rig rig, Contestant contestant) {
        this.rig = rig;
        product = contestant.product();
        variant = Objects.requireNonNullElseGet(contestant.variant(), Variant::new);
        name = contestant.toString();
    }

    /** Tells it from others of its product. */
    public Launch called(String qualifier) {
        name += ", " + qualifier;
        return this;
    }

    public Launch on(CpuSet cpus) {
        return on(new Cores(cpus, CpuSet.EMPTY));
    }

    public Launch on(Cores cores) {
        this.cores = cores;
        return this;
    }

    /** Makes it one of a cluster whose members have these ports. */
    Launch peers(List<Integer> ports) {
        peerPorts = List.copyOf(ports);
        return this;
    }

    /** Adds a line under the root key of Filbert's file. */
    public Launch yaml(String line) {
        yaml.add(line);
        return this;
    }

    /** Adds elements to Hazelcast's file. */
    public Launch xml(String elements) {
        xml += elements;
        return this;
    }

    /** Gives Filbert or Hazelcast a class as an operator would, in a jar. */
    public Launch userClass(Class<?> type) throws IOException {
        Path directory = Files.createDirectory(rig.file("user-code"));
        Files.createSymbolicLink(directory.resolve("hazelcast.jar"), hazelcastJar());
        userJar = directory.resolve("user.jar").toString();
        String file = type.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(Path.of(userJar)));
                InputStream code = Objects.requireNonNull(type.getResourceAsStream("/" + file))) {
            jar.putNextEntry(new JarEntry(file));
            code.transferTo(jar);
        }
        return yaml("user-code: {directory: " + quote(directory) + "}");
    }

    /** Adds to the command line of Valkey or memcached. A later option replaces an earlier one. */
    public Launch options(String... words) {
        options.addAll(List.of(words));
        return this;
    }

    public Launch jvmFlag(String flag) {
        jvmFlags.add(flag);
        return this;
    }

    /** Caps the native memory of Filbert or memcached. Other products ignore it. */
    public Launch capacityMib(long mib) {
        return product == Product.MEMCACHED
                ? options("--memory-limit=" + mib)
                : yaml("native-memory: {capacity: " + mib + " MB}");
    }

    /** Gives Filbert room for so much data, and leaves its {@code native-memory} section open for more lines. */
    public Launch roomFor(long dataMib) {
        return yaml("native-memory:").yaml("  capacity: " + (dataMib + dataMib / 4 + 256) + " MB");
    }

    /** A path as a YAML string. */
    public static String quote(Path path) {
        return "'" + path.toString().replace("'", "''") + "'";
    }

    /** Fixes the size of Hazelcast's heap, which holds its entries. Other products ignore it. */
    public Launch hazelcastHeapMib(long mib) {
        return product == Product.HAZELCAST
                ? jvmFlag("-Xms" + mib + "m").jvmFlag("-Xmx" + mib + "m").jvmFlag("-XX:+AlwaysPreTouch")
                : this;
    }

    /** Returns once the server has answered a write. */
    public Server start() throws IOException, InterruptedException {
        Server server = spawn(rig.freePort());
        server.awaitAnswer();
        return server;
    }

    /** Returns at once. */
    public Server spawn(int port) throws IOException {
        List<Object> words = new ArrayList<>();
        words.add(variant.program == null ? rig.program(product).orElseThrow() : variant.program.toAbsolutePath());
        words.addAll(arguments(port));
        words.addAll(options);
        ProcessBuilder builder = rig.command(cores.server(), words);
        Map<String, String> environment = builder.environment();
        if (variant.program != null) {
            // It would make the other checkout run these classes.
            environment.remove("FILBERT_CLASSPATH");
        }
        // The user's JAVA_OPTS are for Filbert alone.
        String inherited = product == Product.FILBERT ? "JAVA_OPTS" : "HAZELCAST_OPTS";
        environment.put(
                "JAVA_OPTS",
                String.join(
                        " ", String.join(" ", jvmFlags), environment.getOrDefault(inherited, ""), variant.javaOpts));
        if (product == Product.HAZELCAST) {
            environment.put("HAZELCAST_JAR", hazelcastJar().toString());
            environment.put("HAZELCAST_XML", xml);
            environment.put("USER_JAR", userJar);
            environment.put("TMPDIR", rig.directory().toString());
        }
        Path log = rig.file(product.name().toLowerCase(Locale.ROOT) + ".log");
        long launchNanos = System.nanoTime();
        return new Server(rig, product, name, port, cores.generator(), Child.start(builder, log), launchNanos);
    }

    private List<?> arguments(int port) throws IOException {
        CpuSet cpus = cores.server();
        int threads = cpus.isEmpty() ? Runtime.getRuntime().availableProcessors() : cpus.size();
        return switch (product) {
            case FILBERT -> List.of("start", "--config", writeYaml(port));
            case HAZELCAST -> List.of(port, peerList(""));
            case VALKEY -> List.of("--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "no");
            case MEMCACHED ->
                List.of(
                        "--listen=127.0.0.1",
                        "--port=" + port,
                        "--threads=" + threads,
                        "--memory-limit=4096",
                        "--user=" + System.getProperty("user.name"));
        };
    }

    private Path writeYaml(int port) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("network:");
        lines.add("  port: {port: " + port + ", auto-increment: false}");
        if (!peerPorts.isEmpty()) {
            lines.add("  join: {tcp-ip: {enabled: true, member-list: '" + peerList("127.0.0.1:") + "'}}");
        }
        lines.addAll(yaml);
        if (!variant.yaml.isEmpty()) {
            // An imported file may add to the sections above.
            lines.add("import: [" + writeUnderRoot(variant.yaml).getFileName() + "]");
        }
        return writeUnderRoot(lines);
    }

    private Path writeUnderRoot(List<String> lines) throws IOException {
        return Files.writeString(
                rig.file("filbert.yaml"),
                "filbert:\n" + String.join("\n", lines).indent(2));
    }

    private String peerList(String prefix) {
        return peerPorts.stream().map(port -> prefix + port).collect(Collectors.joining(","));
    }

    private static Path hazelcastJar() throws IOException {
        try {
            return Path.of(Hazelcast.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
