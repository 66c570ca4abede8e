package io.filbert.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import io.filbert.client.ClientBuilder;
import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.PermissionDeniedException;
import io.filbert.client.UnavailableException;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.Certificates;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.OtherLanguage;
import io.filbert.server.peer.GroupPort;
import io.filbert.server.peer.PeerLinks;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two members with mutual TLS and passwords, one with PEM files and one with key stores, among friends and strangers. */
@EndToEnd
@Tag("all")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class SecurityIT {
    private static final String PASSWORD = "app-hunter2";
    private static final String SECURITY = """
            security:
              enabled: true
              realms:
                - name: apps
                  authentication:
                    simple:
                      users:
                        - {username: shop, password: app-hunter2, roles: [writer]}
                        - {username: ops, password: app-hunter2, roles: [monitor]}
                - {name: members, identity: {username-password: {username: member, password: member-hunter2}}}
              client-authentication: {realm: apps}
              member-authentication: {realm: members}
              client-permissions:
                map: [{name: "carts*", principal: writer, actions: [create, read, put, listen]}]
                management: {principal: monitor}
            """;

    private Certificates authority;
    private Cluster cluster;

    @BeforeAll
    void start() throws Exception {
        authority = Certificates.create().issue("first").issue("second").issue("client");
        String stores = "keyStore: %s, keyStoreType: PKCS12, keyStorePassword: %s, javax.net.ssl.trustStore: %s"
                .formatted(authority.file("second.p12"), Certificates.STORE_PASSWORD, authority.file("ca.jks"));
        cluster = new Cluster(List.of(member(pem(authority, "first"), SECURITY), member(stores, SECURITY)));
        cluster.startAll();
    }

    @AfterAll
    void stop() {
        cluster.close();
        for (int i = 0; i < 2; i++) {
            assertThat(cluster.member(i).log()).doesNotContain("hunter2");
        }
    }

    @Test
    void everyClientGetsWhatItsUserMay() {
        try (FilbertClient client = shop().connect()) {
            IMap<String, Object> carts = client.getMap("carts");
            byte[] large = new byte[20 << 20];
            new Random(1).nextBytes(large);
            carts.set("large", large);
            assertThat(Arrays.equals((byte[]) carts.get("large"), large)).isTrue();
            assertThatThrownBy(() -> carts.delete("large"))
                    .isInstanceOf(PermissionDeniedException.class)
                    .hasMessageContaining("'remove' on the map 'carts'");
            assertThatThrownBy(() -> client.getMap("payroll")).isInstanceOf(PermissionDeniedException.class);
            for (OtherLanguage language : OtherLanguage.values()) {
                language.run(
                        "security_test",
                        cluster.member(0),
                        Map.of("CERTIFICATES", authority.directory().toString(), "PASSWORD", PASSWORD));
                assertThat(carts.get(language.directoryName())).isEqualTo("was here");
            }
        }
        assertThat(command(
                        "shop",
                        "map",
                        "get",
                        "carts",
                        "node",
                        "--cluster-name",
                        cluster.member(0).clusterName()))
                .isEqualTo("was here\n");
        assertThat(command("ops", "status"))
                .contains("safe", "carts", cluster.member(1).address());
        assertThatThrownBy(() -> command("shop", "status")).hasMessageContaining("lacks the permission 'management'");
    }

    @Test
    void aRefusedCommandNamesTheOptionThatItLacks() {
        assertThatThrownBy(() -> filbert("status")).hasMessageContaining("Add --tls or --ca.");
        assertThatThrownBy(() -> filbert("status", "--tls"))
                .hasMessageContaining("is not trusted. Give its issuer's certificate with --ca.");
        assertThatThrownBy(() -> filbert(withCertificates("status"))).hasMessageContaining("Add --user.");
    }

    /** Its TLS is a paid feature, so it gets a member without. */
    @Test
    void hazelcastsJavaClientLogsIn() {
        try (MemberProcess plain = MemberSpec.filbert().settings(SECURITY).start()) {
            ClientConfig config = Client.config(plain, RoutingMode.ALL_MEMBERS);
            config.getSecurityConfig().setUsernamePasswordIdentityConfig("shop", PASSWORD);
            try (Client client = Client.connect(config)) {
                Map<String, String> carts = client.map("carts");
                carts.put("k", "v");
                assertThat(carts.get("k")).isEqualTo("v");
                assertThatThrownBy(carts::clear)
                        .isInstanceOf(SecurityException.class)
                        .hasMessageContaining("'remove'");
            }
            for (String route : List.of(
                    "/", "/metrics", "/status.json", "/status.js", "/nothing", "/hazelcast/health/../../metrics")) {
                assertThat(plain.http(route).status()).as(route).isEqualTo(401);
            }
        }
    }

    @Test
    void aStrangerGetsTheHealthRoutesAlone() throws Exception {
        Map.of(
                        "user and password", shop().credentials("shop", "wrong-hunter2"),
                        "TLS on", OwnClients.builder(cluster.member(0)).credentials("shop", PASSWORD),
                        "", shop().tls(authority.context(null)),
                        "TLS has failed", shop().tls(Certificates.create().context(null)),
                        "localhost",
                                shop().addresses(
                                                "localhost:" + cluster.member(0).port()))
                .entrySet()
                .parallelStream()
                .forEach(stranger -> assertThatThrownBy(
                                stranger.getValue().connectTimeout(Duration.ofSeconds(3))::connect)
                        .isInstanceOf(UnavailableException.class)
                        .hasMessageContaining(stranger.getKey()));
        assertThat(cluster.member(0).http("/hazelcast/health/cluster-size").body())
                .isEqualTo("2");
        assertThat(cluster.member(0).http("/metrics").status()).isEqualTo(400);
    }

    @Test
    void aClientsCertificateReachesNeitherJGroupsNorALink() throws IOException {
        Map<Integer, String> openings = Map.of(GroupPort.OFFSET, "bela", 0, PeerLinks.PREAMBLE);
        for (Map.Entry<Integer, String> opening : openings.entrySet()) {
            try (Socket socket = authority
                    .context("client")
                    .getSocketFactory()
                    .createSocket("127.0.0.1", cluster.member(0).port() + opening.getKey())) {
                socket.setSoTimeout(30_000);
                socket.getOutputStream().write(Arrays.copyOf(opening.getValue().getBytes(UTF_8), 56));
                assertThat(socket.getInputStream().read()).isNegative();
            } catch (SocketException | SSLException ignored) {
                // Closed, too.
            }
        }
        assertThat(cluster.member(0).log()).contains("as a member").doesNotContain("cookie");
    }

    @Test
    void aMemberWithAnotherPasswordOrAuthorityDoesNotStart() throws Exception {
        Map<String, MemberSpec> intruders = Map.of(
                "credentials", member(pem(authority, "client"), SECURITY.replace("member-hunter2", "guess-hunter2")),
                "certificate", member(pem(Certificates.create().issue("other"), "other"), SECURITY));
        intruders.forEach((complaint, spec) -> {
            try (MemberProcess intruder = spec.clusterName(cluster.member(0).clusterName())
                    .seeds(List.of(cluster.member(0).address()))
                    .launch()) {
                assertThat(intruder.awaitExit()).isEqualTo(2);
                assertThat(intruder.log()).contains("Cannot join", complaint).doesNotContain("hunter2");
            }
        });
        cluster.assertTogether(0, 1);
    }

    @Test
    void newKeyMaterialIsUsedAndBrokenFilesAreNot() throws Exception {
        try (FilbertClient earlier = shop().connect()) {
            BigInteger before = serialNumber();
            Files.writeString(
                    Path.of(authority.file("first.key")), Files.readString(Path.of(authority.file("second.key"))));
            Cluster.eventually().until(() -> cluster.member(0).log().contains("does the key belong to it?"));
            assertThat(serialNumber()).isEqualTo(before);

            authority.issue("first");

            Cluster.eventually().until(() -> !serialNumber().equals(before));
            assertThat(earlier.getMap("carts").get("absent")).isNull();
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void backupsCrossTheEncryptedLinks() {
        try (FilbertClient client = shop().connect()) {
            Map<Integer, Integer> entries =
                    IntStream.range(0, 5000).boxed().collect(Collectors.toMap(key -> key, key -> -key));
            client.getMap("carts.kept").putAll(entries);
            cluster.member(0).kill();
            assertThat(client.<Integer, Integer>getMap("carts.kept").getAll(entries.keySet()))
                    .isEqualTo(entries);
        }
    }

    private BigInteger serialNumber() throws IOException {
        try (SSLSocket socket = (SSLSocket) authority
                .context("client")
                .getSocketFactory()
                .createSocket("127.0.0.1", cluster.member(0).port())) {
            return ((X509Certificate) socket.getSession().getPeerCertificates()[0]).getSerialNumber();
        }
    }

    private ClientBuilder shop() {
        return OwnClients.builder(cluster.member(0))
                .tls(authority.context("client"))
                .credentials("shop", PASSWORD);
    }

    private String command(String user, String... words) {
        List<String> command = new ArrayList<>(List.of(words));
        command.addAll(List.of("--user", user));
        return filbert(withCertificates(command.toArray(String[]::new)));
    }

    private String[] withCertificates(String... words) {
        List<String> command = new ArrayList<>(List.of(words));
        command.addAll(List.of("--ca", authority.file("ca.crt")));
        command.addAll(List.of("--cert", authority.file("client.crt"), "--key", authority.file("client.key")));
        return command.toArray(String[]::new);
    }

    private String filbert(String... words) {
        List<String> command =
                new ArrayList<>(List.of(Checkout.root().resolve("bin/filbert").toString()));
        command.addAll(List.of(words));
        command.addAll(List.of("--address", cluster.member(0).address()));
        return Commands.run(
                Duration.ofSeconds(60),
                Map.of("FILBERT_PASSWORD", PASSWORD, "FILBERT_CLASSPATH", Checkout.memberClassPath()),
                command);
    }

    private static MemberSpec member(String files, String security) {
        return Cluster.patient()
                .settings(security)
                .network("ssl: {enabled: true, properties: {" + files
                        + ", mutualAuthentication: REQUIRED, validateIdentity: true, keyMaterialDuration: PT1S}}");
    }

    private static String pem(Certificates from, String name) {
        return "keyFile: %s, keyCertChainFile: %s, trustCertCollectionFile: %s"
                .formatted(from.file(name + ".key"), from.file(name + ".crt"), from.file("ca.crt"));
    }
}
