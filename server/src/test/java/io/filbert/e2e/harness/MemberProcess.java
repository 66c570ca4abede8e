package io.filbert.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A member in a JVM of its own, started from a {@link MemberSpec}. Closing it kills it, and so does this JVM's exit. */
public final class MemberProcess implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofSeconds(60);
    private static final int LOG_TAIL_CHARS = 8000;
    private static final List<MemberProcess> LAUNCHED = new CopyOnWriteArrayList<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> LAUNCHED.forEach(MemberProcess::close)));
    }

    /** An HTTP answer. The status is 0 if there was none. */
    public record HttpReply(int status, String body) {}

    private final MemberSpec spec;
    private final Process process;
    private final Path logFile;

    private MemberProcess(MemberSpec spec, Process process, Path logFile) {
        this.spec = spec;
        this.process = process;
        this.logFile = logFile;
    }

    static MemberProcess launch(MemberSpec spec) {
        try {
            Path directory = Checkout.newWorkDirectory(spec.product() + "-" + spec.port());
            Path config = Files.writeString(directory.resolve("member.yaml"), spec.yaml());
            Path logFile = directory.resolve("member.log");
            ProcessBuilder builder = new ProcessBuilder(spec.command(config))
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(logFile.toFile());
            builder.environment().put("STATE_DIRECTORY", directory.toString());
            Process process = builder.start();
            var member = new MemberProcess(spec, process, logFile);
            LAUNCHED.add(member);
            return member;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every member that this JVM has started, oldest first. */
    public static List<MemberProcess> launched() {
        return List.copyOf(LAUNCHED);
    }

    public MemberProcess awaitReady() {
        try {
            await().atMost(LIMIT)
                    .pollInterval(Duration.ofMillis(25))
                    .failFast("the member exited", () -> !isAlive())
                    .until(() -> http("/hazelcast/health/ready").status() == 200);
            return this;
        } catch (RuntimeException e) {
            close();
            throw new AssertionError("not ready: " + logTail(), e);
        }
    }

    public String host() {
        return spec.host();
    }

    public int port() {
        return spec.port();
    }

    public String address() {
        return spec.address();
    }

    public String clusterName() {
        return spec.clusterName();
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public HttpReply http(String path) {
        try {
            var connection = (HttpURLConnection)
                    URI.create("http://" + address() + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(5000);
            connection.setReadTimeout(5000);
            try {
                int status = connection.getResponseCode();
                try (InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
                    return new HttpReply(status, body == null ? "" : new String(body.readAllBytes(), UTF_8));
                }
            } finally {
                connection.disconnect();
            }
        } catch (IOException e) {
            return new HttpReply(0, e.toString());
        }
    }

    public long residentBytes() {
        return statusBytes("VmRSS:");
    }

    public long peakResidentBytes() {
        return statusBytes("VmHWM:");
    }

    private long statusBytes(String label) {
        String line = read(Path.of("/proc/" + pid() + "/status"))
                .lines()
                .filter(candidate -> candidate.startsWith(label))
                .findFirst()
                .orElseThrow();
        return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
    }

    /** Standard output and standard error so far. */
    public String log() {
        return read(logFile);
    }

    public String logTail() {
        String log = log();
        return "--- " + logFile + "\n" + log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS));
    }

    /** Sends a signal by its name without {@code SIG}, such as {@code STOP}. */
    public void signal(String name) {
        if (!isAlive()) {
            throw new AssertionError("the member has exited: " + logTail());
        }
        Commands.run("sh", "-c", "kill -s " + name + " " + pid());
    }

    /** Sends SIGTERM and returns the exit status. */
    public int terminate() {
        signal("TERM");
        return awaitExit();
    }

    public int awaitExit() {
        try {
            if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                throw new AssertionError("still running: " + logTail());
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while waiting for " + address(), e);
        }
    }

    /** Sends SIGKILL and waits for the process to end. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        kill();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
