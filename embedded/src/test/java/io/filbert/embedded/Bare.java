package io.filbert.embedded;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.NativeOutOfMemoryException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.Security;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** An application with nothing on its class path but the module and what that brings. {@link OwnJvmIT} reads its output. */
final class Bare {
    private Bare() {}

    public static void main(String[] arguments) throws Exception {
        long startNanos = System.nanoTime();
        List<Object> before = globalState();
        try (Filbert member = Filbert.start()) {
            System.out.println("serves after " + (System.nanoTime() - startNanos) / 1_000_000 + " ms");
            try (FilbertClient client = FilbertClient.connect(member.address())) {
                client.getMap("capitals").put("France", "Paris");
                System.out.println(client.getMap("capitals").get("France"));
            }
            System.out.println("metrics " + page(member, "/metrics").contains("jvm_memory_used_bytes"));
            System.out.println("page " + page(member, "/").contains("<html"));
        }
        outliveAMember();
        fill();
        try (Filbert member = Filbert.builder()
                .settings("native-memory: {disk-tier: {directory: ., capacity: 64 MB}}")
                .start()) {
            System.out.println(member);
        } catch (StartException e) {
            System.out.println(e.getMessage());
        }
        try (Filbert member = Filbert.builder().capacity("1 GB").start()) {
            System.out.println("large " + member.isRunning());
        } catch (StartException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(globalState().equals(before) ? "no global state" : before + " became " + globalState());
    }

    private static void outliveAMember() {
        try (FilbertCluster cluster = Filbert.builder()
                        .settings("persistence: {base-dir: 'data-${member}'}")
                        .startCluster(2);
                FilbertClient client = cluster.connect()) {
            IMap<Integer, Integer> squares = client.getMap("squares");
            IntStream.range(0, 100).forEach(i -> squares.set(i, i * i));
            cluster.member(1).kill();
            cluster.awaitSafe();
            System.out.println(
                    "sum " + IntStream.range(0, 100).map(squares::get).sum());
        }
    }

    private static void fill() {
        long heldBytes;
        Filbert member = Filbert.builder().capacity("32 MB").start();
        try (member;
                FilbertClient client = member.connect()) {
            IMap<Integer, byte[]> blobs = client.getMap("blobs");
            int count = 0;
            try {
                for (; count < 1000; count++) {
                    blobs.set(count, blob(count));
                }
            } catch (NativeOutOfMemoryException full) {
                boolean intact = IntStream.range(0, count).allMatch(i -> Arrays.equals(blobs.get(i), blob(i)));
                System.out.println("full " + (count > 250) + ", intact " + intact);
            }
            heldBytes = directBytes();
        }
        System.out.println(
                countsBuffers()
                        ? "freed " + ((heldBytes - directBytes()) >> 20) + " MiB of direct buffers"
                        : "not counted");
    }

    private static byte[] blob(int number) {
        byte[] bytes = new byte[100_000];
        Arrays.fill(bytes, (byte) number);
        return bytes;
    }

    /** On later JDKs Netty allocates from arenas, which the JVM's figures leave out. */
    static boolean countsBuffers() {
        return Runtime.version().feature() < 24;
    }

    static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    private static String page(Filbert member, String path) throws Exception {
        try (InputStream in = URI.create("http://" + member.address() + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static List<Object> globalState() {
        // The JDK sets a property when it first learns the time zone.
        return Arrays.asList(
                TimeZone.getDefault(),
                new TreeMap<>(System.getProperties()),
                Security.getProperty("networkaddress.cache.ttl"),
                Thread.getDefaultUncaughtExceptionHandler(),
                ObjectInputFilter.Config.getSerialFilter(),
                Locale.getDefault());
    }
}
