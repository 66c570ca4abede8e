package io.filbert.e2e;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.e2e.harness.Certificates;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The Helm chart: what Helm and the schemas of Kubernetes say of it, and what a member makes of the pod's settings. */
@EndToEnd
@Tag("all")
final class ChartIT {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final String CHART = Checkout.root().resolve("docker/chart").toString();
    private static final Path TOOLS = Checkout.root().resolve("server/target/chart-tools");
    private static final String PYTHON = TOOLS.resolve("venv/bin/python").toString();

    private String helm = "helm";

    @BeforeAll
    void installTools() {
        if (Commands.run("sh", "-c", "command -v helm || true").isBlank()) {
            Path prefix = TOOLS.resolve("helm");
            helm = prefix.resolve("bin/helm").toString();
            if (!Files.exists(Path.of(helm))) {
                run(
                        "micromamba",
                        "create",
                        "-qy",
                        "-p",
                        prefix.toString(),
                        "-c",
                        "conda-forge",
                        "kubernetes-helm=4.2.0");
            }
        }
        if (!Files.exists(TOOLS.resolve("venv/bin/kubernetes-validate"))) {
            // Debian's Python has no pip outside a virtual environment.
            run("python3", "-m", "venv", "--clear", TOOLS.resolve("venv").toString());
            run(PYTHON, "-m", "pip", "install", "kubernetes-validate==1.37.0");
        }
    }

    @Test
    void byDefaultMembersHavePasswordsAndPersistence(@TempDir Path pod) throws Exception {
        assertThat(settingsOfPod(pod, "{}"))
                .contains(
                        "service-dns: grid",
                        "username: filbert",
                        "username: member",
                        "second-member-password",
                        "base-dir: " + pod + "/var/lib/filbert/data",
                        "capacity: 2 GiB")
                .doesNotContain("no effect");
    }

    @Test
    void usersTlsAndPmemReachTheMember(@TempDir Path pod) throws Exception {
        Certificates authority = Certificates.create().issue("pod");
        Path tls = Files.createDirectories(pod.resolve("etc/filbert-tls"));
        Files.copy(Path.of(authority.file("pod.key")), tls.resolve("tls.key"));
        Files.copy(Path.of(authority.file("pod.crt")), tls.resolve("tls.crt"));
        Files.copy(Path.of(authority.file("ca.crt")), tls.resolve("ca.crt"));
        Files.writeString(
                Files.createDirectories(pod.resolve("etc/filbert-users")).resolve("users.yaml"), """
                filbert:
                  security:
                    realms: [{name: apps, authentication: {simple: {users: [{username: shop, password: pw}]}}}]
                    client-authentication: {realm: apps}
                """);

        String settings = settingsOfPod(pod, """
                image: {repository: registry.example/filbert, pullSecrets: [pull]}
                capacity: 64 MB
                security: {secret: passwords, usersSecret: users}
                tls: {secret: certificate, mutualAuthentication: REQUIRED}
                persistence: {storageClass: fast}
                pmem:
                  volumes: [{storageClass: pmem, size: 100Gi}, {storageClass: pmem, size: 100Gi}]
                  indexCapacity: 32 MB
                  dramTier: 16 MB
                settings: {map: {carts: {eviction: {eviction-policy: LRU, size: 20000000}}}}
                env: [{name: FILBERT_CLUSTERNAME, value: shop}]
                podLabels: {team: a, app: other}
                podAnnotations: {note: b}
                nodeSelector: {pmem: "yes"}
                tolerations: [{key: pmem, operator: Exists}]
                """);

        assertThat(settings)
                .contains(
                        "username: shop",
                        "username: member",
                        "REQUIRED",
                        pod + "/mnt/pmem0",
                        pod + "/mnt/pmem1",
                        "index-capacity: 32 MiB",
                        "dram-tier",
                        "size: 20000000",
                        "cluster-name: shop")
                .doesNotContain("username: filbert", "no effect");
    }

