package io.filbert.embedded.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.client.FilbertClient;
import io.filbert.embedded.Jars;
import java.io.File;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code examples/spring-boot} as it would be with a member of Hazelcast's inside, and this module's jars added. */
@Tag("all")
final class ShopIT {
    private final HttpClient browser = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .cookieHandler(new CookieManager())
            .build();

    private String site;

    @Test
    void sessionsAndCachesLieInItsOwnMember(@TempDir Path project) throws Exception {
        Jars.run(project, List.of("cp", "-r", Jars.ROOT.resolve("examples/spring-boot") + "/.", "."));
        Files.delete(project.resolve("hazelcast-client.yaml"));
        Files.delete(project.resolve("filbert.yaml"));
        Files.move(project.resolve("hazelcast-member.yaml"), project.resolve("src/main/resources/hazelcast.yaml"));
        Path properties = project.resolve("src/main/resources/application.properties");
        Files.writeString(properties, Files.readString(properties).replaceAll("(?m)^.*native_client.*$", ""));
        Jars.run(project, List.of("mvn", "-B", "-q", "package"));

        Path log = project.resolve("shop.log");
        String classPath = String.join(
                File.pathSeparator,
                "target/lib/*",
                Jars.of("embedded").toString(),
                Jars.of("client").toString(),
                Jars.of("protocol").toString(),
                Jars.of(Nullable.class).toString());
        Process shop = Jars.start(
                project,
                log,
                List.of(
                        Jars.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-Dhazelcast.phone.home.enabled=false",
                        "-Dhz.network.port.port=0",
                        "-cp",
                        classPath,
                        "example.Shop",
                        "--server.port=0",
                        "--password=open-sesame"));
        try {
            await().atMost(Duration.ofMinutes(3))
                    .until(() -> !shop.isAlive() || Files.readString(log).contains("Started Shop"));
            String started = Files.readString(log);
            assertThat(started)
                    .contains("Started Shop", "Filbert is listening")
                    .doesNotContain("com.hazelcast.instance");
            site = "http://127.0.0.1:" + find("Tomcat started on port (\\d+)", started);
            use();
            try (FilbertClient client = FilbertClient.connect(find("Filbert is listening on ([^,]+),", started))) {
                assertThat(List.of("spring:session:sessions", "products", "offers"))
                        .allMatch(map -> client.getMap(map).size() > 0);
            }
            shop.destroy();
            assertThat(shop.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(Files.readString(log)).contains("No other member stays").doesNotContain(" ERROR ", "Exception");
        } finally {
            shop.destroyForcibly().waitFor();
        }
    }

    private void use() throws Exception {
        String token = find("name=\"_csrf\"[^>]* value=\"([^\"]+)", get("/login"));
        submit("/login", "username=ann&password=open-sesame&_csrf=" + token);
        post("/", "product=");
        assertThat(get("/")).isEqualTo("Choose a product. ann: []");
        post("/", "product=walnuts");
        assertThat(get("/")).isEqualTo("Added walnuts. ann: [walnuts]");
        assertThat(get("/sessions")).matches("\\[\"[-0-9a-f]+\"]");
        assertThat(get("/cheapest")).isEqualTo("walnuts");
        post("/prices/almonds", "cents=100");
        assertThat(get("/cheapest")).isEqualTo("almonds");
        assertThat(get("/prices/almonds")).isEqualTo("100");
        assertThat(get("/actuator/health")).contains("\"hazelcast\":{\"status\":\"UP\"");
    }

    private String get(String path) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(site + path)));
    }

    private void post(String path, String fields) throws Exception {
        submit(path, "_csrf=" + get("/csrf") + "&" + fields);
    }

    private void submit(String path, String fields) throws Exception {
        send(HttpRequest.newBuilder(URI.create(site + path))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(fields)));
    }

    private String send(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response =
                browser.send(request.timeout(Duration.ofMinutes(1)).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode())
                .as("%s: %s", response.uri(), response.body())
                .isLessThan(400);
        return response.body();
    }

    private static String find(String pattern, String text) {
        assertThat(text).containsPattern(pattern);
        return text.replaceFirst("(?s).*?" + pattern + ".*", "$1");
    }
}
