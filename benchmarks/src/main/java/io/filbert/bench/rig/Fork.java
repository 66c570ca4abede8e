package io.filbert.bench.rig;

import static java.util.Objects.requireNonNull;

import io.filbert.bench.jmh.CpuProfiler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.Statistics;

/** One JMH benchmark in one new JVM. Suites interleave forks themselves, because JMH runs a case's forks in a row. */
public final class Fork {
    private static final int WARM_UP_ITERATION_MILLIS = 500;

    /** The means for one call: the time that it takes, and the CPU time of all threads. */
    public record Timing(double nanos, double cpuNanos) {}

    private final Rig rig;
    private final ChainedOptionsBuilder builder = new OptionsBuilder();
    private final List<String> jvmFlags = new ArrayList<>(List.of(
            "-XX:+UseG1GC",
            "-Xms2g",
            "-Xmx2g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseTransparentHugePages",
            "--enable-native-access=ALL-UNNAMED"));

    public Fork(Rig rig, Class<?> type, String method) {
        this.rig = rig;
        builder.include(Pattern.quote(type.getName() + "." + method) + "$");
        if (Runtime.version().feature() >= 23) {
            jvmFlags.add("--sun-misc-unsafe-memory-access=allow");
        }
    }

    public Fork with(String parameter, Object value) {
        builder.param(parameter, value.toString());
        return this;
    }

    public Fork threads(int count) {
        builder.threads(count);
        return this;
    }

    public Fork jvmFlags(List<String> flags) {
        jvmFlags.addAll(flags);
        return this;
    }

    /** Returns the mean time of one call. */
    public double nanos(int warmUpMillis, int usualSeconds) throws IOException {
        return time(warmUpMillis, usualSeconds).nanos;
    }

    public Timing time(int warmUpMillis, int usualSeconds) throws IOException {
        RunResult result = run(Mode.AverageTime, warmUpMillis, usualSeconds);
        return new Timing(
                result.getPrimaryResult().getScore(),
                requireNonNull(result.getSecondaryResults().get(CpuProfiler.LABEL))
                        .getScore());
    }

    /** Returns the nanoseconds of single calls. */
    public Statistics sample(int warmUpMillis, int usualSeconds) throws IOException {
        return run(Mode.SampleTime, warmUpMillis, usualSeconds)
                .getPrimaryResult()
                .getStatistics();
    }

    private RunResult run(Mode mode, int warmUpMillis, int usualSeconds) throws IOException {
        Options options = rig.options();
        Path log = rig.file("jmh.log");
        builder.forks(1)
                .mode(mode)
                .timeUnit(TimeUnit.NANOSECONDS)
                .warmupIterations(options.scale(warmUpMillis / WARM_UP_ITERATION_MILLIS, 0))
                .warmupTime(TimeValue.milliseconds(WARM_UP_ITERATION_MILLIS))
                .measurementIterations(1)
                .measurementTime(
                        options.quick ? TimeValue.milliseconds(100) : TimeValue.seconds(options.seconds(usualSeconds)))
                .jvmArgs(jvmFlags.toArray(String[]::new))
                .addProfiler(CpuProfiler.class)
                .shouldFailOnError(true)
                .output(log.toString());
        try {
            return new Runner(builder.build()).runSingle();
        } catch (RunnerException e) {
            throw new IOException("JMH: " + e.getMessage() + "; see " + log, e);
        }
    }
}
