package io.filbert.bench.rig;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that this one started, with its output in a file. Closing kills it. */
public final class Child implements AutoCloseable {
    private static final int LIMIT_SECONDS = 3600;
    private static final int EXIT_SECONDS = 30;
    private static final int POLL_MILLIS = 20;
    private static final int IDLE_MILLIS = 300;
    private static final double TICKS_PER_SECOND = 100;
    private static final int TAIL_CHARS = 1500;

    /** Guarded by the class, so that no process starts behind the shutdown hook's back. */
    private static boolean ending;

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    static synchronized Child start(ProcessBuilder builder, Path log) throws IOException {
        if (ending) {
            throw new IOException("interrupted");
        }
        Process process =
                builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        process.getOutputStream().close();
        return new Child(process, log);
    }

    /** For the shutdown hook. */
    public static synchronized void endAll() {
        ending = true;
        killDescendants();
    }

    /** Kills whatever is left, JMH's forks included, and waits until it is gone. */
    public static void killDescendants() {
        List<ProcessHandle> all = ProcessHandle.current().descendants().toList();
        all.forEach(ProcessHandle::destroyForcibly);
        all.forEach(Child::awaitExit);
    }

    long pid() {
        return process.pid();
    }

    /** User and system time of all its threads. */
    public double cpuSeconds() throws IOException {
        return process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new IOException("a process has gone; see " + log))
                        .toMillis()
                / 1e3;
    }

    /** With that of the processes which it has started and seen end. */
    public double cpuSecondsWithChildren() throws IOException {
        String stat = Files.readString(Path.of("/proc/" + pid() + "/stat"));
        // After the name come the state and ten more fields, and then the four times.
        return Arrays.stream(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1), 11, 15)
                        .mapToLong(Long::parseLong)
                        .sum()
                / TICKS_PER_SECOND;
    }

    /** Waits until it has no child process, and uses next to no CPU. */
    public void awaitIdle() throws IOException, InterruptedException {
        for (long startNanos = System.nanoTime(); Rig.secondsSince(startNanos) < LIMIT_SECONDS; ) {
            double before = cpuSecondsWithChildren();
            Thread.sleep(IDLE_MILLIS);
            if (process.children().findAny().isEmpty() && cpuSecondsWithChildren() - before < 1.5 / TICKS_PER_SECOND) {
                return;
            }
        }
        throw new IOException("still busy after " + LIMIT_SECONDS + " s; see " + log);
    }

    public void requireAlive() throws IOException {
        if (!process.isAlive()) {
            throw failure();
        }
    }

    /** Waits for the end. */
    boolean succeeds() throws IOException, InterruptedException {
        if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
            throw new IOException("no end after " + LIMIT_SECONDS + " s; see " + log);
        }
        return process.exitValue() == 0;
    }

    /** Waits for a successful end, and returns all that was printed. */
    public String output() throws IOException, InterruptedException {
        if (!succeeds()) {
            throw failure();
        }
        return printed();
    }

    /** Waits until it has printed a line, and goes on running. */
    public void awaitOutput() throws IOException, InterruptedException {
        while (!printed().contains("\n")) {
            requireAlive();
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Sends SIGTERM, and waits for the exit. */
    public double secondsToTerminate() throws InterruptedException {
        long startNanos = System.nanoTime();
        process.destroy();
        process.waitFor();
        return Rig.secondsSince(startNanos);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Sends SIGKILL: a benchmark's data needs no handing over. */
    @Override
    public void close() {
        process.destroyForcibly();
        awaitExit(process.toHandle());
    }

    private static void awaitExit(ProcessHandle process) {
        process.onExit()
                .completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private String printed() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    private IOException failure() throws IOException {
        String text = printed().strip();
        return new IOException("exit status " + process.exitValue() + "; " + log + " ends with:\n"
                + text.substring(Math.max(0, text.length() - TAIL_CHARS)));
    }
}
