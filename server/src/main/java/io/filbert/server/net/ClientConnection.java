package io.filbert.server.net;

import io.filbert.failure.Fatal;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.FramingException;
import io.filbert.protocol.MessageScanner;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Worker;
import io.filbert.server.security.Lobby;
import io.filbert.server.security.RareWarning;
import io.filbert.server.sizing.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts a client's bytes into messages for its {@link Session}, in place where it can, and stops reading while the client
 * has too much waiting in the member. Confined to its worker.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
final class ClientConnection extends ChannelInboundHandlerAdapter {
    static final int MAX_MESSAGE_BYTES_BEFORE_AUTHENTICATION = 4096;

    static final int MAX_SECONDS_TO_AUTHENTICATE = 30;
    private static final int MAX_SILENT_SECONDS = 300;

    /** While buffers are scarce, a client may hold some for this long without sending or taking a byte. */
    private static final int MAX_STALLED_SECONDS = 10;

    private static final long RETRY_MILLIS = 10;
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocateDirect(0);
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    private static final RareWarning OF_STRANGERS = new RareWarning(LOG);

    private final Channel channel;
    private final Worker worker;
    private final ReadBuffer readBuffer;
    private final BufferBudget budget;
    private final Backlog backlog;
    private final Leftover leftover;
    private final Fragments fragments;
    private final ChannelSink sink;
    private final Session session;
    private final Future<?> watchdog;

    private MessageScanner scanner = new MessageScanner();

    /** The request that has been refused for its size, until its last byte has come. */
    private @Nullable Oversized oversized;

    private boolean paused;
    private boolean closed;
    private long reads;
    private long lastProgress;
    private int silentSeconds;
    private boolean inLobby = true;
    private int ageSeconds;

    ClientConnection(Channel channel, Worker worker, ReadBuffer readBuffer, BufferBudget budget) {
        this.channel = channel;
        this.worker = worker;
        this.readBuffer = readBuffer;
        this.budget = budget;
        backlog = new Backlog(budget);
        leftover = new Leftover(budget);
        fragments = new Fragments(budget);
        sink = new ChannelSink(channel, worker, backlog, budget);
        session = new Session(
                worker,
                backlog,
                sink,
                channel.remoteAddress() instanceof InetSocketAddress remote
                        ? remote.getAddress()
                        : InetAddress.getLoopbackAddress(),
                () -> channel.flush().close());
        watchdog = channel.eventLoop().scheduleWithFixedDelay(this::checkEverySecond, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf read = (ByteBuf) message;
        reads++;
        try {
            serve(readBuffer.viewOf(read), read.readerIndex(), read.writerIndex());
        } finally {
            read.release();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        closed = true;
        watchdog.cancel(false);
        session.close();
        leftover.release();
        fragments.release();
        budget.endOverdraft(this);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Fatal.stopIfFatal(cause);
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.error("Closing the connection from {}", channel.remoteAddress(), cause);
        }
        closed = true;
        channel.flush().close();
    }

    /** Serves what is left over and then the new bytes, as far as the connection is allowed to. */
    private void serve(ByteBuffer bytes, int start, int end) {
        if (closed) {
            return;
        }
        worker.wake();
        try {
            int from = serveLeftover(bytes, start, end);
            if (leftover.length() == 0) {
                from = serveMessages(bytes, from, end);
            }
            if (from < end) {
                leftover.append(bytes, from, end);
            }
        } catch (FramingException e) {
            session.flush();
            close("it sent " + e.getMessage());
            return;
        } finally {
            session.flush();
        }
        if (!paused && (mustWait() || !makeRoomToRead())) {
            pause();
        }
    }

    /** Completes a message that an earlier read began, copying no more of the new bytes than it needs. */
    private int serveLeftover(ByteBuffer bytes, int start, int end) {
        int from = start;
        for (Buffer left; (left = leftover.bytes()) != null; ) {
            left.start = serveMessages(left.bytes, left.start, left.end);
            leftover.trim();
            if (leftover.length() == 0 || from == end || paused) {
                break;
            }
            boolean manyFrames = leftover.length() > Backlog.FREE_BYTES && !scanner.knowsLength();
            int to = manyFrames ? end : Math.min(end, from + scanner.neededBytes() - leftover.length());
            leftover.append(bytes, from, to);
            from = to;
        }
        return from;
    }

    /** Returns the position of the first message that was not served. */
    private int serveMessages(ByteBuffer bytes, int start, int end) {
        int from = start;
        int maxRequestBytes = maxRequestBytes();
        boolean betweenBatches = true;
        try {
            while (from < end && !paused) {
                if (oversized != null) {
                    from = oversized.skip(bytes, from, end);
                    oversized = oversized.hasEnded() ? null : oversized;
                    continue;
                }
                if (betweenBatches && mustWait()) {
                    pause();
                    break;
                }
                int length = scanner.scan(bytes, from, end, maxMessageBytes());
                if ((length == MessageScanner.INCOMPLETE ? scanner.neededBytes() : length) > maxRequestBytes) {
                    refuseOversized(bytes, from, end);
                    continue;
                }
                if (length == MessageScanner.INCOMPLETE) {
                    break;
                }
                boolean whole =
                        (bytes.getShort(from + Frames.FLAGS_OFFSET) & Frames.UNFRAGMENTED) == Frames.UNFRAGMENTED;
                betweenBatches =
                        whole ? session.receive(bytes, from, from + length) : serveFragment(bytes, from, from + length);
                from += length;
                if (betweenBatches) {
                    session.executeBatch();
                }
            }
        } finally {
            session.executeBatch();
        }
        if (inLobby && session.isAuthenticated()) {
            inLobby = false;
            Lobby.leave(channel);
        }
        return from;
    }

    private void refuseOversized(ByteBuffer bytes, int from, int to) {
        if (!Oversized.canBeAnswered(bytes, from, to)) {
            throw new FramingException("a message of more than " + maxRequestBytes() + " bytes");
        }
        session.refuse(
                bytes.getLong(from + Frames.CORRELATION_ID_OFFSET),
                new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT,
                        "The request is too large: the members' memory allows values, and batches of them, of at most "
                                + Sizes.rounded(budget.maxValueBytes())));
        oversized = new Oversized();
        scanner = new MessageScanner();
    }

