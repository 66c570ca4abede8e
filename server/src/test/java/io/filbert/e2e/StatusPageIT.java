package io.filbert.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.query.Predicates;
import io.filbert.client.FilbertClient;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Wire;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
            client.getMap(HOSTILE.get(0)).set("<em>key</em>", new byte[10_000]);
        }
    }

    @AfterAll
    void stop() {
        member.close();
    }

    @Test
    void thePageShowsHostileNamesAsText(@TempDir Path profile) throws IOException {
        ClientConfig named = Client.config(member, RoutingMode.SINGLE_MEMBER)
                .setInstanceName("<b>client</b>")
                .setLabels(Set.of("<u>label</u>"));
        String page;
        try (Client client = Client.connect(named);
                RawClient stranger = RawClient.connect(member)) {
            stranger.send(Wire.preamble());
            stranger.call(Wire.authentication("another", "<s>stranger</s>"));
            assertThatThrownBy(() -> client.map(HOSTILE.get(0)).keySet(Predicates.equal("<q>attribute</q>.", 1)))
                    .hasMessageContaining("<q>");
            page = render(profile);
        }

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
        assertThat(table(page, "all")).contains(">&lt;script&gt;", ">124<", "eviction.eviction-policy: LRU");
        assertThat(table(page, "big-keys")).contains(">&lt;em&gt;key&lt;/em&gt;</bdi>", ">9.8 KiB<");
        assertThat(table(page, "clients"))
                .contains(">&lt;b&gt;client&lt;/b&gt;</bdi>", ">&lt;u&gt;label&lt;/u&gt;</bdi>", "&lt;q&gt;attribute");
        assertThat(table(page, "turned-away")).contains(">&lt;s&gt;stranger&lt;/s&gt;</bdi>", ">another cluster name<");
        assertThat(table(page, "stop")).contains(">No<", "616 of its entries are not stored");
        assertThat(page).contains("over 100 ms in the last 15 minutes").doesNotContain("No answer");
    }

    @Test
    void keysAreHiddenFromAPageOfAnotherSite() throws IOException {
        try (Socket socket = new Socket(member.host(), member.port())) {
            socket.getOutputStream()
                    .write("GET /top.json?seconds=1 HTTP/1.1\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("\"keyHidden\":true")
                    .doesNotContain("<em>");
        }
    }

    @Test
    void thePageNeedsNothingFromElsewhere() {
        for (String route : List.of("/", "/status.css", "/status.js", "/inquiries.js")) {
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
        assertThat(report).containsEntry("entries", 123 * HOSTILE.size() + 1).containsEntry("safe", false);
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

    /** The fragment presses the button that samples the keys. */
    private String render(Path profile) {
        return Commands.run(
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
                        "http://" + member.address() + "/#keys"));
    }

    private static String table(String page, String id) {
        int start = page.indexOf("<table id=\"" + id + "\">");
        return page.substring(start, page.indexOf("</table>", start));
    }

    private String status(String... options) {
        List<String> command = new ArrayList<>(
                List.of(Checkout.root().resolve("bin/filbert").toString(), "status", "--address", member.address()));
        command.addAll(List.of(options));
        return Commands.run(Duration.ofSeconds(60), Map.of("FILBERT_CLASSPATH", Checkout.memberClassPath()), command);
    }
}
