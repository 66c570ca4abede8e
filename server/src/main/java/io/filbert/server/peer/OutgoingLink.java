package io.filbert.server.peer;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.table.ClusterMember;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One ordered stream of messages to another process. Any thread appends to its queue, and the first to do so wakes the
 * link's event loop, which writes all that has gathered by the end of its turn with one system call. Netty gets the
 * next batch only when the socket has taken the last, so a backlog stays densely packed in the queue.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class OutgoingLink implements Dial.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLinks.class);
    private static final int BATCH_BYTES = 1 << 20;
    private static final long REDIAL_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private enum State {
        OPEN,
        /** A dial has just failed. */
        RESTING,
        /** The queue has overflowed, and the loop is about to reset the link. */
        BROKEN,
        CLOSED
    }

    private final PeerLinks links;
    private final EventLoop loop;
    private final ClusterMember to;
    private final int lane;
    private final Runnable flushTask = this::flush;

    // Guarded by this.
    private final SendQueue queue;
    private final WaitingCalls calls = new WaitingCalls(this);
    private State state = State.OPEN;
    private long restEndNanos;

    /** The loop will come back to the queue without being woken. */
    private boolean flushDue;

    // Confined to the loop.
    private final List<ByteBuf> batch = new ArrayList<>();
    private @Nullable Dial dial;
    private @Nullable Channel channel;

    /** Set while the socket has not taken the whole batch. */
    private @Nullable Future<?> stallDeadline;

    private volatile int stalledBytes;

    OutgoingLink(PeerLinks links, EventLoop loop, ClusterMember to, int lane) {
        this.links = links;
        this.loop = loop;
        this.to = to;
        this.lane = lane;
        queue = new SendQueue(links.allocator);
    }

    /** Queues header, payload and tail as one message. */
    boolean send(byte[] header, int headerLength, byte[] payload, int payloadLength, @Nullable ByteBuf tail) {
        boolean queued;
        synchronized (this) {
            if (!isOpen()) {
                return false;
            }
            queued = append(header, headerLength, payload, payloadLength, tail);
            if (!queued) {
                state = State.BROKEN;
                discardQueued();
            } else if (flushDue) {
                return true;
            }
            flushDue = true;
        }
        if (queued) {
            onLoop(flushTask);
        } else {
            LOG.warn("Resetting the link to {}, for whose backlog there is no more room", to);
            onLoop(() -> reset("its queue overflowed"));
        }
        return queued;
    }

    /** Queues a call, or returns null if the link is down or has no room for it now. */
    Links.@Nullable Recallable sendCall(byte[] header, byte[] payload) {
        Links.Recallable call;
        synchronized (this) {
            if (!isOpen() || !hasRoomFor(header.length + payload.length)) {
                return null;
            }
            call = calls.add(header, payload);
            if (flushDue) {
                return call;
            }
            flushDue = true;
        }
        onLoop(flushTask);
        return call;
    }

    synchronized long queuedBytes() {
        return queue.bytes() + calls.bytes() + stalledBytes;
    }

    /** Drops what is queued, and all that is sent later. */
    void close() {
        boolean used;
        synchronized (this) {
            used = flushDue;
            state = State.CLOSED;
            discardQueued();
        }
        onLoop(() -> {
            if (used || dial != null) {
                reset("the member is gone");
            }
        });
    }

    @Override
    public void onLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException workersEnded) {
            synchronized (this) {
                state = State.CLOSED;
                discardQueued();
            }
        }
    }

    @Override
    public void onConnected(Channel connected) {
        channel = connected;
        flush();
    }

    /** On the loop: gives up the connection and the queue. The next message dials again. */
    @Override
    public void reset(String reason) {
        LOG.debug("The link to {} is reset: {}", to, reason);
        if (dial != null) {
            dial.end();
        }
        endStall();
        synchronized (this) {
            discardQueued();
            flushDue = false;
            restEndNanos = System.nanoTime() + REDIAL_DELAY_NANOS;
            if (state != State.CLOSED) {
                state = channel == null ? State.RESTING : State.OPEN;
            }
        }
        dial = null;
        channel = null;
        links.onReset(to.node());
    }

    private boolean isOpen() {
        if (state == State.RESTING && System.nanoTime() - restEndNanos >= 0) {
            state = State.OPEN;
        }
        return state == State.OPEN;
    }

    private synchronized boolean isFlushDue() {
        return flushDue && state == State.OPEN;
    }

    private boolean hasRoomFor(int bytes) {
        return queue.bytes() + calls.bytes() + bytes <= PeerLinks.MAX_QUEUED_BYTES;
    }

    private void discardQueued() {
        queue.clear();
        calls.clear();
    }

    private synchronized boolean queueCalls() {
        try {
            calls.moveTo(queue);
            return true;
        } catch (OutOfMemoryError e) {
            state = State.BROKEN;
            return false;
        }
    }

    private boolean append(byte[] header, int headerLength, byte[] payload, int payloadLength, @Nullable ByteBuf tail) {
        int tailLength = tail == null ? 0 : tail.readableBytes();
        if (!hasRoomFor(headerLength + payloadLength + tailLength)) {
            return false;
        }
        try {
            queue.add(header, headerLength, payload, payloadLength, tail);
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    private void flush() {
        Channel out = channel;
        if (out == null) {
            if (dial == null && isFlushDue()) {
                dial = new Dial(links, this, loop, to, lane, 0);
                dial.start();
            }
            return;
        }
        if (stallDeadline != null) {
            return;
        }
        if (!queueCalls()) {
            reset("there is no memory for its queue");
            return;
        }
        int bytes;
        boolean more;
        synchronized (this) {
            bytes = queue.take(batch, BATCH_BYTES);
            more = queue.bytes() + calls.bytes() > 0;
            flushDue = more;
        }
        for (int i = 0; i < batch.size(); i++) {
            out.write(batch.get(i), out.voidPromise());
        }
        batch.clear();
        out.flush();

        ChannelOutboundBuffer unsent = out.unsafe().outboundBuffer();
        if (channel != null && unsent != null && !unsent.isEmpty()) {
            stall(out, bytes);
        } else if (more) {
            onLoop(flushTask);
        }
    }

    private void stall(Channel out, int bytes) {
        stalledBytes = bytes;
        Future<?> deadline = loop.schedule(() -> reset("it takes nothing"), links.timeoutMillis, TimeUnit.MILLISECONDS);
        stallDeadline = deadline;
        out.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(done -> {
            if (done.isSuccess() && deadline == stallDeadline) {
                endStall();
                onLoop(flushTask);
            }
        });
    }

    private void endStall() {
        if (stallDeadline != null) {
            stallDeadline.cancel(false);
            stallDeadline = null;
            stalledBytes = 0;
        }
    }
}
