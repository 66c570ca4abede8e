package io.filbert.e2e.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A host of a {@link Lan} with one member. It has a hosts file of its own, and a name server that is down. */
final class Host {
    /** {@code ip netns exec} makes a mount namespace too, so these mounts end with the process. */
    private static final String OWN_FILES =
            "mount --bind hosts /etc/hosts && mount --bind resolv.conf /etc/resolv.conf && exec \"$@\"";

    private static final String ACCOUNT_FILES = "mount -t tmpfs tmpfs /run && mkdir -p /run/secrets/kubernetes.io"
            + " && ln -s \"$ACCOUNT\" /run/secrets/kubernetes.io/serviceaccount && ";

    private static final String GET =
            "exec 3<>/dev/tcp/$0/5701 && printf 'GET %s HTTP/1.0\\r\\n\\r\\n' $1 >&3 && cat <&3";

    private final String namespace;
    private final Path directory = Checkout.newWorkDirectory("host");
    private Map<String, String> pod = Map.of();
    private Process process;

    Host(String namespace) throws IOException {
        this.namespace = namespace;
        Files.writeString(directory.resolve("resolv.conf"), "nameserver 127.0.0.1\n");
        names("");
    }

    /** Rewrites the hosts file, also under a running member. */
    Host names(String lines) throws IOException {
        Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost\n" + lines);
        return this;
    }

    /** Gives the member a pod's variables, and the directory as its service account. */
    Host asPod(String name, String api, Path account) {
        pod = Map.of(
                "HOSTNAME",
                name,
                "KUBERNETES_SERVICE_HOST",
                api,
                "KUBERNETES_SERVICE_PORT",
                "443",
                "ACCOUNT",
                account.toString());
        return this;
    }

    Host launch(String join) throws IOException {
        return launch(join, "");
    }

    /** Starts a member with these keys under {@code network.join} and at the top, without waiting for it. */
    Host launch(String join, String settings) throws IOException {
        Files.writeString(directory.resolve("filbert.yaml"), """
                filbert:
                  network: {join: {%s}}
                  native-memory: {capacity: 64 MB}
                  properties: {hazelcast.max.no.heartbeat.seconds: 5}
                """.formatted(join) + settings.indent(2));
        return start(inside("sh", "-c", (pod.isEmpty() ? "" : ACCOUNT_FILES) + OWN_FILES, "sh", launcher(), "start"));
    }

    /** Starts a program of the tests in place of a member. */
    Host launchJava(Class<?> main, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                inside(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), main.getName());
        command.addAll(List.of(arguments));
        return start(command);
    }

    void run(String words) {
        Commands.run(inside(words.split(" ")).toArray(String[]::new));
    }

    /** Replaces the one nftables rule for the packets that come to this host. */
    void firewall(String rule) {
        run("nft flush ruleset ; add table inet wall ; add chain inet wall in { type filter hook input priority 0 ; } ;"
                + " add rule inet wall in " + rule);
    }

    private Host start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("member.log").toFile());
        builder.environment().putAll(environment());
        builder.environment().putAll(pod);
        builder.environment().put("STATE_DIRECTORY", directory.resolve("state").toString());
        process = builder.start();
        return this;
    }

    /** Runs a command of the launcher on this host. */
    String filbert(String words) {
        return Commands.run(Duration.ofSeconds(60), environment(), inside((launcher() + " " + words).split(" ")));
    }

    /** The whole answer of a health route, or the reason why there is none. */
    String health(String address, String route) {
        return Commands.run(
                Duration.ofSeconds(30),
                Map.of(),
                inside("bash", "-c", "(" + GET + ") || true", address, "/hazelcast/health/" + route));
    }

    void awaitClusterOf(int size, String address) {
        eventually().untilAsserted(() -> {
            assertThat(health(address, "ready")).as(log()).contains(" 200 ");
            assertThat(health(address, "cluster-size")).as(log()).endsWith("\n" + size);
        });
    }

    void awaitLog(String text) {
        eventually().untilAsserted(() -> assertThat(log()).contains(text));
    }

    /** Waits until the member has written down its peers. */
    void awaitPeerFile() {
        eventually()
                .untilAsserted(() -> assertThat(directory.resolve("state"))
                        .isDirectoryContaining(file -> !file.toString().endsWith(".new")));
    }

    String log() throws IOException {
        return Files.readString(directory.resolve("member.log"));
    }

    Process process() {
        return process;
    }

    void stop() {
        process.destroy();
        assertThat(process.onExit()).succeedsWithin(Duration.ofSeconds(60));
    }

    void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(300));
    }

    private List<String> inside(String... command) {
        List<String> whole = new ArrayList<>(List.of("ip", "netns", "exec", namespace));
        whole.addAll(List.of(command));
        return whole;
    }

    private static String launcher() {
        return Checkout.root().resolve("bin/filbert").toString();
    }

    private static Map<String, String> environment() {
        return Map.of("FILBERT_CLASSPATH", Checkout.memberClassPath(), "JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    }
}
