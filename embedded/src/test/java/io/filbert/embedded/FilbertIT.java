package io.filbert.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.FRAG2;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Starting and stopping members in this JVM. */
final class FilbertIT {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path directory;

    @AfterEach
    void noThreadIsLeft() {
        assertThat(threadsOfMembers()).isEmpty();
    }

    @Test
    void membersAreApartByDefaultAndLogThroughSlf4j() {
        Logger log = (Logger) LoggerFactory.getLogger(Filbert.class);
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        log.addAppender(lines);
        log.setLevel(Level.INFO);
        try (Filbert one = Filbert.start();
                Filbert other = Filbert.start();
                FilbertClient first = FilbertClient.connect(one.address());
                FilbertClient second = FilbertClient.connect(other.address())) {
            first.getMap("capitals").put("France", "Paris");
            assertThat(first.getMap("capitals").get("France")).isEqualTo("Paris");
            assertThat(second.getMap("capitals").get("France")).isNull();
            assertThat(one.clusterSize()).isEqualTo(1);
            assertThat(lines.list.get(0).getFormattedMessage())
                    .contains(
                            "listening on 127.0.0.1:" + one.port(), "capacity 128 MiB", "1 on epoll", "Peers:   none");
        } finally {
            log.detachAppender(lines);
            log.setLevel(null);
        }
    }

    @Test
    void twoHundredStartsLeaveNothing() throws Exception {
        startAndUse(false);
        startAndUse(true);
        long descriptors = descriptors();
        long mappedBytes = mappedBytes();
        long heapBytes = liveHeapBytes();
        long directBytes = Bare.directBytes();
        int grown = 0;
        for (int i = 0; i < 200; i++) {
            long before = Bare.directBytes();
            startAndUse(i % 40 == 0);
            assertThat(threadsOfMembers()).isEmpty();
            assertThat(listeningSockets()).isEmpty();
            grown += Bare.directBytes() - before > (256 << 10) ? 1 : 0;
        }
        // A few small buffers wait for the collector, but no chunk does. The clients' shared pool may add some.
        assertThat(grown).isLessThan(8);
        // Each member has mapped 64 MiB. What may stay is the C library's arenas and the JVM's stacks.
        assertThat(mappedBytes() - mappedBytes).isLessThan(2L << 30);
        await().untilAsserted(() -> {
            assertThat(liveHeapBytes() - heapBytes).isLessThan(8 << 20);
            assertThat(Bare.directBytes() - directBytes).isLessThan(32 << 20);
            assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
        });
    }

    @Test
    void aClusterOutlivesAKillAndGrowsBesideTheApplicationsOwnJGroups() {
        try (FilbertCluster cluster = Filbert.builder().startCluster(3);
                FilbertClient client = cluster.connect()) {
            assertThat(ClassConfigurator.getProtocolId(FRAG2.class)).isPositive();
            IMap<Integer, Integer> numbers = client.getMap("numbers");
            IntStream.range(0, 500).forEach(i -> numbers.set(i, i));
            cluster.member(0).kill();
            cluster.awaitSafe();
            assertThat(cluster.add().isRunning()).isTrue();
            cluster.member(1).close();
            cluster.awaitSafe();
            assertThat(cluster.members()).containsExactly(cluster.member(2), cluster.member(3));
            assertThat(IntStream.range(0, 500)).allMatch(i -> i.equals(numbers.get(i)));
        }
    }

    @Test
    void aKilledMemberHandsNothingOver() {
        try (FilbertCluster cluster = Filbert.builder()
                        .settings("map: {numbers: {backup-count: 0}}")
                        .startCluster(2);
                FilbertClient client = cluster.connect()) {
            IntStream.range(0, 500).forEach(i -> client.getMap("numbers").set(i, i));
            cluster.member(1).kill();
            cluster.awaitSafe();
            assertThat(client.getMap("numbers").size()).isBetween(150, 350);
        }
    }

