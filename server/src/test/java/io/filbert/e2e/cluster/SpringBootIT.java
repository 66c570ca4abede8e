package io.filbert.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two instances of {@code examples/spring-boot}, a service written for Hazelcast, on two members. */
@EndToEnd
@Tag("all")
final class SpringBootIT {
    private static final String PASSWORD = "open-sesame";

    /** Spring Session's own format for sessions, which its manual recommends. */
    private static final String SERIALIZER = """
            serializers:
              - type-class: org.springframework.session.MapSession
                class-name: org.springframework.session.hazelcast.HazelcastSessionSerializer
            """;

    private Path project;

    @BeforeAll
    void build() {
        project = Checkout.newWorkDirectory("spring-boot");
        Commands.run("cp", "-r", Checkout.root().resolve("examples/spring-boot") + "/.", project.toString());
        Commands.run(
                Duration.ofMinutes(5),
                Map.of(),
                List.of("env", "-C", project.toString(), "mvn", "-B", "-q", "package"));
    }

    @Test
    void sessionsAndCachesAreSharedAndOutliveAMember() throws Exception {
        run(false);
    }

    @Test
    @Tag("long")
    void theSameWithSpringSessionsSerializer() throws Exception {
        run(true);
    }

    @Test
    void bothCachesWorkThroughJCacheOnAMemberWithoutJars() throws Exception {
        try (Cluster cluster = Cluster.of(1, settingsIn("filbert-jcache.yaml"))) {
            cluster.startAll();
            MemberProcess member = cluster.member(0);
            try (Instance instance = new Instance(clientConfig(member, member, ""), "jcache")) {
                instance.awaitReady();
                Browser bob = Browser.loggedIn("bob", instance);
                assertThat(bob.get(instance, "/prices/almonds").body()).isEqualTo("520");
                assertThat(bob.get(instance, "/cheapest").body()).isEqualTo("walnuts");
                bob.post(instance, "/prices/almonds", "cents=100");
                assertCachedAndHealthy(bob, instance);

                assertThat(member.http("/metrics").body())
                        .containsPattern("filbert_cache_hits_total\\{cache=\"/hz/.*products\"} [1-9]")
                        .containsPattern("filbert_object_entries\\{name=\"/hz/.*offers\",type=\"cache\"} 1");
                assertThat(instance.log()).doesNotContain(" ERROR ");
            }
        }
    }

    private String settingsIn(String file) throws IOException {
        return Files.readString(project.resolve(file)).replace("filbert:\n", "").replaceAll("(?m)^  ", "");
    }

    private Path clientConfig(MemberProcess first, MemberProcess second, String moreKeys) throws IOException {
        return Files.writeString(
                project.resolve("client.yaml"),
                Files.readString(project.resolve("hazelcast-client.yaml"))
                                .replace("dev", first.clusterName())
                                .replace("127.0.0.1:5701", first.address())
                                .replace("127.0.0.1:5702", second.address())
                        + moreKeys);
    }

    private void run(boolean serializer) throws Exception {
        String serializers = serializer ? SERIALIZER.indent(2) : "";
        String settings = settingsIn("filbert.yaml")
                .replace("target/lib", project.resolve("target/lib").toString())
                .replace("serialization:\n", "serialization:\n" + serializers);
        try (Cluster cluster = Cluster.of(2, settings)) {
            cluster.startAll();
            Path clientConfig = clientConfig(
                    cluster.member(0),
                    cluster.member(1),
                    serializer ? "  serialization:\n" + serializers.indent(2) : "");
            try (Instance one = new Instance(clientConfig, "default");
                    Instance other = new Instance(clientConfig, "default")) {
                one.awaitReady();
                other.awaitReady();
                use(cluster, one, other);
            }
        }
    }

    private static void use(Cluster cluster, Instance one, Instance other) throws Exception {
        Browser bob = Browser.loggedIn("bob", one);
        // Enough that each member owns some.
        List<Browser> anns = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            Browser ann = Browser.loggedIn("ann", one);
            ann.post(one, "/", "product=");
            assertThat(ann.get(other, "/").body()).isEqualTo("Choose a product. ann: []");
            ann.post(one, "/", "product=" + i);
            assertThat(ann.get(other, "/").body()).isEqualTo("Added %d. ann: [%d]", i, i);
            anns.add(ann);
        }
        assertFound(anns, other);
        assertFound(List.of(bob), other);

        // Each instance has its own database, so the other one can know of a change only through the caches.
        assertThat(bob.get(other, "/prices/almonds").body()).isEqualTo("520");
        assertThat(bob.get(other, "/cheapest").body()).isEqualTo("walnuts");
        bob.post(one, "/prices/almonds", "cents=100");
        assertThat(bob.get(one, "/cheapest").body()).isEqualTo("almonds");
        assertCachedAndHealthy(bob, other);

