package io.filbert.server.net;

import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.executor.ReplySink;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.handler.ssl.SslHandler;

/** Writes a connection's replies to its socket. Confined to the connection's worker. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and listeners run either way.
final class ChannelSink implements ReplySink {
    /** The most that a connection has waiting to be flushed. It is not counted against the budget. */
    private static final int MAX_DEFERRED_BYTES = 4 << 10;

    private final Channel channel;
    private final Worker worker;
    private final Backlog backlog;
    private final BufferBudget budget;

    /** TLS lets go of a buffer at once, so only a write's promise tells whether the client has taken it. */
    private final boolean encrypts;

    private final Runnable flush = this::flush;
    private boolean flushIsDue;
    private int unfinishedWrites;
    private long finishedWrites;

    ChannelSink(Channel channel, Worker worker, Backlog backlog, BufferBudget budget) {
        this.worker = worker;
        this.channel = channel;
        this.backlog = backlog;
        this.budget = budget;
        encrypts = channel.pipeline().get(SslHandler.class) != null;
    }

    @Override
    public void send(Outbox outbox) {
        if (sendLater(outbox)) {
            return;
        }
        // Nearly always the socket takes everything at once. Where it may not, a copy of the right size costs less.
        ByteBuf lent = unfinishedWrites == 0 && !encrypts && !budget.isTight() ? outbox.lend() : null;
        if (lent == null) {
            send(outbox.cut(0).chargeTo(backlog.replies));
            return;
        }
        channel.writeAndFlush(lent, channel.voidPromise());
        Buffer stuck = outbox.reclaim();
        if (stuck != null) {
            releaseAfter(Unpooled.EMPTY_BUFFER, stuck.chargeTo(backlog.replies));
        }
    }

    @Override
    public void send(Buffer buffer) {
        releaseAfter(buffer.retainContent(), buffer);
    }

    boolean isWaitingForClient() {
        return unfinishedWrites > 0;
    }

    /** A number that changes whenever the client takes some of the bytes that had to wait. */
    long progress() {
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        return (finishedWrites << Integer.SIZE)
                + (queue == null ? 0 : queue.currentProgress() - (encrypts ? queue.totalPendingWriteBytes() : 0));
    }

    /**
     * Leaves a few replies to be sent when the worker has read from all its sockets. Sends that follow one another find
     * the kernel's code in the cache and their clients awake.
     */
    private boolean sendLater(Outbox outbox) {
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        boolean few =
                !encrypts && queue != null && queue.totalPendingWriteBytes() + outbox.position() <= MAX_DEFERRED_BYTES;
        ByteBuf lent = few ? outbox.lend() : null;
        if (lent == null) {
            return false;
        }
        try {
            channel.write(
                    budget.allocator().directBuffer(lent.readableBytes()).writeBytes(lent), channel.voidPromise());
        } finally {
            lent.release();
        }
        if (!flushIsDue) {
            flushIsDue = true;
            worker.execute(flush);
        }
        return true;
    }

    private void flush() {
        flushIsDue = false;
        channel.flush();
    }

    private void releaseAfter(ByteBuf write, Buffer buffer) {
        unfinishedWrites++;
        channel.writeAndFlush(write).addListener(done -> {
            unfinishedWrites--;
            finishedWrites++;
            buffer.release();
        });
    }
}
