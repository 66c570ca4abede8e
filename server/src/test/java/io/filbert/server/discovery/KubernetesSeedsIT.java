package io.filbert.server.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.e2e.harness.Certificates;
import io.filbert.server.config.KubernetesJoin;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Seed;
import io.filbert.server.config.file.Configs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The API is a mock on loopback, and the service account a directory of the test's. No seed is asked or looked up. */
@Tag("all")
class KubernetesSeedsIT {
    private static final String BY_LABEL = "pod-label-name: app, pod-label-value: grid";
    private static final String ZONES = "partition-group: {enabled: true, group-type: ZONE_AWARE}";
    private static final List<String> MEMBERS = List.of("127.0.0.1:5701", "192.0.2.2:5701");

    private static Certificates files;

    @TempDir
    Path account;

    private final Map<String, String> environment = new HashMap<>();
    private MockKubernetes api;

    @BeforeAll
    static void issue() throws Exception {
        files = Certificates.create().issue("api");
    }

    @BeforeEach
    void start() throws IOException {
        api = new MockKubernetes(files, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        MockKubernetes.writeAccount(account, files);
        environment.putAll(Map.of(
                "KUBERNETES_SERVICE_HOST",
                "127.0.0.1",
                "KUBERNETES_SERVICE_PORT",
                "" + api.port(),
                "HOSTNAME",
                "grid-0"));
        api.service("grid", Map.of("cache", "true"), Map.of("app", "grid"));
        api.service("external", Map.of("cache", "true"), Map.of());
        api.pod("grid-0", "grid", "Running", "127.0.0.1");
        api.pod("grid-1", "grid", "Running", "2001:db8::2", "192.0.2.2");
        api.pod("grid-2", "grid", "Pending");
        api.pod("grid-3", "grid", "Failed", "192.0.2.4");
        api.pod("web", "web", "Running", "192.0.2.80");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"service-name: grid", "service-label-name: cache", BY_LABEL, "namespace: shop"})
    void podsCountFromGettingAnAddressUntilTheyEndReadyOrNot(String keys) {
        SeedSource source = open(keys, "");
        SeedList list = source.list(true);

        assertThat(list.trouble()).isNull();
        assertThat(list.service()).endsWith(" in shop");
        assertThat(texts(list.seeds())).isEqualTo(MEMBERS);
        assertThat(texts(list.bystanders()))
                .isEqualTo(keys.startsWith("namespace") ? List.of("192.0.2.80:5701") : List.of());
        assertThat(source.list(false).bystanders()).isEmpty();
        assertThat(source.bindAddress().getHostAddress()).isEqualTo("127.0.0.1");
        assertThat(source.attributes()).isEqualTo(Map.of("hazelcast.partition.group.node", "node-of-grid-0"));
    }

    @Test
    void followsEmptyPagesAndStartsOverWhenTheirTokenExpires() {
        SeedSource source = open(BY_LABEL, "");
        for (int i = 0; i < 120; i++) {
            api.pod("web-" + i, "web", "Running", "198.51.100." + i);
        }
        api.pod("grid-9", "grid", "Running", "192.0.2.9");
        api.requests.clear();
        api.mishaps.addAll(List.of("", "", "410{}"));

        assertThat(texts(source.list(true).seeds())).containsExactly(MEMBERS.get(0), MEMBERS.get(1), "192.0.2.9:5701");
        assertThat(api.requests)
                .map(request -> request.contains("continue="))
                .containsExactly(false, true, true, false, true, true);
    }