    @Test
    void securityAndPersistenceCanBeLeftOut(@TempDir Path pod) throws Exception {
        assertThat(settingsOfPod(pod, "{security: {enabled: false}, persistence: {enabled: false}}"))
                .doesNotContain("username", "base-dir");
    }

    @ParameterizedTest
    @CsvSource({
        "persistance.enabled=false, persistance",
        "tls.mutualAuthentication=REQUIRED, needs tls.secret",
        "pmem.volumes[0].size=1Gi, storageClass"
    })
    void aValueThatWouldHaveNoEffectIsRefused(String value, String complaint) {
        assertThatThrownBy(() -> run(helm, "template", CHART, "--set", value))
                .hasMessageFindingMatch("(?s)Error: .*" + complaint);
    }

    /** Checks the manifest, and then its member's settings, with a directory for each of the pod's mounts and with its variables. */
    private String settingsOfPod(Path pod, String values) throws IOException {
        String valuesFile =
                Files.writeString(pod.resolve("values.yaml"), values).toString();
        run(helm, "lint", "--strict", CHART, "-f", valuesFile);
        Path manifest =
                Files.writeString(pod.resolve("manifest.yaml"), run(helm, "template", "grid", CHART, "-f", valuesFile));
        assertThat(run(PYTHON, "-m", "kubernetes_validate", "--strict", "-k", "1.25", "-k", "1.37", manifest.toString())
                        .lines())
                .hasSize(8)
                .allMatch(line -> line.contains(" passed "));

        Map<Object, Object> byKind = new HashMap<>();
        new Load(LoadSettings.builder().build())
                .loadAllFromString(Files.readString(manifest))
                .forEach(object -> byKind.put(at(object, "kind"), object));
        Object set = at(byKind.get("StatefulSet"), "spec");
        Object container = items(set, "template", "spec", "containers").get(0);
        assertThat(at(set, "template", "metadata", "labels", "app"))
                .isEqualTo(at(byKind.get("Service"), "spec", "selector", "app"));
        assertThat(items(container, "volumeMounts").stream()
                        .map(mount -> at(mount, "name"))
                        .toList())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                items(set, "template", "spec", "volumes").stream()
                                        .map(volume -> at(volume, "name")),
                                items(set, "volumeClaimTemplates").stream().map(claim -> at(claim, "metadata", "name")))
                        .toList());

        String file = (String) at(byKind.get("ConfigMap"), "data", "filbert.yaml");
        for (Object mount : items(container, "volumeMounts")) {
            String path = (String) at(mount, "mountPath");
            Files.createDirectories(Path.of(pod + path));
            file = file.replaceAll(" " + path + "(?=[/\n])", " " + pod + path);
        }
        Map<String, String> environment = new HashMap<>(Map.of(
                "FILBERT_IN_CONTAINER",
                "true",
                "FILBERT_CLASSPATH",
                Checkout.memberClassPath(),
                "JAVA_OPTS",
                "-Djdk.net.hosts.file=/dev/null"));
        for (Object variable : items(container, "env")) {
            environment.put(
                    (String) at(variable, "name"),
                    String.valueOf(requireNonNullElse(at(variable, "value"), at(variable, "name"))));
        }
        Path config = Files.writeString(pod.resolve("etc/filbert/filbert.yaml"), file);
        return Commands.run(
                LIMIT,
                environment,
                List.of(Checkout.root().resolve("bin/filbert").toString(), "check-config", config.toString()));
    }

    private static Object at(Object node, String... path) {
        Object found = node;
        for (String key : path) {
            found = ((Map<?, ?>) found).get(key);
        }
        return found;
    }

    private static List<?> items(Object node, String... path) {
        return at(node, path) instanceof List<?> list ? list : List.of();
    }

    private static String run(String... command) {
        return Commands.run(
                LIMIT, Map.of("KUBECONFIG", TOOLS.resolve("no-cluster").toString()), List.of(command));
    }
}
