package io.filbert.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.client.internal.net.Address;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.Sizes;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "capacity",
        description = "Show a running member's tiers, or change the capacity of one until the member stops."
                + " Exits with 2 if the change is refused.")
final class CapacityCommand implements Callable<Integer> {
    private static final String PATH = "/capacity";
    private static final int POLL_MILLIS = 100;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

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
    public Integer call() throws InterruptedException {
        if (tier != null && size.isEmpty()) {
            throw new ConfigException("Give the new capacity too, as in: filbert capacity dram 8GB");
        }
        if (tier != null && connection.addresses.size() > 1) {
            throw new ConfigException("A capacity is one member's; give one --address at a time");
        }
        MemberHttp http = new MemberHttp(connection);
        List<String> failures = new ArrayList<>();
        for (Address address : http.addresses()) {
            try {
                http.fetch("GET", address, PATH);
            } catch (IOException e) {
                failures.add(address + " (" + e.getMessage() + ")");
                continue;
            }
            try {
                print(address, tier == null ? report(http, address) : change(http, address, tier));
                return Main.EXIT_OK;
            } catch (IOException e) {
                throw new ConfigException(MapCommand.escape(address + ": " + e.getMessage()));
            }
        }
        throw new ConfigException(MapCommand.escape("No member answered; tried " + String.join(", ", failures)));
    }

    private Map<String, Object> change(MemberHttp http, Address address, String name)
            throws IOException, InterruptedException {
        String query =
                "?tier=" + URLEncoder.encode(name, UTF_8) + "&size=" + URLEncoder.encode(String.join(" ", size), UTF_8);
        Map<String, Object> report = JSON.std.mapFrom(http.fetch("PUT", address, PATH + query));
        Object id = changeIn(report).get("id");
        for (; "RUNNING".equals(changeIn(report).get("state")); report = report(http, address)) {
            Thread.sleep(POLL_MILLIS);
        }
        if (!Objects.equals(id, changeIn(report).get("id"))) {
            throw new IOException("another change came right after this one; run 'filbert capacity' to see the result");
        }
        if (!"DONE".equals(changeIn(report).get("state"))) {
            throw new IOException("refused. " + changeIn(report).get("reason"));
        }
        return report;
    }

    private static Map<String, Object> report(MemberHttp http, Address address) throws IOException {
        return JSON.std.mapFrom(http.fetch("GET", address, PATH));
    }

    private static Map<?, ?> changeIn(Map<String, Object> report) {
        return (Map<?, ?>) report.getOrDefault("change", Map.of());
    }

    private void print(Address address, Map<String, Object> report) {
        PrintWriter out = spec.commandLine().getOut();
        String layout = "%-6s %12s %12s %12s%n";
        out.println("Member " + address);
        out.printf(layout, "TIER", "ENTRIES", "CAPACITY", "AT MOST");
        for (Object item : (List<?>) requireNonNull(report.get("tiers"))) {
            Map<?, ?> row = (Map<?, ?>) item;
            out.printf(
                    layout,
                    MapCommand.escape(String.valueOf(row.get("name"))),
                    size(row, "usedBytes"),
                    size(row, "capacityBytes"),
                    size(row, "maxCapacityBytes"));
        }
        out.flush();
    }

    private static String size(Map<?, ?> row, String name) {
        return Sizes.rounded(((Number) requireNonNull(row.get(name))).longValue());
    }
}
