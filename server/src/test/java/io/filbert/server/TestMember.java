package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.Routing;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.WorkerPlacement;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.WorkersConfig;
import io.filbert.server.config.file.Configs;
import io.filbert.server.engine.Engine;
import io.filbert.server.peer.SeedWait;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.slf4j.LoggerFactory;

/** A member in this process, whose cluster a test plays. Closing it checks that it leaked and logged nothing. */
public final class TestMember implements AutoCloseable {
    public static final int PARTITIONS = 271;
    public static final String CLUSTER = "test";

    /** How a connection's requests reach the partitions that a test uses. */
    public enum Layout {
        ONE_WORKER,
        /** Two workers that claim a node each. In one of these two layouts, requests are handed off. */
        ON_NODE_0,
        ON_NODE_1
    }

    public final ScriptedRouting routing = new ScriptedRouting(this);

    /** The real cluster of one, which requests pass by. */
    public Cluster cluster;

    private final Layout layout;
    private final Member member;
    private final List<Connection> connections = new ArrayList<>();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final Logger log = (Logger) LoggerFactory.getLogger("io.filbert");
    private final AppenderBase<ILoggingEvent> errorCollector = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            if (event.getLevel().equals(Level.ERROR)) {
                errors.add(event.getFormattedMessage() + ": " + ThrowableProxyUtil.asString(event.getThrowableProxy()));
            }
        }
    };

    public TestMember(Layout layout) {
        this(layout, 64, 1024);
    }

    public TestMember(Layout layout, int capacityMib, int bufferMib) {
        this.layout = layout;
        MemberConfig config = Configs.parse("""
                filbert:
                  cluster-name: test
                  network:
                    port: {port: 0, auto-increment: false}
                    interfaces: {enabled: true, interfaces: [127.0.0.1]}
                  workers: {count: 1, affinity: none}
                  native-memory: {capacity: CAPACITY MiB}
                """.replace("CAPACITY", Integer.toString(capacityMib)));
        member = Member.start(
                layout == Layout.ONE_WORKER ? config : onTwoNodes(config),
                this::standBetween,
                (long) bufferMib << 20,
                new SeedWait(),
                false);
        errorCollector.start();
        // Closing a connection is logged as a warning, and some tests close thousands.
        log.setAdditive(false);
        log.addAppender(errorCollector);
    }

    public Engine engine() {
        return member.engine();
    }

    public InetSocketAddress address() {
        return member.address();
    }

    public long bufferBytes() {
        return engine().budget().usedBytes();
    }

    /** An authenticated connection, which is closed with this. */
    public Connection connect() throws IOException {
        Connection connection = new Connection(member.address());
        connections.add(connection);
        return connection;
    }

    /** The nth of the partitions that suit the layout. */
    public int partition(int n) {
        return IntStream.range(0, PARTITIONS)
                .filter(p -> layout == Layout.ONE_WORKER || homeOf(p) == (layout == Layout.ON_NODE_0 ? 0 : 1))
                .toArray()[n];
    }

    public int homeOf(int partition) {
        return engine().store().shardOf(partition).homeNode();
    }

    public void checkNoErrorLogged() {
        assertThat(errors).as("errors in the log").isEmpty();
    }

    public static void await(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    @Override
    public void close() throws IOException {
        try {
            for (Connection connection : connections) {
                connection.close();
            }
            checkNoErrorLogged();
            await("all buffers are released", () -> bufferBytes() == 0);
            await("all sessions are gone", () -> engine().membership().connectionCount() == 0);
        } finally {
            member.close();
            log.detachAppender(errorCollector);
            log.setAdditive(true);
        }
    }

    private Routing standBetween(Routing real) {
        cluster = (Cluster) real;
        return routing;
    }

    /** The workers stay unpinned, so this needs no second node. */
    private static MemberConfig onTwoNodes(MemberConfig config) {
        var unpinned = config.workers().placement().get(0).cpus();
        var workers = List.of(new WorkerPlacement.Worker(unpinned, 0), new WorkerPlacement.Worker(unpinned, 1));
        long capacityBytes = config.memory().heap().capacityBytes();
        var heap = new HeapSpec(HeapSpec.Mode.DRAM, capacityBytes, HeapSpec.Strategy.NUMA_AWARE, List.of());
        return new MemberConfig(
                config.clusterName(),
                config.network(),
                new WorkersConfig("numa", workers),
                new MemoryConfig(
                        heap,
                        config.memory().indexCapacityBytes(),
                        config.memory().preTouch(),
                        null,
                        null,
                        null),
                config.persistence(),
                config.maps(),
                config.blocks(),
                config.cluster(),
                config.security(),
                config.userCode(),
                config.naturalEventTypes(),
                config.gracefulShutdown(),
                config.gracefulShutdownMaxWait(),
                null);
    }
}
