package io.filbert.bench.rig;

import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Interleaved runs of gridload, one for each server in each round. The results go by the servers' names. */
public final class Rounds {
    private static final double SETTLE_SECONDS = 0.25;

    private final Map<String, List<Load.Result>> results = new HashMap<>();

    private Rounds() {}

    public static Rounds run(int rounds, int seconds, List<Server> servers, Function<Server, Load> load)
            throws IOException, InterruptedException {
        Rounds all = new Rounds();
        for (int round = 0; round < rounds; round++) {
            Report.progress("round %d", round + 1);
            for (Server server : Series.order(servers, round)) {
                Load.Result result = load.apply(server)
                        .with("--seed", round + 2, "--warmup", SETTLE_SECONDS)
                        .measure(seconds);
                all.results
                        .computeIfAbsent(server.name(), unused -> new ArrayList<>())
                        .add(result);
            }
        }
        return all;
    }

    /** One of the figures that gridload prints. */
    public Results<String> figure(String name) throws IOException {
        return figure(name, 1);
    }

    public Results<String> thousands(String name) throws IOException {
        return figure(name, 1e-3);
    }

    /** The server's user and system time for one operation. */
    public Results<String> cpuNanos() throws IOException {
        return figure("cpu_ns_per_op");
    }

    private Results<String> figure(String name, double factor) throws IOException {
        Results<String> figure = new Results<>();
        for (Map.Entry<String, List<Load.Result>> server : results.entrySet()) {
            for (Load.Result result : server.getValue()) {
                figure.of(server.getKey()).add(result.get(name) * factor);
            }
        }
        return figure;
    }
}