    @Test
    void aFilesMemberKeepsItsDataThroughAKillAndAClose() throws IOException {
        Path file = Files.writeString(directory.resolve("hazelcast.yaml"), """
                hazelcast:
                  cluster-name: shop
                  network: {port: 0}
                  persistence: {base-dir: '%s'}
                """.formatted(directory.resolve("data")));
        for (int run = 0; run < 3; run++) {
            try (Filbert member = Filbert.start(file);
                    FilbertClient client = member.connect()) {
                assertThat(member.clusterName()).isEqualTo("shop");
                assertThat(client.getMap("runs").size()).isEqualTo(run);
                client.getMap("runs").set(run, "done");
                if (run == 0) {
                    member.kill();
                }
            }
        }
    }

    @Test
    void aRefusalSaysWhy() throws IOException {
        assertThatThrownBy(() -> Filbert.start(directory.resolve("absent.yaml")))
                .isInstanceOf(StartException.class)
                .hasMessageContaining("absent.yaml: no such file");
        assertThatThrownBy(() -> Filbert.builder()
                        .settings("map: {carts: {backup-cont: 2}}")
                        .startCluster(2))
                .isInstanceOf(StartException.class)
                .hasMessageContaining("did you mean 'backup-count'");
        try (ServerSocket taken = new ServerSocket(0, 1, LOOPBACK)) {
            assertThatThrownBy(
                            () -> Filbert.builder().port(taken.getLocalPort()).start())
                    .isInstanceOf(StartException.class)
                    .hasMessageContaining("Cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void anInterruptEndsTheWaitForSeeds() throws Exception {
        // JGroups listens 100 above the seed's port. This one accepts and never answers.
        try (ServerSocket silent = new ServerSocket(0, 50, LOOPBACK)) {
            FilbertBuilder waiting = Filbert.builder()
                    .settings("network: {join: {tcp-ip: {member-list: ['127.0.0.1:%d']}}}"
                            .formatted(silent.getLocalPort() - 100));
            CompletableFuture<Object> outcome = new CompletableFuture<>();
            Thread starter = new Thread(() -> {
                try (Filbert member = waiting.start()) {
                    outcome.complete(member);
                } catch (StartException e) {
                    outcome.complete(e.getMessage());
                }
            });
            silent.setSoTimeout(60_000);
            starter.start();
            try (Socket asked = silent.accept()) {
                starter.interrupt();
            }
            starter.join(Duration.ofMinutes(1).toMillis());
            assertThat(outcome).isCompletedWithValue("Interrupted while the member was starting");
        }
    }

    private static void startAndUse(boolean withPeerPort) {
        try (FilbertCluster cluster = withPeerPort ? Filbert.builder().startCluster(1) : null;
                Filbert member = withPeerPort ? cluster.member(0) : Filbert.start();
                FilbertClient client = member.connect()) {
            client.getMap("blobs").set("one", new byte[100_000]);
            assertThat((byte[]) client.getMap("blobs").get("one")).hasSize(100_000);
        }
    }

    /** Netty has one thread for the whole jar, which ends a second after its last use. */
    private static List<String> threadsOfMembers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getThreadGroup() instanceof MemberThreads)
                .map(Thread::getName)
                .filter(name -> !name.startsWith("globalEventExecutor"))
                .toList();
    }

    /** Those of this process, by the kernel's tables. */
    private static List<String> listeningSockets() throws IOException {
        Set<String> own = new HashSet<>();
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : open.toList()) {
                try {
                    own.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // Then it does not listen.
                }
            }
        }
        List<String> rows = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            rows.addAll(Files.exists(table) ? Files.readAllLines(table) : List.of());
        }
        return rows.stream()
                .filter(row -> row.contains(" 0A "))
                .filter(row -> own.contains("socket:[" + row.strip().split(" +", -1)[9] + "]"))
                .toList();
    }

    private static long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.filter(file -> !Files.isRegularFile(file)).count();
        }
    }

    private static long mappedBytes() throws IOException {
        return Long.parseLong(
                        Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*VmSize:\\s*(\\d+).*", "$1"))
                << 10;
    }

    private static long liveHeapBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