    private boolean serveFragment(ByteBuffer bytes, int from, int to) {
        if (!session.isAuthenticated()) {
            throw new FramingException("a fragment before authentication");
        }
        Buffer message = fragments.add(bytes, from, to, maxRequestBytes());
        if (message != null) {
            try {
                session.receive(message.bytes, message.start, message.end);
                session.executeBatch();
            } finally {
                message.release();
            }
        }
        return true;
    }

    private boolean mustWait() {
        return backlog.isFull() || !session.canBegin() || (budget.isAboveFree(backlog.bytes()) && budget.isTight());
    }

    /** Returns false if the budget has no room for more of a long message. */
    private boolean makeRoomToRead() {
        if (!budget.isAboveFree(leftover.length() + fragments.bytes())) {
            budget.endOverdraft(this);
            return true;
        }
        int total =
                scanner.knowsLength() ? scanner.neededBytes() : budget.shares().maxRequestBytes() + ReadBuffer.BYTES;
        int capacity = leftover.capacityWanted(total);
        // The next fragment can double the buffer of its message.
        if (!budget.admitsRequest(this, capacity + 2 * fragments.bytes())) {
            return false;
        }
        leftover.grow(capacity);
        return true;
    }

    private void pause() {
        paused = true;
        channel.config().setAutoRead(false);
        if (backlog.isFull()) {
            backlog.awaitRoom(() -> worker.execute(this::resume));
        } else {
            worker.after(RETRY_MILLIS, this::resume);
        }
    }

    private void resume() {
        paused = false;
        serve(NO_BYTES, 0, 0);
        if (!paused && !closed) {
            channel.config().setAutoRead(true);
        }
    }

    private int maxRequestBytes() {
        return MemoryBudget.requestBytesFor(budget.maxValueBytes());
    }

    /** Beyond this the connection is closed. A known client is told instead that its request is too large. */
    private int maxMessageBytes() {
        return session.isAuthenticated() ? Integer.MAX_VALUE : MAX_MESSAGE_BYTES_BEFORE_AUTHENTICATION;
    }

    private void checkEverySecond() {
        long progress = reads + sink.progress();
        // While the member makes the client wait, its silence is not the client's fault.
        boolean excused = paused && !sink.isWaitingForClient();
        silentSeconds = progress != lastProgress || excused ? 0 : silentSeconds + 1;
        lastProgress = progress;
        ageSeconds += session.canBegin() ? 1 : 0;
        boolean holdsBuffers = budget.isAboveFree(leftover.length() + fragments.bytes()) || sink.isWaitingForClient();
        if (!session.isAuthenticated() && ageSeconds > MAX_SECONDS_TO_AUTHENTICATE) {
            close("it did not authenticate within " + MAX_SECONDS_TO_AUTHENTICATE + " s");
        } else if (silentSeconds > MAX_SILENT_SECONDS) {
            close("it was silent for " + MAX_SILENT_SECONDS + " s");
        } else if (silentSeconds > MAX_STALLED_SECONDS && holdsBuffers && budget.isScarce()) {
            close("it stalled for " + MAX_STALLED_SECONDS + " s while holding buffers that others need");
        } else if (silentSeconds > 0 && leftover.length() == 0) {
            leftover.release();
        }
    }

    private void close(String reason) {
        String text = "Closing the connection from " + channel.remoteAddress() + ": " + reason;
        if (session.isAuthenticated()) {
            LOG.warn("{}", text);
        } else {
            OF_STRANGERS.warn(text);
        }
        closed = true;
        channel.flush().close();
    }
}