    @Test
    void readsTheTokenAndTheAuthorityAnewAndTrustsNoOther() throws Exception {
        SeedSource source = open(BY_LABEL, "");
        api.token = "second-token";
        assertThat(source.list(true).trouble()).contains("answers 401").doesNotContain("-token");
        Files.writeString(account.resolve("token"), "second-token\n");
        assertThat(source.list(true).trouble()).isNull();

        String right = Files.readString(account.resolve("ca.crt"));
        String other = Files.readString(Path.of(Certificates.create().file("ca.crt")));
        Files.writeString(account.resolve("ca.crt"), other);
        api.requests.clear();
        assertThat(source.list(true).trouble()).contains("certification path");
        assertThat(api.requests).isEmpty();
        Files.writeString(account.resolve("ca.crt"), other + right);
        assertThat(source.list(true).trouble()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403{"message": "pods is\\nforbidden"} | 403 (pods is?forbidden); give the pod's service account a role that may list pods
            503<html> | answers 503
            302 | answers 302
            200<html> | does not answer in JSON
            200{"kind": "PodList", "items": [ | does not answer in JSON
            200{} | gives no list of pods
            """)
    void aFailureIsNeverTakenForAnEmptyList(String mishap, String message) {
        SeedSource source = open(BY_LABEL, "");
        source.list(true);
        api.mishaps.add(mishap);
        SeedList list = source.list(true);

        assertThat(list.trouble()).contains(message);
        assertThat(texts(list.seeds())).isEqualTo(MEMBERS);
        assertThat(source.list(true).trouble()).isNull();
    }

    @Test
    void anAddressInTheFileBeatsThePods() {
        SeedSource source = open(BY_LABEL, "properties: {hazelcast.local.localAddress: 127.0.0.2}");
        assertThat(source.bindAddress().getHostAddress()).isEqualTo("127.0.0.2");
    }

    @Test
    void anEndlessAnswerIsCutOff() {
        SeedSource source = open(BY_LABEL, "");
        api.mishaps.add("200" + " ".repeat(5 << 20));
        assertThat(source.list(true).trouble()).contains("too long");
    }

    @Test
    void asksSeldomOnceInAClusterAndHeedsRetryAfter() {
        SeedSource source = open(BY_LABEL, "");
        source.list(true);
        api.requests.clear();
        assertThat(texts(source.list(false).seeds())).isEqualTo(MEMBERS);
        assertThat(api.requests).isEmpty();

        api.mishaps.add("429{}");
        source.list(true);
        assertThat(source.list(true).trouble()).contains("answers 429");
        assertThat(api.requests).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"})
    void theZoneIsThatOfTheNodeAlsoForAPodOnTheHostsNetwork(String label) {
        environment.put("HOSTNAME", "node-of-grid-0");
        api.node("node-of-grid-0", Map.of(label, "east"));
        assertThat(open(BY_LABEL, ZONES).attributes()).containsEntry("hazelcast.partition.group.zone", "east");
    }

    @Test
    void zonesThatCannotBeLearntStopTheStart() {
        api.node("node-of-grid-0", Map.of());
        assertThatThrownBy(() -> open(BY_LABEL, ZONES)).hasMessageContaining("no label topology.kubernetes.io/zone");
        assertThatThrownBy(() -> open("pod-label-name: app, pod-label-value: web", ZONES))
                .hasMessageContaining("not among the pods labelled {app=web}");
        api.forbidden.add("nodes");
        assertThatThrownBy(() -> open(BY_LABEL, ZONES)).hasMessageContaining("a role that may get nodes");
        assertThat(open(BY_LABEL, ZONES + ", member-attributes: {hazelcast.partition.group.zone: a}")
                        .list(true)
                        .trouble())
                .isNull();
    }

    @Test
    void aServicesNameFallsBackOnDnsAndNothingElseDoes() {
        api.forbidden.add("services");
        assertThat(texts(open("service-name: grid, namespace: shop", "")
                        .list(true)
                        .seeds()))
                .containsExactly("grid.shop.svc:5701");
        assertThat(open("service-label-name: cache", "").list(true).trouble()).contains("list services");

        environment.clear();
        assertThat(texts(open("service-name: grid", "").list(true).seeds())).containsExactly("grid:5701");
        assertThatThrownBy(() -> open(BY_LABEL, "")).hasMessageContaining("this is no pod");
    }

    @Test
    void theFileCanStandInForThePod() throws IOException {
        environment.clear();
        Files.delete(account.resolve("token"));
        Files.delete(account.resolve("ca.crt"));
        String keys = BY_LABEL
                + ", kubernetes-master: 'https://127.0.0.1:%d', api-token: first-token, service-port: 9, ca-certificate: \"%s\""
                        .formatted(
                                api.port(),
                                Files.readString(Path.of(files.file("ca.crt"))).replace("\n", "\\n"));

        assertThat(texts(open(keys, "").list(true).seeds())).containsExactly("127.0.0.1:9", "192.0.2.2:9");
    }

    private SeedSource open(String keys, String more) {
        MemberConfig config =
                Configs.parse("filbert: {network: {join: {kubernetes: {enabled: true, kubernetes-api-retries: 0, "
                        + keys + "}}}, " + more + "}");
        SeedSource source =
                KubernetesSeeds.open((KubernetesJoin) config.network().join(), config, environment, account);
        if (source instanceof KubernetesSeeds pods) {
            pods.start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 5701));
        }
        return source;
    }

    private static List<String> texts(List<Seed> seeds) {
        return seeds.stream().map(Seed::toString).toList();
    }
}
