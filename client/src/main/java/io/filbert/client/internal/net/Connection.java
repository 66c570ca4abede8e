package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.protocol.Frames;
import io.filbert.protocol.FramingException;
import io.filbert.protocol.HostPort;
import io.filbert.protocol.MessageType;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** One socket to one member, from the attempt to connect until it is closed. Confined to the I/O thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is noticed.
final class Connection extends ChannelInboundHandlerAdapter {
    private static final byte[] PREAMBLE = {'C', 'P', '2'};

    /** Calls that are queued together are gathered in buffers of this size. */
    private static final int BATCH_BYTES = 64 << 10;

    private static final long PING_NANOS = SECONDS.toNanos(1);

    final HostPort address;
    final View view = new View();
    final long openedNanos = System.nanoTime();

    /** Null until the member has accepted the client. */
    Handshake.@Nullable Welcome welcome;

    private final Invoker invoker;
    private final MessageBuffer in = new MessageBuffer();

    /** In the order sent. Ids are consecutive, so in an open-addressed table each removal would walk all the others. */
    private final Map<Long, Call> inFlight = new LinkedHashMap<>();

    private final Map<Long, Consumer<Message>> listeners = new HashMap<>();
    private @Nullable Channel channel;
    private @Nullable ByteBuf out;
    private long heardNanos = openedNanos;
    private long pingedNanos = openedNanos;
    private boolean closed;

    Connection(Invoker invoker, HostPort address) {
        this.invoker = invoker;
        this.address = address;
    }

    void open(InetSocketAddress resolved, Runnable whenConnected) {
        if (closed || resolved.isUnresolved()) {
            close("the host is unknown");
            return;
        }
        ChannelFuture connecting = new Bootstrap()
                .group(invoker.loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .handler(this)
                .connect(resolved);
        channel = connecting.channel();
        connecting.addListener(done -> {
            if (done.isSuccess()) {
                secure(connecting.channel());
                room(PREAMBLE.length).writeBytes(PREAMBLE);
                whenConnected.run();
            } else {
                close(describe(Objects.requireNonNullElse(done.cause().getCause(), done.cause())));
            }
        });
    }

    /** Queues a call until {@link #flush}, and returns its correlation id. */
    long write(Call call) {
        ByteBuf batch = room(call.request.position());
        int at = batch.writerIndex();
        batch.writeBytes(call.request.array(), 0, call.request.position());
        long id = ++invoker.lastCorrelationId;
        batch.setLongLE(at + Frames.CORRELATION_ID_OFFSET, id);
        inFlight.put(id, call);
        return id;
    }

    void flush() {
        if (out != null) {
            ByteBuf batch = out;
            out = null;
            requireNonNull(channel).writeAndFlush(batch);
        }
    }

    /** Sends a call of the client's own, which is neither repeated nor timed. {@code then} gets a reply or a failure. */
    long ask(Call call, BiConsumer<@Nullable Message, @Nullable Throwable> then) {
        call.pinned = true;
        call.request.endMessage();
        call.whenComplete((reply, failure) -> {
            try {
                then.accept(reply, failure);
            } catch (RuntimeException e) {
                close(describe(e));
            }
        });
        if (closed) {
            invoker.lost(call, "the connection is closed");
            return 0;
        }
        long id = write(call);
        flush();
        return id;
    }

    /** Passes on the events of the call with this id. */
    void listen(long id, Consumer<Message> listener) {
        listeners.put(id, listener);
    }

    void forget(long id) {
        listeners.remove(id);
    }

    /** Ends the calls whose time is over, and finds out whether the member is still there. */
    void tick(long nowNanos) {
        // A write waits for a lock for as long as its member shows signs of life.
        long aliveUntilNanos =
                heardNanos + Math.max(invoker.settings.callTimeout().toNanos(), 2 * PING_NANOS);
        for (Call call : inFlight.values()) {
            if (call.mayMeetLock() && aliveUntilNanos - call.deadlineNanos > 0) {
                call.deadlineNanos = aliveUntilNanos;
            }
        }
        List<Call> late = new ArrayList<>();
        inFlight.values().removeIf(call -> !call.pinned && nowNanos - call.deadlineNanos > 0 && late.add(call));
        late.forEach(call -> invoker.timedOut(call, address));
        long timeoutNanos = invoker.settings.heartbeatTimeout().toNanos();
        boolean awaitsPing = pingedNanos - heardNanos > 0;
        // Silence counts from a ping, so a pause of this process is not taken for one of the member.
        if (awaitsPing && nowNanos - pingedNanos > timeoutNanos) {
            close("silent for " + invoker.settings.heartbeatTimeout().toMillis() + " ms");
        } else if (welcome != null && !awaitsPing && nowNanos - pingedNanos > PING_NANOS) {
            pingedNanos = nowNanos;
            ask(new Call(MessageType.CLIENT_PING), (reply, failure) -> {});
        }
    }

    boolean isClosed() {
        return closed;
    }

    void close(String reason) {
        if (closed) {
            return;
        }
        closed = true;
        if (out != null) {
            out.release();
            out = null;
        }
        if (channel != null) {
            channel.close();
        }
        invoker.connections.closed(this, reason);
        List<Call> unanswered = new ArrayList<>(inFlight.values());
        inFlight.clear();
        unanswered.forEach(call -> invoker.lost(call, "the connection to " + address + " has ended (" + reason + ")"));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object received) {
        ByteBuf bytes = (ByteBuf) received;
        try {
            in.add(bytes);
        } finally {
            bytes.release();
        }
        heardNanos = System.nanoTime();
        for (Message message; !closed && (message = in.next()) != null; ) {
            long id = message.reader.correlationId();
            if (message.isEvent()) {
                Consumer<Message> listener = listeners.get(id);
                if (listener != null) {
                    listener.accept(message);
                }
            } else {
                // The error is read first, so that one that is malformed leaves the call to end with the connection.
                RemoteError error = message.reader.isError() ? RemoteError.read(message.reader) : null;
                Call call = inFlight.remove(id);
                if (call != null) {
                    invoker.answered(call, message, error);
                }
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close(
                welcome == null
                        ? "closed before its answer; do both sides have TLS on, or both off?"
                        : "closed by the other side");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close(cause.getCause() instanceof SSLException tls ? "TLS has failed: " + tls.getMessage() : describe(cause));
    }

    private void secure(Channel connected) {
        SSLContext context = invoker.settings.tls();
        if (context != null) {
            SSLEngine engine = context.createSSLEngine(address.host(), address.port());
            engine.setUseClientMode(true);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm(invoker.settings.verifyHostnames() ? "HTTPS" : null);
            engine.setSSLParameters(parameters);
            SslHandler handler = new SslHandler(engine);
            handler.setHandshakeTimeoutMillis(0); // The attempt as a whole has a time-out.
            connected.pipeline().addFirst(handler);
        }
    }

    private ByteBuf room(int bytes) {
        if (out != null && out.readableBytes() + bytes > BATCH_BYTES) {
            requireNonNull(channel).write(out);
            out = null;
        }
        if (out == null) {
            out = requireNonNull(channel).alloc().ioBuffer(Math.max(bytes, BATCH_BYTES / 8));
        }
        return out;
    }

    private static String describe(Throwable cause) {
        return cause instanceof FramingException
                ? "it sent " + cause.getMessage() + ", so it may be no member"
                : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
