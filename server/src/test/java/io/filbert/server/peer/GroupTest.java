package io.filbert.server.peer;

import static io.filbert.server.peer.Node.LOOPBACK;
import static io.filbert.server.peer.Node.clientAddress;
import static io.filbert.server.peer.Node.freePort;
import static io.filbert.server.peer.Node.seeds;
import static io.filbert.server.peer.Node.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.Seed;
import io.filbert.server.discovery.ListedSeeds;
import io.filbert.server.security.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jgroups.protocols.DISCARD;
import org.jgroups.stack.IpAddress;
import org.jgroups.stack.ProtocolStack;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class GroupTest {
    /** Longer than any test waits, so what happens under it did not need a time-out. */
    private static final Duration NEVER = Duration.ofMinutes(5);

    private static final Duration SOON = Duration.ofSeconds(2);

    private final List<Node> nodes = new ArrayList<>();
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final AppenderBase<ILoggingEvent> log = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            if (event.getLoggerName().matches("org.jgroups.*|io.filbert.server.peer.*")) {
                warnings.add(event.getFormattedMessage());
            }
        }
    };

    @BeforeEach
    void watchLog() {
        log.start();
        root.addAppender(log);
    }

    @AfterEach
    void closeAll() {
        nodes.forEach(Node::close);
        root.detachAppender(log);
    }

    @Test
    void bindingFailsForATakenOrImpossiblePort() throws IOException {
        try (GroupPort taken = freePort()) {
            int port = clientAddress(taken).port();
            assertThatIOException()
                    .isThrownBy(() -> GroupPort.bind(LOOPBACK, port, Gate.OPEN))
                    .withMessageContaining("port " + (port + 100));
        }
        assertThatIOException()
                .isThrownBy(() -> GroupPort.bind(LOOPBACK, 65_436, Gate.OPEN))
                .withMessageContaining("65435");
    }

    @Test
    void aLoneMemberFoundsAClusterQuietlyAndFreesItsPort() throws IOException {
        GroupPort port = freePort();
        GroupPort absent = freePort();
        absent.close();
        Node node = start(port, settings(NEVER, seeds(port, absent)));

        awaitView(node);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().matches("(?s).*(filbert-group|Acceptor|Timer runner).*"))
                .isNotEmpty()
                .allMatch(Thread::isDaemon);
        node.close();
        GroupPort.bind(LOOPBACK, clientAddress(port).port(), Gate.OPEN).close();
        assertThat(warnings).isEmpty();
    }

    @Test
    void membersThatStartTogetherFormOneViewDirectly() throws IOException {
        List<GroupPort> ports = List.of(freePort(), freePort(), freePort());
        for (GroupPort port : ports) {
            nodes.add(new Node(port, settings(NEVER, seeds(ports.toArray(GroupPort[]::new)))));
        }
        nodes.forEach(Node::connect);

        awaitView(nodes.toArray(Node[]::new));
        UUID founder = nodes.get(0).view().get(0);
        assertThat(nodes)
                .allSatisfy(node ->
                        assertThat(node.views).allMatch(view -> view.get(0).equals(founder)));
        assertThat(warnings).isEmpty();
    }

    @Test
    void waitsForASeedThatIsStillStartingAndCanBeClosedMeanwhile() throws IOException {
        GroupPort slowPort = freePort();
        Node slow = new Node(slowPort, settings(NEVER, List.of()));
        nodes.add(slow);
        Node early = start(freePort(), settings(NEVER, seeds(slowPort)));
        Node impatient = start(freePort(), settings(NEVER, seeds(slowPort)));

        await().during(Duration.ofMillis(1200)).until(() -> early.views.isEmpty() && impatient.views.isEmpty());
        impatient.close();
        slow.connect();
        awaitView(slow, early);
        assertThat(impatient.refusal).isNull();
    }

    @Test
    void givesUpOnAMinorityOfSeedsThatNeverAnswers() throws IOException {
        GroupPort absent = freePort();
        absent.close();
        try (GroupPort silent = freePort()) {
            awaitView(start(freePort(), settings(SOON, seeds(silent, absent))));
            assertThat(warnings)
                    .endsWith(
                            "Founding a cluster without all the seeds: " + clientAddress(silent) + " does not answer");
        }
    }

    @Test
    void foundsNoClusterWhileHalfTheSeedsAreSilentUnlessToldTo() throws IOException {
        GroupPort own = freePort();
        try (GroupPort silent = freePort()) {
            Node node = start(own, settings(Duration.ofMillis(300), seeds(own, silent)));
            await().untilAsserted(() ->
                    assertThat(node.group.seedWait().reason()).contains(clientAddress(silent) + " does not answer"));
            await().during(Duration.ofSeconds(1)).until(node.views::isEmpty);

            await().until(node.group.seedWait()::foundAnyway);
            awaitView(node);
            assertThat(node.group.seedWait().reason()).isNull();
        }
    }

    @Test
    void foundsNoClusterBehindAServiceThatDoesNotListIt() throws IOException {
        GroupPort absent = freePort();
        absent.close();
        List<Seed> service = List.of(new Seed("127.0.0.1", clientAddress(absent).port(), 1));
        Node node = start(
                freePort(),
                new GroupSettings("dev", 271, new ListedSeeds(service, "127.0.0.1", () -> LOOPBACK), null, SOON));
        await().untilAsserted(() -> assertThat(node.group.seedWait().reason()).contains("lists neither this member"));

        node.group.seedWait().abandon();
        await().untilAsserted(() -> assertThat(node.refusal).contains("stopped while waiting"));
        assertThat(node.views).isEmpty();
    }

    @Test
    void findsACoordinatorThatIsNoSeed() throws IOException {
        GroupPort first = freePort();
        GroupPort second = freePort();
        Node a = start(first, settings(NEVER, List.of()));
        awaitView(a);
        Node b = start(second, settings(NEVER, seeds(first)));
        awaitView(a, b);
        HostPort byName = new HostPort("localhost", clientAddress(second).port());
        Node c = start(freePort(), settings(NEVER, List.of(byName)));

        awaitView(a, b, c);
        assertThat(c.views).containsExactly(List.of(a.id(), b.id(), c.id()));
    }

    @Test
    void controlMessagesArriveAndALeaveNeedsNoTimeout() throws IOException {
        Node[] all = cluster(3, NEVER);
        byte[] large = new byte[3 << 20];
        Arrays.fill(large, (byte) 7);
        all[1].group.sendControl(UUID.randomUUID(), large);
        await().until(() -> {
            all[1].group.sendControl(all[2].id(), large);
            return !all[2].messages.isEmpty();
        });
        assertThat(all[2].messages.element().from()).isEqualTo(all[1].id());
        assertThat(all[2].messages.element().message()).isEqualTo(large);

        all[0].close();
        awaitView(all[1], all[2]);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aBusyControlThreadIsLeftABoundedBacklog() throws Exception {
        Node[] all = cluster(2, NEVER);
        Semaphore busy = new Semaphore(0);
        all[1].control.execute(busy::acquireUninterruptibly);
        for (int i = 0; i < 6000; i++) {
            all[0].group.sendControl(all[1].id(), new byte[1]);
        }
        await().until(() -> {
            all[0].group.tokens().request(all[1].id()); // Follows the messages, and needs no control thread.
            return all[0].group.tokens().issuedBy(all[1].id()) != null;
        });
        Future<Integer> backlog = all[1].control.submit(all[1].messages::size);
        busy.release();

        assertThat(backlog.get()).isBetween(1, 4096);
    }

    @Test
    void aPeerThatReadsNothingDelaysNobody() throws IOException {
        Node[] all = cluster(2, NEVER);
        try (GroupPort stopped = freePort()) {
            all[0].group
                    .stack
                    .channel
                    .getProtocolStack()
                    .getTransport()
                    .addPhysicalAddressToCache(
                            GroupStack.addressOf(stopped.node()),
                            new IpAddress(LOOPBACK, stopped.socket().getLocalPort()));
            for (int i = 0; i < 64; i++) {
                all[0].group.sendControl(stopped.node(), new byte[1 << 20]);
            }
            all[0].group.sendControl(all[1].id(), new byte[] {42});
            await().until(() -> !all[1].messages.isEmpty());
            all[0].close();
            awaitView(all[1]);
        }
    }

    @Test
    void aClosedPortIsNoticedWithoutATimeoutButAClosedConnectionIsNoDeath() throws IOException {
        Node[] all = cluster(3, NEVER);
        int views = all[1].views.size();
        transportOf(all[0]).clearConnections(false);
        await().during(Duration.ofSeconds(1)).until(() -> all[1].views.size() == views);

        transportOf(all[0]).handleDisconnect();
        awaitView(all[1], all[2]);
    }

    @Test
    void aSplitDropsTheSilentAndHeals() throws Exception {
        Node[] all = cluster(3, SOON);
        DISCARD cut = cut(all[0]).discardAll(true);
        awaitView(all[1], all[2]);
        awaitView(all[0]);

        cut.discardAll(false);
        awaitView(all);
    }

    @Test
    void aMemberThatHearsNothingEndsUpAlone() throws Exception {
        Node[] all = cluster(3, SOON);
        DISCARD cut = cut(all[0]).setUpDiscardRate(1);
        await().until(() -> {
            all[0].group.sendControl(all[1].id(), new byte[1]);
            return all[1].view().size() == 2;
        });
        awaitView(all[0]);
        awaitView(all[1], all[2]);
        int views = all[1].views.size();
        await().during(SOON).until(() -> all[1].views.size() == views);

        cut.setUpDiscardRate(0);
        awaitView(all);
    }

    @Test
    void anotherClusterNameStaysApartWithOneWarningEach() throws IOException {
        GroupPort first = freePort();
        GroupPort second = freePort();
        Node dev = start(first, settings(NEVER, seeds(first, second)));
        Node other = start(second, settings("other", 271, seeds(first, second), NEVER));

        awaitView(dev);
        awaitView(other);
        await().during(SOON).until(() -> warnings.size() == 2 && dev.views.size() + other.views.size() == 2);
        assertThat(warnings)
                .contains("Staying apart from the member at " + clientAddress(second)
                        + ": its cluster name is 'other' and this member's is 'dev'");
    }

    @Test
    void anotherPartitionCountIsRefused() throws IOException {
        GroupPort port = freePort();
        Node running = start(port, settings(NEVER, List.of()));
        awaitView(running);
        Node partitions = start(freePort(), settings("dev", 7, seeds(port), NEVER));

        await().until(() -> partitions.refusal != null && warnings.size() == 1);
        assertThat(partitions.refusal)
                .isEqualTo("Cannot join the member at " + clientAddress(port)
                        + ": its partition count is 271 and this member's is 7");
        assertThat(running.views).hasSize(1);
        assertThat(partitions.views).isEmpty();
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30));
    }

    static void awaitView(Node... members) {
        UUID[] ids = Arrays.stream(members).map(Node::id).toArray(UUID[]::new);
        await().untilAsserted(() -> {
            assertThat(members[0].view()).containsExactlyInAnyOrder(ids);
            assertThat(members).allSatisfy(member -> assertThat(member.view()).isEqualTo(members[0].view()));
        });
    }

    private Node start(GroupPort port, GroupSettings settings) {
        Node node = new Node(port, settings).connect();
        nodes.add(node);
        return node;
    }

    /** Only the first member, which is the coordinator, is a seed. */
    private Node[] cluster(int size, Duration maxNoHeartbeat) throws IOException {
        GroupPort seed = freePort();
        for (int i = 0; i < size; i++) {
            start(i == 0 ? seed : freePort(), settings(maxNoHeartbeat, seeds(seed)));
            awaitView(nodes.toArray(Node[]::new));
        }
        return nodes.toArray(Node[]::new);
    }

    private static GroupTransport transportOf(Node node) {
        return (GroupTransport) node.group.stack.channel.getProtocolStack().getTransport();
    }

    private static DISCARD cut(Node node) throws Exception {
        DISCARD discard = new DISCARD().setAddress(GroupStack.addressOf(node.id()));
        ProtocolStack stack = node.group.stack.channel.getProtocolStack();
        stack.insertProtocol(discard, ProtocolStack.Position.ABOVE, GroupTransport.class);
        return discard;
    }
}