        cluster.member(0).kill();
        cluster.awaitSafe(1);
        assertCachedAndHealthy(bob, other);
        for (int i = 0; i < anns.size(); i++) {
            assertThat(anns.get(i).get(one, "/").body()).isEqualTo("ann: [%d]", i);
            anns.get(i).post(other, "/", "product=later");
            assertThat(anns.get(i).get(one, "/").body()).isEqualTo("Added later. ann: [%d, later]", i);
        }
        assertFound(anns, one);

        Browser idle = anns.remove(0);
        idle.post(one, "/timeout", "seconds=1");
        Cluster.eventually().until(() -> other.log().contains("SessionExpiredEvent " + idle.sessionId));
        assertThat(idle.get(other, "/").statusCode()).isEqualTo(401);

        Browser leaving = anns.remove(0);
        leaving.post(one, "/logout", "");
        Cluster.eventually().until(() -> other.log().contains("SessionDeletedEvent " + leaving.sessionId));
        assertThat(leaving.get(other, "/").statusCode()).isEqualTo(401);

        assertFound(anns, other);
        assertFound(List.of(bob), one);
        assertThat(one.log() + other.log()).doesNotContain("HazelcastSerializationException", " ERROR ");
    }

    private static void assertCachedAndHealthy(Browser browser, Instance instance) throws Exception {
        assertThat(browser.get(instance, "/prices/almonds").body()).isEqualTo("100");
        assertThat(browser.get(instance, "/cheapest").body()).isEqualTo("almonds");
        HttpResponse<String> health = new Browser().get(instance, "/actuator/health");
        assertThat(health.body()).contains("\"hazelcast\":{\"status\":\"UP\"");
        assertThat(health.statusCode()).isEqualTo(200);
    }

    private static void assertFound(List<Browser> ofOneUser, Instance instance) throws Exception {
        String json = ofOneUser.get(0).get(instance, "/sessions").body();
        assertThat(json.replaceAll("[\\[\\]\"]", "").split(","))
                .containsExactlyInAnyOrderElementsOf(
                        ofOneUser.stream().map(browser -> browser.sessionId).toList());
    }

    private final class Instance implements AutoCloseable {
        private final int port = Ports.reserve();
        private final Path logFile = project.resolve("application-" + port + ".log");
        private final Process process;

        Instance(Path clientConfig, String profile) throws IOException {
            process = new ProcessBuilder(
                            Commands.java(),
                            "-XX:TieredStopAtLevel=1",
                            "-Dhazelcast.phone.home.enabled=false",
                            "-cp",
                            "target/lib/*",
                            "example.Shop",
                            "--server.port=" + port,
                            "--password=" + PASSWORD,
                            "--spring.profiles.active=" + profile,
                            "--spring.hazelcast.config=file:" + clientConfig)
                    .directory(project.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(logFile.toFile())
                    .start();
        }

        void awaitReady() {
            Cluster.eventually()
                    .atMost(Duration.ofMinutes(3))
                    .failFast("it exited; see " + logFile, () -> !process.isAlive())
                    .until(() -> log().contains("Started Shop"));
        }

        String log() throws IOException {
            return Files.readString(logFile);
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Keeps the session's cookie even when told to drop it, so that only the members can end a session. */
    private static final class Browser {
        private static final HttpClient HTTP = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();

        private String cookie = "SESSION=";
        private String sessionId;

        static Browser loggedIn(String user, Instance instance) throws Exception {
            Browser browser = new Browser();
            HttpResponse<String> form = browser.get(instance, "/login");
            browser.takeCookie(form);
            Matcher token =
                    Pattern.compile("name=\"_csrf\"[^>]* value=\"([^\"]+)").matcher(form.body());
            assertThat(token.find()).as(form.body()).isTrue();
            String fields = "username=" + user + "&_csrf=" + token.group(1) + "&password=";
            // A failed attempt leaves its exception in the session.
            browser.submit(instance, "/login", fields + "wrong");
            browser.takeCookie(browser.submit(instance, "/login", fields + PASSWORD));
            return browser;
        }

        HttpResponse<String> get(Instance instance, String path) throws Exception {
            return HTTP.send(request(instance, path).build(), HttpResponse.BodyHandlers.ofString());
        }

        void post(Instance instance, String path, String fields) throws Exception {
            submit(instance, path, "_csrf=" + get(instance, "/csrf").body() + "&" + fields);
        }

        private HttpResponse<String> submit(Instance instance, String path, String fields) throws Exception {
            HttpResponse<String> response = HTTP.send(
                    request(instance, path)
                            .header("Content-Type", "application/x-www-form-urlencoded")
                            .POST(HttpRequest.BodyPublishers.ofString(fields))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode())
                    .as("%s; see %s", path, instance.logFile)
                    .isLessThan(400);
            return response;
        }

        private HttpRequest.Builder request(Instance instance, String path) {
            return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + instance.port + path))
                    .timeout(Duration.ofSeconds(30))
                    .header("Cookie", cookie);
        }

        private void takeCookie(HttpResponse<String> response) {
            cookie = response.headers().firstValue("Set-Cookie").orElseThrow().replaceAll(";.*", "");
            sessionId = new String(Base64.getDecoder().decode(cookie.substring("SESSION=".length())), UTF_8);
        }
    }
}
