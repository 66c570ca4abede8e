package io.filbert.bench.rig;

import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of gridload, which checks every reply. Unless told otherwise it makes half gets and half sets of 100 B, on 4
 * connections with 64 requests in flight each.
 */
public final class Load {
    /** What gridload prints. */
    public record Result(String line) {
        public double get(String name) throws IOException {
            return Double.parseDouble(Text.find(line, " " + name + "=([0-9.]+)"));
        }

        /** The lines that {@code --parts-of} adds. */
        public List<Result> parts() {
            return line.lines()
                    .filter(text -> text.startsWith("part "))
                    .map(Result::new)
                    .toList();
        }
    }

    private final Server server;
    private final List<Object> words = new ArrayList<>();
    private CpuSet cpus = CpuSet.EMPTY;

    Load(Server server) {
        this.server = server;
        words.add(server.rig().root().resolve("benchmarks/target/gridload"));
        with("--protocol", server.product().protocol, "--port", server.port());
        with("--pid", server.process().pid(), "--conns", 4, "--depth", 64);
    }

    /** Runs loads at the same time, and adds up one of their figures. */
    public static double sumTogether(List<Load> loads, String figure) throws IOException, InterruptedException {
        List<Child> children = new ArrayList<>();
        try {
            for (Load load : loads) {
                children.add(load.start());
            }
            double sum = 0;
            for (Child child : children) {
                sum += new Result(child.output()).get(figure);
            }
            return sum;
        } finally {
            children.forEach(Child::close);
        }
    }

    /** Adds gridload's own options. A later one replaces an earlier one. */
    public Load with(Object... options) {
        words.addAll(List.of(options));
        return this;
    }

    public Load on(CpuSet cpus) {
        this.cpus = cpus;
        return this;
    }

    public Load keys(long count) {
        return with("--keys", count);
    }

    /** Writes every key once. */
    public void preload() throws IOException, InterruptedException {
        with("--preload", "--duration", 3000).run();
    }

    /** Runs for a time, and fails if a get finds nothing. */
    public Result measure(double seconds) throws IOException, InterruptedException {
        return with("--no-misses", "--duration", seconds).run();
    }

    public Result run() throws IOException, InterruptedException {
        try (Child child = start()) {
            return new Result(child.output());
        }
    }

    public Child start() throws IOException {
        return start(server.rig().file("gridload.log"));
    }

    Child start(Path log) throws IOException {
        return Child.start(server.rig().command(cpus, words), log);
    }
}
