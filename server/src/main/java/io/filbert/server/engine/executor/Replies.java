package io.filbert.server.engine.executor;

import io.filbert.protocol.Frames;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Worker;
import org.jspecify.annotations.Nullable;

/**
 * Moves one connection's replies through a worker's outbox. Since all the worker's connections share that, whoever
 * writes to it must {@link #flush} before returning to the event loop.
 */
public final class Replies {
    /** A finished reply up to this size is copied into the outbox, to share a write with others. */
    private static final int MAX_COPIED_BYTES = 32 << 10;

    private final Worker worker;
    private final Outbox out;
    private final Backlog backlog;
    private final ReplySink sink;

    /** Null unless an authenticated client gets these replies. */
    public @Nullable RefusalLog refusals;

    Replies(Worker worker, Backlog backlog, ReplySink sink) {
        this.worker = worker;
        this.backlog = backlog;
        this.sink = sink;
        out = worker.outbox;
    }

    /** Takes the reply that begins at {@code mark} out of the outbox. */
    Buffer cut(int mark) {
        return out.cut(mark).chargeTo(backlog.replies);
    }

    /** Gives a reply, or a part of one, to its caller if it has one, and else to the client. */
    public void deliver(Buffer reply, @Nullable Caller caller) {
        if (caller != null) {
            caller.replied(reply);
        } else if (reply.length() <= MAX_COPIED_BYTES) {
            out.append(reply.bytes, reply.start, reply.length());
            reply.release();
            flushIfLarge();
        } else {
            flush();
            sink.send(reply.chargeTo(backlog.replies));
        }
    }

    public void error(long correlationId, RequestException error, @Nullable Caller caller) {
        int mark = out.position();
        out.error(correlationId, error);
        worker.stats.countError(error.code());
        log(correlationId, error);
        if (caller != null) {
            caller.replied(cut(mark));
        }
    }

    /** Logs a whole reply of another member if it is a refusal. That member has counted it, but knows no client. */
    public void noteForwarded(Buffer reply) {
        if (refusals != null && reply.bytes.getInt(reply.start + Frames.TYPE_OFFSET) == 0) {
            log(reply.asResponse().correlationId(), RequestException.read(reply.asResponse()));
        }
    }

    private void log(long correlationId, RequestException error) {
        if (refusals != null) {
            refusals.add(correlationId, error);
        }
    }

    public void flushIfLarge() {
        if (out.isHalfFull()) {
            flush();
        }
    }

    public void flush() {
        try {
            if (out.position() > 0) {
                sink.send(out);
            }
        } finally {
            // What stayed would go to the worker's next connection.
            out.clear();
        }
    }
}
