package io.filbert.bench.rig;

import io.filbert.bench.report.Report;

/** The standard loads. */
public enum Workload {
    PIPELINED(100, 1_000_000, 4, 64),
    MANY(100, 1_000_000, 50, 1),
    SINGLE(100, 1_000_000, 1, 1),
    LARGE(10_000, 50_000, 4, 64);

    public final int valueBytes;
    final int keys;
    public final int connections;
    public final int depth;

    Workload(int valueBytes, int keys, int connections, int depth) {
        this.valueBytes = valueBytes;
        this.keys = keys;
        this.connections = connections;
        this.depth = depth;
    }

    public int keys(Options options) {
        return options.scale(keys, keys / 50);
    }

    public Load on(Server server) {
        return server.load()
                .keys(keys(server.rig().options()))
                .with("--value", valueBytes, "--conns", connections, "--depth", depth);
    }

    public String title() {
        return Report.format("%,d B, %d x %d", valueBytes, connections, depth);
    }
}
