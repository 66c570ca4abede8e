package io.filbert.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.HostPort;
import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "capacity",
        description = "Show a running member's tiers, or change the capacity of one until the member stops."
                + " Exits with 2 if the change is refused.")
final class CapacityCommand extends HttpCommand {
    private static final String PATH = "/capacity";
    private static final int POLL_MILLIS = 100;

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "TIER",
            description = "dram, pmem (also for CXL memory) or disk.")
    @Nullable
    String tier;

    @Parameters(index = "1..2", arity = "0..2", paramLabel = "SIZE", description = "The new capacity, such as 8GB.")
    List<String> size = new ArrayList<>();

    @Override
    String run(MemberHttp http) throws InterruptedException {
        if (tier != null && size.isEmpty()) {
            throw new ConfigException("Give the new capacity too, as in: filbert capacity dram 8GB");
        }
        if (tier != null && connection.addresses.size() > 1) {
            throw new ConfigException("A capacity is one member's; give one --address at a time");
        }
        return http.askOne(
                PATH, member -> describe(member, tier == null ? http.get(member, PATH) : change(http, member, tier)));
    }

    private Json change(MemberHttp http, HostPort address, String name) throws IOException, InterruptedException {
        String query =
                "?tier=" + URLEncoder.encode(name, UTF_8) + "&size=" + URLEncoder.encode(String.join(" ", size), UTF_8);
        Json report = Json.parse(http.fetch("PUT", address, PATH + query));
        String id = changeIn(report).text("id");
        for (; changeIn(report).text("state").equals("RUNNING"); report = http.get(address, PATH)) {
            Thread.sleep(POLL_MILLIS);
        }
        if (!changeIn(report).text("id").equals(id)) {
            throw new IOException("another change came right after this one; run 'filbert capacity' to see the result");
        }
        if (!changeIn(report).text("state").equals("DONE")) {
            throw new IOException("refused. " + changeIn(report).text("reason"));
        }
        return report;
    }

    /** Empty if the member has restarted meanwhile. */
    private static Json changeIn(Json report) {
        return report.fields().containsKey("change") ? report.object("change") : new Json(Map.of());
    }

    private static String describe(HostPort address, Json report) {
        String layout = "%n%-6s %12s %12s %12s";
        return report.objects("tiers")
                .map(row -> layout.formatted(
                        row.text("name"),
                        row.size("usedBytes"),
                        row.size("capacityBytes"),
                        row.size("maxCapacityBytes")))
                .collect(Collectors.joining(
                        "", "Member " + address + layout.formatted("TIER", "USED", "CAPACITY", "AT MOST"), ""));
    }
}
