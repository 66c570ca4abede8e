package io.filbert.server.peer;

import static io.filbert.server.peer.GroupTest.await;
import static io.filbert.server.peer.Node.LOOPBACK;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.filbert.cluster.port.Links.Recallable;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.server.ThisRelease;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PeerLinksTest {
    private static final Duration NEVER = Duration.ofMinutes(5);
    private static final byte[] NOTHING = {};

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final Map<UUID, End> ends = new ConcurrentHashMap<>();

    @AfterEach
    void allBuffersAreReleased() {
        ends.values().forEach(End::close);
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void tokensComeThroughTheGroup() throws IOException {
        GroupPort seed = Node.freePort();
        GroupSettings settings = Node.settings(NEVER, Node.seeds(seed));
        try (Node first = new Node(seed, settings).connect();
                Node second = new Node(Node.freePort(), settings).connect()) {
            GroupTest.awaitView(first, second);
            End a = new End(first.group.tokens(), NEVER);
            End b = new End(second.group.tokens(), NEVER);

            await().until(() -> a.send(b, new byte[] {1, 2}) && !b.messages.isEmpty());
            assertThat(b.messages.element()).containsExactly(1, 2);
            assertThat(b.senders).containsOnly(first.id());
            await().until(() -> b.batches.get() > 0);
        }
    }

    @Test
    void orderHoldsForEachPartitionAcrossThreads() throws InterruptedException {
        End a = new End(NEVER);
        End b = new End(NEVER);
        int[][] counters = new int[5][1];
        List<Thread> threads = IntStream.range(0, 4)
                .mapToObj(seed -> new Thread(() -> {
                    Random random = new Random(seed);
                    ByteBuffer header = ByteBuffer.allocate(8);
                    byte[] payload = new byte[300];
                    for (int i = 0; i < 25_000; i++) {
                        int partition = random.nextInt(counters.length);
                        synchronized (counters[partition]) {
                            header.putInt(0, partition).putInt(4, counters[partition][0]++);
                            a.links.send(b.member, partition, header.array(), 8, payload, random.nextInt(300));
                        }
                    }
                }))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }

        await().until(() -> b.messages.size() == 100_000);
        int[] expected = new int[counters.length];
        for (byte[] message : b.messages) {
            ByteBuffer in = ByteBuffer.wrap(message);
            assertThat(in.getInt(4)).isEqualTo(expected[in.getInt(0)]++);
        }
        assertThat(a.resets).isEmpty();
        await().until(() -> a.links.queuedBytes() == 0);
    }

    @Test
    void previewsShowTheMessagesThatComeNext() {
        End a = new End(NEVER);
        End b = new End(NEVER);
        Random random = new Random(1);
        int count = 20_000;
        for (int i = 0; i < count; i++) {
            a.send(b, ByteBuffer.allocate(4 + random.nextInt(200)).putInt(i).array());
        }

        await().until(() -> b.messages.size() == count);
        List<byte[]> messages = List.copyOf(b.messages);
        assertThat(b.previews).isNotEmpty();
        b.previews.forEach((first, run) -> {
            assertThat(run).hasSizeLessThanOrEqualTo(PeerReader.MAX_PREVIEWS);
            assertThat(run).containsExactlyElementsOf(messages.subList(first, first + run.size()));
        });
    }

    @Test
    void messagesOfEverySizeArriveWhole() {
        End a = new End(NEVER);
        End b = new End(NEVER);
        List<byte[]> sent = new ArrayList<>();
        Random random = new Random(1);
        for (int size : new int[] {0, 1, 32_759, 3, 131_071, 131_072, 5, 3_000_000, PeerLinks.MAX_MESSAGE_BYTES, 9}) {
            byte[] message = new byte[size];
            for (int i = 0; i < size; i += 1 + size / 100_000) {
                message[i] = (byte) random.nextInt();
            }
            sent.add(message);
            assertThat(a.send(b, message)).isTrue();
        }
        byte[] largest = sent.get(8);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.links.send(b.member, 0, new byte[1], 1, largest, largest.length));

        await().until(() -> b.messages.size() == sent.size());
        sent.forEach(message -> assertThat(ByteBuffer.wrap(b.messages.remove()).mismatch(ByteBuffer.wrap(message)))
                .isEqualTo(-1));
    }

    @Test
    void aStreamMayBeCutAnywhereButALengthMayNotLie() {
        End b = new End(NEVER);
        UUID from = UUID.randomUUID();
        EmbeddedChannel channel = new EmbeddedChannel();
        b.links.accept(channel);
        ByteBuf stream = Unpooled.buffer();
        new Hello(0, from, b.id(), b.tokens.issuedTo(from), 0).write(stream);
        stream.writeInt(2).writeShort(0x0102).writeInt(0).writeInt(1).writeByte(3);
        while (stream.isReadable()) {
            channel.writeInbound(allocator.directBuffer(1).writeByte(stream.readByte()));
        }
        assertThat(b.messages).containsExactly(new byte[] {1, 2}, NOTHING, new byte[] {3});

        channel.writeInbound(allocator.directBuffer().writeInt(PeerLinks.MAX_MESSAGE_BYTES + 1));
        assertThat(channel.isOpen()).isFalse();
        channel.finishAndReleaseAll();
    }

    @Test
    void aWrongHandshakeGetsNoAnswer() throws IOException {
        End b = new End(NEVER);
        UUID from = UUID.randomUUID();
        UUID token = b.tokens.issuedTo(from);
        for (Hello hello : List.of(
                new Hello(0, from, b.id(), UUID.randomUUID(), 0),
                new Hello(0, UUID.randomUUID(), b.id(), token, 0),
                new Hello(0, from, UUID.randomUUID(), token, 0),
                new Hello(200, from, b.id(), token, 0),
                new Hello(-1, from, b.id(), token, 0))) {
            try (Socket socket = greet(b, hello)) {
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        }
        assertThat(b.senders).isEmpty();
    }

    @Test
    void aNewConnectionEndsTheLastOneOfItsLane() throws IOException {
        End b = new End(NEVER);
        UUID from = UUID.randomUUID();
        Hello hello = new Hello(0, from, b.id(), b.tokens.issuedTo(from), 0);
        try (Socket first = greet(b, hello)) {
            assertThat(first.getInputStream().readNBytes(16)).hasSize(16);
            try (Socket second = greet(b, hello)) {
                assertThat(second.getInputStream().readNBytes(16)).hasSize(16);
                assertThat(first.getInputStream().read()).isEqualTo(-1);
            }
        }
    }

    @Test
    void anotherProcessAtTheAddressGetsNothing() {
        End a = new End(NEVER);
        End gone = new End(NEVER);
        End successor = new End(NEVER);
        assertThat(a.links.send(member(gone.id(), successor.member.port()), 0, NOTHING, 0, NOTHING, 0))
                .isTrue();

        await().until(() -> a.resets.contains(gone.id()));
        assertThat(successor.senders).isEmpty();
    }

    @Test
    void aBrokenLinkIsReportedAndDialledAgain() {
        End a = new End(NEVER);
        End b = connected(a);
        b.accepted.remove().close().syncUninterruptibly();
        await().until(() -> a.resets.contains(b.id()));
        assertThat(a.send(b, new byte[] {2})).isTrue();
        await().until(() -> b.messages.size() == 2);

        b.close();
        await().until(() -> !a.send(b, NOTHING));
    }

    @Test
    void aCallCanBeRecalledUntilItLeaves() {
        End a = new End(NEVER);
        End b = connected(a);
        Recallable arrived = a.links.sendCall(b.member, 0, NOTHING, new byte[] {1});
        await().until(() -> b.messages.size() == 2);
        assertThat(arrived.recall()).isFalse();

        b.accepted.element().config().setAutoRead(false);
        a.send(b, new byte[64 << 20]);
        await().until(() -> a.links.queuedBytes() > 0);
        Recallable behindBacklog = a.links.sendCall(b.member, 0, NOTHING, new byte[] {2});
        a.links.sendCall(b.member, 0, NOTHING, new byte[] {3});
        boolean recalled = behindBacklog.recall();
        b.accepted.element().config().setAutoRead(true);
        await().until(() -> b.messages.stream().anyMatch(message -> message.length == 1 && message[0] == 3));
        assertThat(b.messages.size()).isEqualTo(recalled ? 4 : 5);

        End dead = new End(NEVER);
        dead.close();
        Recallable neverConnected = a.links.sendCall(dead.member, 0, NOTHING, new byte[] {4});
        await().until(() -> a.resets.contains(dead.id()));
        assertThat(neverConnected.recall()).isTrue();
    }

    @Test
    void aStoppedPeerOverflowsTheQueue() {
        End a = new End(NEVER);
        End b = connected(a);
        b.accepted.element().config().setAutoRead(false);
        // A message of this size is queued by reference, so the queue takes no memory.
        byte[] message = new byte[1 << 20];
        int taken = 0;
        while (taken < 10_000 && a.send(b, message)) {
            assertThat(a.links.queuedBytes()).isLessThan(PeerLinks.MAX_QUEUED_BYTES + (2 << 20));
            taken++;
        }

        assertThat(taken).isLessThan(10_000);
        await().until(() -> a.resets.contains(b.id()) && a.links.queuedBytes() == 0);
    }

    @Test
    void aLinkWithoutProgressIsReset() {
        End a = new End(Duration.ofSeconds(2));
        End b = connected(a);
        b.accepted.element().config().setAutoRead(false);
        assertThat(a.send(b, new byte[64 << 20])).isTrue();

        await().until(() -> a.resets.contains(b.id()) && a.links.queuedBytes() == 0);
    }

    @Test
    void theLinksOfANodeThatIsGoneAreClosedBothWays() {
        End a = new End(NEVER);
        End b = connected(a);
        End c = connected(a);
        b.send(a, NOTHING);
        await().until(() -> !a.messages.isEmpty());
        a.links.retain(List.of(a.id(), c.id()));

        await().until(() -> a.resets.contains(b.id()) && b.resets.contains(a.id()));
        assertThat(a.resets).doesNotContain(c.id());
    }

    private End connected(End from) {
        End to = new End(NEVER);
        assertThat(from.send(to, NOTHING)).isTrue();
        await().until(() -> !to.messages.isEmpty());
        return to;
    }

    private static Socket greet(End end, Hello hello) throws IOException {
        ByteBuf bytes = Unpooled.buffer().writeBytes(PeerLinks.PREAMBLE.getBytes(US_ASCII));
        hello.write(bytes);
        Socket socket = new Socket(LOOPBACK, end.member.port());
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(ByteBufUtil.getBytes(bytes));
        return socket;
    }

    private static ClusterMember member(UUID node, int port) {
        return new ClusterMember(
                UUID.randomUUID(), node, "127.0.0.1", port, "", "", Map.of(), ThisRelease.get(), null, false);
    }

    private LinkTokens newTokens() {
        UUID self = UUID.randomUUID();
        return new LinkTokens(
                self,
                node -> ends.get(self)
                        .tokens
                        .onIssued(node, ends.get(node).tokens.issuedTo(self)));
    }

    /** Two workers, a port and the links of one process. */
    private final class End implements PeerReader {
        final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
                2, Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
        final Queue<byte[]> messages = new ConcurrentLinkedQueue<>();
        final Queue<UUID> senders = new ConcurrentLinkedQueue<>();
        final Queue<UUID> resets = new ConcurrentLinkedQueue<>();
        final Queue<Channel> accepted = new ConcurrentLinkedQueue<>();
        final AtomicInteger batches = new AtomicInteger();

        /** By the number of messages that had come before. */
        final Map<Integer, Queue<byte[]>> previews = new ConcurrentHashMap<>();

        final AtomicInteger received = new AtomicInteger();
        final LinkTokens tokens;
        final PeerLinks links;
        final ClusterMember member;

        End(Duration timeout) {
            this(newTokens(), timeout);
        }

        End(LinkTokens tokens, Duration timeout) {
            this.tokens = tokens;
            links = new PeerLinks(
                    tokens,
                    null,
                    loops,
                    Epoll.isAvailable() ? EpollSocketChannel.class : NioSocketChannel.class,
                    allocator,
                    timeout,
                    node -> {
                        senders.add(node);
                        return this;
                    },
                    resets::add);
            Channel listener = new ServerBootstrap()
                    .group(loops)
                    .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                    .childOption(ChannelOption.ALLOCATOR, allocator)
                    .childHandler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel channel) {
                            accepted.add(channel);
                            channel.pipeline().addLast(new Preamble(links));
                        }
                    })
                    .bind(LOOPBACK, 0)
                    .syncUninterruptibly()
                    .channel();
            member = member(tokens.self(), ((InetSocketAddress) listener.localAddress()).getPort());
            ends.put(tokens.self(), this);
        }

        UUID id() {
            return member.node();
        }

        boolean send(End to, byte[] payload) {
            return links.send(to.member, 0, NOTHING, 0, payload, payload.length);
        }

        @Override
        public void preview(ByteBuffer buffer, int from, int to) {
            byte[] bytes = new byte[to - from];
            buffer.get(from, bytes);
            previews.computeIfAbsent(received.get(), first -> new ConcurrentLinkedQueue<>())
                    .add(bytes);
        }

        @Override
        public void onMessage(ByteBuffer message) {
            assertThat(message.isDirect() && message.order().equals(ByteOrder.BIG_ENDIAN))
                    .isTrue();
            byte[] bytes = new byte[message.remaining()];
            message.get(bytes);
            received.incrementAndGet();
            messages.add(bytes);
        }

        @Override
        public void endOfBatch() {
            batches.incrementAndGet();
        }

        void close() {
            links.close();
            loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
        }
    }

    private static final class Preamble extends ByteToMessageDecoder {
        private final PeerLinks links;

        Preamble(PeerLinks links) {
            this.links = links;
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            if (in.readableBytes() >= 3) {
                assertThat(in.readCharSequence(3, US_ASCII).toString()).isEqualTo(PeerLinks.PREAMBLE);
                links.accept(context.channel());
                context.pipeline().remove(this);
            }
        }
    }
}
