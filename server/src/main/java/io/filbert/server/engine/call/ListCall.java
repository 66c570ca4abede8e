package io.filbert.server.engine.call;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call that returns a list, which it gathers in pieces. Confined to the connection's worker. */
public class ListCall extends Call {
    /** Smaller pieces are copied together, since each costs the budget more than its bytes. */
    private static final int SMALL_BYTES = 4 << 10;

    private static final int JOINED_BYTES = 64 << 10;

    /** So few are not worth it. */
    private static final int MIN_PIECES_TO_JOIN = 16;

    private final List<Buffer> pieces = new ArrayList<>();
    private @Nullable Buffer joined;

    private long bytes;

    public ListCall(Session session, MessageType type, long correlationId) {
        super(session, type, correlationId);
    }

    public boolean isEmpty() {
        return bytes == 0;
    }

    /** Takes whole frames over. */
    public void add(Buffer piece) {
        if (hasFailed()) {
            piece.release();
            return;
        }
        bytes += piece.length();
        keep(piece.chargeTo(null));
        if (bytes > session.worker.outbox.maxReplyBytes()) {
            fail(session.worker.outbox.resultTooLarge());
        } else if (session.engine.budget().isAboveFree(bytes)
                && session.engine.budget().isTight()) {
            // Calls that waited here, each holding half a result, could wait for each other for ever.
            fail(new RequestException(
                    ErrorCode.OVERLOAD, "The member's network buffers are full; try again, or use an iterator"));
        }
    }

    @Override
    public final void fail(Buffer reply) {
        super.fail(reply);
        pieces.forEach(Buffer::release);
        pieces.clear();
    }

    /** Sends the list and what {@code rest} adds to it, or the error. */
    public final void respondWithList(Consumer<MessageWriter> rest) {
        respondWithList(fixed -> {}, rest);
    }

    /** Likewise for a response that has a fixed part. */
    public final void respondWithList(Consumer<MessageWriter> fixed, Consumer<MessageWriter> rest) {
        respond(out -> {
            fixed.accept(out);
            out.begin();
            pieces.forEach(session::send);
            rest.accept(out.end());
        });
    }

    private void keep(Buffer piece) {
        if (piece.length() > SMALL_BYTES || pieces.size() < MIN_PIECES_TO_JOIN) {
            pieces.add(piece);
            return;
        }
        if (joined == null || joined.capacity() - joined.end < piece.length()) {
            joined = session.engine.budget().allocate(JOINED_BYTES);
            pieces.add(joined);
        }
        joined.append(piece.bytes, piece.start, piece.end);
        piece.release();
    }
}
