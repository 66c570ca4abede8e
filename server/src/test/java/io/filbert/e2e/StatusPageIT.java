package io.filbert.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.client.FilbertClient;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page in headless Chromium, the same figures in a terminal, and the dashboard's metrics. */
@EndToEnd
@Tag("all")
final class StatusPageIT {
    private static final List<String> HOSTILE = List.of(
            "<script>document.title='owned'</script>",
            "<img src=x onerror=\"document.title='owned'\">",
            "\"></td>&amp;",
            "\033[2J\u202eevil",
            "w".repeat(1000));

    private final MemberProcess member = MemberSpec.filbert()
            .settings("map: {default: {eviction: {eviction-policy: LRU}}}")
            .start();

    @BeforeAll
    void fill() {
        try (FilbertClient client = OwnClients.builder(member).connect()) {
            HOSTILE.forEach(name ->
                    IntStream.range(0, 123).forEach(key -> client.getMap(name).set(key, key)));
        }
    }

    @AfterAll
    void stop() {
        member.close();
    }

    @Test
    void thePageShowsHostileNamesAsText(@TempDir Path profile) {
        String page = Commands.run(
                Duration.ofMinutes(2),
                Map.of(),
                List.of(
                        "chromium",
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--user-data-dir=" + profile,
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--virtual-time-budget=2500",
                        "--dump-dom",
                        "http://" + member.address() + "/"));

        assertThat(page)
                .contains(
                        "<title>Filbert: " + member.clusterName() + "</title>",
                        ">Alone<",
                        member.address() + " (this one)",
                        ">271<",
                        ">123<",
                        ">DRAM<",
                        "s ago</text>")
                .contains(
                        ">&lt;script&gt;document.title='owned'&lt;/script&gt;</bdi>",
                        ">\"&gt;&lt;/td&gt;&amp;amp;</bdi>",
                        "\ufffd[2J\ufffdevil")
                .doesNotContain("<img src=\"x\"", "\u202e");
    }

    @Test
    void thePageNeedsNothingFromElsewhere() {
        for (String route : List.of("/", "/status.css", "/status.js")) {
            assertThat(member.http(route).body().replace("http://www.w3.org/2000/svg", ""))
                    .isNotEmpty()
                    .doesNotContain("://", "@import");
        }
    }

    @Test
    void theCommandShowsTheSame() throws IOException {
        assertThat(status())
                .contains("ACTIVE, ALONE", member.address() + " *", "reads/s", "<script>", "\\x1b[2J", "w...")
                .doesNotContain("\033");
        Map<String, Object> report = JSON.std.mapFrom(status("--json"));
        assertThat(report).containsEntry("entries", 123 * HOSTILE.size()).containsEntry("safe", false);
        assertThat((List<?>) report.get("maps"))
                .map(map -> (Object) ((Map<?, ?>) map).get("name"))
                .containsExactlyInAnyOrderElementsOf(HOSTILE);
    }

    @Test
    void theDashboardAsksOnlyForWhatAMemberExports() throws IOException {
        String dashboard = Files.readString(Checkout.root().resolve("examples/grafana-dashboard.json"));
        String metrics = member.http("/metrics").body();

        assertThat((List<?>) JSON.std.mapFrom(dashboard).get("panels")).hasSizeGreaterThan(10);
        assertThat(Pattern.compile("(filbert|jvm)_\\w+")
                        .matcher(dashboard)
                        .results()
                        .map(match -> match.group()))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(metrics).containsPattern("(?m)^" + name + "[{ ]"));
    }

    private String status(String... options) {
        List<String> command = new ArrayList<>(
                List.of(Checkout.root().resolve("bin/filbert").toString(), "status", "--address", member.address()));
        command.addAll(List.of(options));
        return Commands.run(Duration.ofSeconds(60), Map.of("FILBERT_CLASSPATH", Checkout.memberClassPath()), command);
    }
}
