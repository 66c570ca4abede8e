package io.filbert.bench.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server process, and what can be learnt about it from outside. Closing kills it. */
public record Server(Rig rig, Product product, String name, int port, CpuSet loadCpus, Child process, long launchNanos)
        implements AutoCloseable {
    private static final int START_SECONDS = 120;
    private static final int RECOVERY_SECONDS = 3600;
    private static final int RECOVERY_POLL_MILLIS = 25;
    private static final int READ_MILLIS = 30_000;
    private static final int POLL_MILLIS = 5;

    /** Waits until a write has been answered, and returns the seconds since the launch. */
    public double awaitAnswer() throws IOException, InterruptedException {
        Path log = rig.file("first-answer.log");
        while (!isListening() || !load().keys(1).with("--preload").start(log).succeeds()) {
            process.requireAlive();
            if (Rig.secondsSince(launchNanos) > START_SECONDS) {
                throw new IOException(name + " gave no answer within " + START_SECONDS + " s");
            }
            Thread.sleep(POLL_MILLIS);
        }
        return Rig.secondsSince(launchNanos);
    }

    /** As {@link #awaitAnswer}, for Filbert or Valkey with data to read first. Asking costs them little meanwhile. */
    public double awaitRecovery() throws IOException, InterruptedException {
        while (!isReady()) {
            process.requireAlive();
            if (Rig.secondsSince(launchNanos) > RECOVERY_SECONDS) {
                throw new IOException(name + " was not ready within " + RECOVERY_SECONDS + " s");
            }
            Thread.sleep(RECOVERY_POLL_MILLIS);
        }
        load().keys(1).preload();
        return Rig.secondsSince(launchNanos);
    }

    /** Has Valkey write its snapshot. */
    public void saveSnapshot() throws IOException, InterruptedException {
        exchange("BGSAVE\r\nQUIT\r\n");
        process.awaitIdle();
    }

    /** Stops it in the way that keeps its memory file. */
    public void stopCleanly() throws IOException, InterruptedException {
        rig.output("sh", "-c", "kill -s " + (product == Product.MEMCACHED ? "USR1 " : "TERM ") + process.pid());
        process.output();
    }

    public Load load() {
        return new Load(this).on(loadCpus);
    }

    public long residentBytes() throws IOException {
        // Unlike the counters in "status", this walks the page tables and is exact.
        String rollup = Files.readString(Path.of("/proc/" + process.pid() + "/smaps_rollup"));
        return 1024 * Text.number(rollup, "Rss:\\s+(\\d+) kB");
    }

    /** The memory outside a Java heap that the server itself accounts for. */
    public double nativeBytes() throws IOException {
        return switch (product) {
            case FILBERT -> metrics().sum("filbert_memory_reserved_bytes");
            case HAZELCAST -> 0;
            case VALKEY -> valkeyInfo("used_memory:");
            case MEMCACHED -> memcachedStat("total_malloced") + memcachedStat("hash_bytes");
        };
    }

    /** Fails if entries were evicted or lost, which would make the server look small. Hazelcast is not asked. */
    public void requireEntries(long expected) throws IOException {
        double held = switch (product) {
            case FILBERT -> metrics().sum("filbert_entries");
            case HAZELCAST -> (double) expected;
            case VALKEY -> valkeyInfo("db0:keys=");
            case MEMCACHED -> memcachedStat("curr_items");
        };
        if (held != (double) expected) {
            throw new IOException(name + " holds " + held + " entries, not " + expected);
        }
    }

    /** The bytes of the reachable Java objects. It costs a full collection. */
    public long liveHeapBytes() throws IOException, InterruptedException {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        return Text.number(rig.output(jcmd, process.pid(), "GC.class_histogram"), "Total\\s+\\d+\\s+(\\d+)");
    }

    public Metrics metrics() throws IOException {
        return new Metrics(httpGet("/metrics"));
    }

    /** The body of a response with status 200. Any other is an error. */
    String httpGet(String path) throws IOException {
        URLConnection connection =
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(READ_MILLIS);
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    /** Sends a request after which the server closes the connection, and returns all that it said. */
    String exchange(String request) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(READ_MILLIS);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        process.close();
    }

    private double valkeyInfo(String prefix) throws IOException {
        return (double) Text.number(exchange("INFO\r\nQUIT\r\n"), "^" + prefix + "(\\d+)");
    }

    private double memcachedStat(String name) throws IOException {
        return (double) Text.number(exchange("stats\r\nstats slabs\r\nquit\r\n"), "^STAT " + name + " (\\d+)");
    }

    private boolean isReady() {
        try {
            return product == Product.VALKEY
                    ? exchange("PING\r\nQUIT\r\n").startsWith("+PONG")
                    : httpGet("/hazelcast/health/ready").isEmpty();
        } catch (IOException e) {
            return false; // It said 503, or does not listen yet.
        }
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }
}
