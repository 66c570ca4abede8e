package io.filbert.e2e.harness;

import static java.util.stream.Collectors.joining;

import com.hazelcast.core.Hazelcast;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How to start a member. By default it is alone, on a free loopback port, in a cluster with a name of its own. It looks
 * for nobody but its seeds. A spec can be started again, which is a restart on the same port.
 */
public final class MemberSpec {
    private final boolean hazelcast;
    private int port = Ports.reserve();
    private String host = "127.0.0.1";
    private String clusterName = "test-" + port;
    private List<String> seeds = List.of();
    private List<String> commandPrefix = List.of();
    private List<String> jvmOptions = List.of();
    private List<String> startOptions = List.of();
    private boolean usesLauncher;
    private String dnsJoin = "";
    private String network = "";
    private String settings = "";
    private String memberJar = hazelcastJar();
    private String userClassPath = "";
    private Path userDirectory;
    private String classPathPrefix = "";

    private MemberSpec(boolean hazelcast) {
        this.hazelcast = hazelcast;
    }

    /** A Filbert member with the launcher's JVM options. */
    public static MemberSpec filbert() {
        return new MemberSpec(false);
    }

    /** A real Hazelcast member, without multicast, auto-detection or phone-home. */
    public static MemberSpec hazelcast() {
        return new MemberSpec(true);
    }

    /** Likewise of another release than the tests' own. */
    public static MemberSpec hazelcast(Path jar) {
        MemberSpec spec = hazelcast();
        spec.memberJar = jar.toString();
        return spec;
    }

    /** Adds YAML sections below the root key, unindented: any but {@code cluster-name} and {@code network}. */
    public MemberSpec settings(String yaml) {
        settings += yaml.indent(2);
        return this;
    }

    /**
     * Gives the member these classes and those nested in them, and lets them be deserialized.
     *
     * @param serialization further keys of that section, unindented
     */
    public MemberSpec userCode(String serialization, Class<?>... classes) {
        return userCode(Stream.of(classes).map(Class::getName).toList(), serialization, classes);
    }

    /** Gives it the jars that have these {@code libraries} too, and lets the classes with these prefixes be deserialized. */
    public MemberSpec userLibraries(List<String> prefixes, List<Class<?>> libraries, Class<?>... classes) {
        userCode(prefixes, "", classes);
        libraries.forEach(this::userJarOf);
        return this;
    }

    private MemberSpec userCode(List<String> prefixes, String serialization, Class<?>... classes) {
        Path directory = UserJars.directoryWith(Path.of(hazelcastJar()), classes);
        userDirectory = directory;
        userClassPath = ":" + directory.resolve(UserJars.NAME);
        String names = String.join(", ", prefixes);
        return settings((hazelcast ? "" : "user-code: {directory: " + directory + "}\n")
                + "serialization:\n  java-serialization-filter: {whitelist: {prefix: [" + names + "]}}\n"
                + serialization.indent(2));
    }

