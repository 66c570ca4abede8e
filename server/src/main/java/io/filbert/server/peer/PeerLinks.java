package io.filbert.server.peer;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.server.security.Tls;
import io.filbert.server.thread.Daemons;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The links that carry backups, copies and forwarded calls. To each peer there is one lane for each worker, up to
 * {@link #MAX_LANES}, and a partition always takes the same lane. {@link Hello} shows the bytes. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
public final class PeerLinks implements AutoCloseable {
    /** The first bytes of a link, which tell it from the other users of the client port. */
    public static final String PREAMBLE = "FPL";

    public static final int MAX_MESSAGE_BYTES = 257 << 20;

    /** More lanes would spread the work wider, but make each batch smaller. */
    static final int MAX_LANES = 4;

    /** For each lane: room for the largest message, and for the replication window behind it. */
    static final long MAX_QUEUED_BYTES = 384 << 20;

    private static final int CONNECT_TIMEOUT_MILLIS = 2000;
    private static final int MAX_WAITING_DIALS = 4096;

    private record Lane(UUID node, int number) {}

    final @Nullable Tls tls;
    final LinkTokens tokens;
    final ByteBufAllocator allocator;
    final int timeoutMillis;

    private final List<EventLoop> loops = new ArrayList<>();
    private final Class<? extends SocketChannel> channelClass;
    private final Function<UUID, PeerReader> newReader;
    private final Consumer<UUID> onLinkReset;
    private final ThreadPoolExecutor dialler;
    private final Watches watches;
    private final Map<UUID, OutgoingLink[]> outgoing = new ConcurrentHashMap<>();
    private final Map<Lane, Channel> incoming = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** The loop of the next link. Guarded by {@link #loops}. */
    private int nextLoop;

    /**
     * The callbacks run on workers, without a lock.
     *
     * @param failureTimeout how long a handshake may take, or a link make no progress
     * @param onLinkReset is told, afterwards, that messages to a node may have been lost
     */
    public PeerLinks(
            LinkTokens tokens,
            @Nullable Tls tls,
            EventLoopGroup group,
            Class<? extends SocketChannel> channelClass,
            ByteBufAllocator allocator,
            Duration failureTimeout,
            Function<UUID, PeerReader> newReader,
            Consumer<UUID> onLinkReset) {
        this.tokens = tokens;
        this.tls = tls;
        this.channelClass = channelClass;
        this.allocator = allocator;
        this.newReader = newReader;
        this.onLinkReset = onLinkReset;
        timeoutMillis = (int) Math.min(failureTimeout.toMillis(), Integer.MAX_VALUE);
        group.forEach(loop -> loops.add((EventLoop) loop));
        // A dial whose task is discarded ends at its deadline.
        dialler = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MAX_WAITING_DIALS),
                new Daemons("filbert-dialler"),
                new ThreadPoolExecutor.DiscardPolicy());
        watches = new Watches(this, loops.get(0));
    }

    public Watches watches() {
        return watches;
    }

    /** Takes over a connection whose preamble has been consumed. Its read buffers are not kept, so may be shared. */
    public void accept(Channel channel) {
        channel.pipeline().addLast(new IncomingLink(this, channel));
    }

    /** As {@code Links.send}. */
    public boolean send(
            ClusterMember to, int partition, byte[] header, int headerLength, byte[] payload, int payloadLength) {
        // A copy that failed half-way would spoil the stream.
        Objects.checkFromToIndex(0, headerLength, header.length);
        Objects.checkFromToIndex(0, payloadLength, payload.length);
        checkLength(headerLength, payloadLength);
        return !closed && laneTo(to, partition).send(header, headerLength, payload, payloadLength, null);
    }

    /** Sends a payload from outside the Java heap. It must not change, and the caller keeps its reference. */
    public boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload) {
        checkLength(header.length, payload.readableBytes());
        return !closed && laneTo(to, partition).send(header, header.length, header, 0, payload);
    }

    /** As {@code Links.sendCall}. */
    public Links.@Nullable Recallable sendCall(ClusterMember to, int partition, byte[] header, byte[] payload) {
        checkLength(header.length, payload.length);
        return closed ? null : laneTo(to, partition).sendCall(header, payload);
    }

    /** Closes the links to and from all other nodes. A later message to one of them dials again. */
    public void retain(Collection<UUID> nodes) {
        outgoing.forEach((node, lanes) -> {
            if (!nodes.contains(node) && outgoing.remove(node, lanes)) {
                for (OutgoingLink link : lanes) {
                    link.close();
                }
            }
        });
        incoming.forEach((lane, channel) -> {
            if (!nodes.contains(lane.node)) {
                channel.close();
            }
        });
    }

    /** The bytes that wait for a connection or for room in a socket. */
    public long queuedBytes() {
        long bytes = 0;
        for (OutgoingLink[] lanes : outgoing.values()) {
            for (OutgoingLink link : lanes) {
                bytes += link.queuedBytes();
            }
        }
        return bytes;
    }

    public long queuedBytes(UUID node) {
        OutgoingLink[] lanes = outgoing.get(node);
        long bytes = 0;
        for (int lane = 0; lanes != null && lane < lanes.length; lane++) {
            bytes += lanes[lane].queuedBytes();
        }
        return bytes;
    }

    /** Drops what is queued, and reports no more resets. */
    @Override
    public void close() {
        closed = true;
        retain(Set.of());
        dialler.shutdownNow();
    }

    Bootstrap bootstrap(EventLoop loop) {
        Bootstrap bootstrap = new Bootstrap()
                .group(loop)
                .channel(channelClass)
                .disableResolver()
                .option(ChannelOption.ALLOCATOR, allocator)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS);
        if (channelClass == EpollSocketChannel.class) {
            // Bytes that the socket has taken can be stuck too.
            bootstrap.option(EpollChannelOption.TCP_USER_TIMEOUT, timeoutMillis);
        }
        return bootstrap;
    }

    /** Runs what may wait for DNS or start a thread. */
    void offWorkers(Runnable task) {
        dialler.execute(task);
    }

    /** Makes the channel its lane's connection, and returns the one that it replaces. */
    @Nullable
    Channel register(Hello hello, Channel channel) {
        Lane lane = new Lane(hello.from(), hello.lane());
        Channel previous = incoming.put(lane, channel);
        channel.closeFuture().addListener(done -> incoming.remove(lane, channel));
        if (closed) {
            channel.close();
        }
        return previous;
    }

    PeerReader newReader(UUID fromNode) {
        return newReader.apply(fromNode);
    }

    void onReset(UUID node) {
        if (!closed) {
            onLinkReset.accept(node);
        }
    }

    private static void checkLength(int headerLength, int payloadLength) {
        if (payloadLength > MAX_MESSAGE_BYTES - headerLength) {
            throw new IllegalArgumentException("A message may have at most " + MAX_MESSAGE_BYTES + " bytes");
        }
    }

    private OutgoingLink laneTo(ClusterMember to, int partition) {
        OutgoingLink[] lanes = outgoing.get(to.node());
        if (lanes == null) {
            lanes = outgoing.computeIfAbsent(to.node(), node -> newLanes(to));
        }
        return lanes[Math.floorMod(partition, lanes.length)];
    }

    private OutgoingLink[] newLanes(ClusterMember to) {
        OutgoingLink[] lanes = new OutgoingLink[Math.min(loops.size(), MAX_LANES)];
        synchronized (loops) {
            for (int lane = 0; lane < lanes.length; lane++) {
                lanes[lane] = new OutgoingLink(this, loops.get(nextLoop), to, lane);
                nextLoop = (nextLoop + 1) % loops.size();
            }
        }
        return lanes;
    }
}