    /** Adds a library to what {@link #userCode} has given it. */
    public MemberSpec userJarOf(Class<?> type) {
        Path jar = Path.of(jarOf(type));
        userClassPath += ":" + jar;
        try {
            Files.createSymbolicLink(userDirectory.resolve(jar.getFileName()), jar);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** From the next start on, the classes in this directory hide Filbert's own. Null undoes that. */
    public MemberSpec patchedWith(Path classes) {
        classPathPrefix = classes == null ? "" : classes + ":";
        return this;
    }

    /** Adds keys to the {@code network} section. */
    public MemberSpec network(String yaml) {
        network += yaml.indent(4);
        return this;
    }

    /** For a member that is not running. */
    public void moveToNewPort() {
        port = Ports.reserve();
    }

    public MemberSpec clusterName(String name) {
        clusterName = name;
        return this;
    }

    public MemberSpec seeds(List<String> addresses) {
        seeds = List.copyOf(addresses);
        return this;
    }

    /** Finds peers by a DNS name instead of the seeds. The name is looked up in this hosts file and nowhere else. */
    public MemberSpec serviceDns(String name, int servicePort, Path hostsFile) {
        dnsJoin = "kubernetes: {enabled: true, service-dns: " + name + ", service-port: " + servicePort + "}";
        return jvmOptions("-Djdk.net.hosts.file=" + hostsFile);
    }

    /** From the next start on, these follow {@code filbert start}. */
    public MemberSpec startOptions(String... options) {
        startOptions = List.of(options);
        return this;
    }

    /** Adds to, or overrides, the launcher's options. */
    public MemberSpec jvmOptions(String... options) {
        jvmOptions = Stream.concat(jvmOptions.stream(), Stream.of(options)).toList();
        return this;
    }

    /** Runs the member in a network namespace that the test made, where it has the given address. */
    public MemberSpec inNamespace(String namespace, String address) {
        commandPrefix = List.of("ip", "netns", "exec", namespace);
        host = address;
        return this;
    }

    /** Runs the member as a container would: under a memory limit, and started by the launcher, which looks at that. */
    public MemberSpec inContainer(MemoryCgroup cgroup) {
        commandPrefix = cgroup.commandPrefix();
        usesLauncher = true;
        return this;
    }

    /** Mounts an empty file system that only the member sees, and that goes with it. Needs root. */
    public MemberSpec withOwnFileSystem(Path directory, int mib) {
        String script = "mount -t tmpfs -o size=" + mib + "m none \"$0\" && exec \"$@\"";
        commandPrefix = List.of("unshare", "--mount", "sh", "-c", script, directory.toString());
        return this;
    }

    /** Runs the member with further variables, each as {@code NAME=value}. */
    public MemberSpec withEnvironment(String... variables) {
        commandPrefix = Stream.concat(Stream.of("env"), Stream.of(variables)).toList();
        return this;
    }

    /** Starts the member and waits until it is ready. */
    public MemberProcess start() {
        return launch().awaitReady();
    }

    /** Starts the member without waiting for it. */
    public MemberProcess launch() {
        return MemberProcess.launch(this);
    }

    public String address() {
        return host + ":" + port;
    }

    String host() {
        return host;
    }

    public int port() {
        return port;
    }

    String clusterName() {
        return clusterName;
    }

    String product() {
        return hazelcast ? "hazelcast" : "filbert";
    }

    String yaml() {
        List<String> members = seeds.isEmpty() ? List.of(address()) : seeds;
        String memberList = members.stream().map(seed -> '"' + seed + '"').collect(joining(", "));
        String join = dnsJoin.isEmpty() ? "tcp-ip: {enabled: true, member-list: [" + memberList + "]}" : dnsJoin;
        String hazelcastOnly = """
                      auto-detection: {enabled: false}
                      multicast: {enabled: false}
                    rest-api: {enabled: true}
                """;
        return """
                %s:
                  cluster-name: %s
                  network:
                    port: {port: %d, auto-increment: false}
                    interfaces: {enabled: true, interfaces: [%s]}
                    join:
                      %s
                """.formatted(product(), clusterName, port, host, join)
                + (hazelcast ? hazelcastOnly : "")
                + network
                + settings;
    }

    List<String> command(Path config) {
        var command = new ArrayList<>(commandPrefix);
        if (usesLauncher) {
            command.addAll(List.of(
                    "env",
                    "JAVA_HOME=" + System.getProperty("java.home"),
                    "JAVA_OPTS=" + String.join(" ", jvmOptions),
                    "FILBERT_CLASSPATH=" + classPathPrefix + Checkout.memberClassPath(),
                    Checkout.root().resolve("bin/filbert").toString(),
                    "start",
                    "--config",
                    config.toString()));
            return command;
        }
        command.add(Commands.java());
        if (hazelcast) {
            command.addAll(List.of(
                    "-Xmx1g",
                    "-XX:TieredStopAtLevel=1",
                    "-Djava.net.preferIPv4Stack=true",
                    "-Dhazelcast.phone.home.enabled=false",
                    "-Dhazelcast.socket.bind.any=false",
                    "-Dhazelcast.wait.seconds.before.join=0",
                    "-Dhazelcast.heartbeat.interval.seconds=1",
                    "-Dhazelcast.merge.first.run.delay.seconds=2",
                    "-Dhazelcast.merge.next.run.delay.seconds=2",
                    "-Dhazelcast.shutdownhook.policy=GRACEFUL",
                    "-Dhazelcast.config=" + config,
                    "-cp",
                    memberJar + userClassPath,
                    "com.hazelcast.core.server.HazelcastMemberStarter"));
        } else {
            if (Runtime.version().feature() >= 23) {
                command.add("--sun-misc-unsafe-memory-access=allow");
            }
            // Like a user's member, this one can load neither Hazelcast nor the classes of the values it stores.
            command.add("@" + Checkout.root().resolve("bin/jvm.options"));
            if (seeds.size() > 1) {
                // In a short life, the optimizing compiler takes more CPU time than the member's work.
                command.add("-XX:TieredStopAtLevel=1");
            }
            if (classPathPrefix.isEmpty()) {
                command.addAll(ClassArchive.options());
            }
            command.addAll(jvmOptions);
            command.addAll(List.of(
                    "-cp",
                    classPathPrefix + Checkout.memberClassPath(),
                    "io.filbert.server.cli.Main",
                    "start",
                    "--config",
                    config.toString()));
            command.addAll(startOptions);
        }
        return command;
    }

    private static String hazelcastJar() {
        return jarOf(Hazelcast.class);
    }

    public static String jarOf(Class<?> type) {
        URL jar = type.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(jar.toString())).toString();
    }
}
