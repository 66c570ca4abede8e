package io.filbert.server.engine;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a request keeps between its steps, if its work in one partition is too long for one hold of the lock. A step ends
 * with {@link Outcome#UNFINISHED}. The next begins once that is committed, and the sockets have had their turn. Confined to
 * the request's worker.
 *
 * <p>If the partition moves in between, a request that has changed nothing starts again on the new owner. Any other is
 * sent there {@linkplain #shorten without the part that is done}.
 */
public abstract class Continuation {
    /** Whether a step has changed anything. */
    public boolean hasChanged;

    /** Whether its reply is a boolean that has to be true, whatever another owner says of the rest. */
    public boolean answersTrue;

    /** Whether the gathered items are a good reply if the request cannot go on. */
    public boolean mayEndEarly;

    /** Whether all that is left is to reply with the gathered items. */
    public boolean isComplete;

    /** Set by the executor, from a step's end until its commit is known to stand. */
    public boolean isInDoubt;

    private final List<Buffer> pieces = new ArrayList<>();
    private int gatheredBytes;

    /** Takes over whole frames, for a reply that is a list. */
    public final void gather(Buffer piece) {
        gatheredBytes += piece.length();
        pieces.add(piece.chargeTo(null));
    }

    /** Likewise the items of a response that is a list. */
    public final void gatherList(Buffer response) {
        gather(response.trimToList());
    }

    public final int gatheredBytes() {
        return gatheredBytes;
    }

    /** Completes it with what it has, if that is allowed. */
    public final boolean endEarly() {
        isComplete |= mayEndEarly && gatheredBytes > 0;
        return isComplete;
    }

    /**
     * Rewrites the request in place, so that it asks only for what is left, and returns by how many bytes its start has
     * moved. The next step may still be taken here.
     */
    public int shorten(MessageReader request) {
        return 0;
    }

    /** Makes the response that lists the gathered items. */
    public final Buffer respond(Worker worker, MessageType type, long correlationId) {
        HeapMessageWriter empty = new HeapMessageWriter();
        int itemsAt = empty.beginResponse(type, correlationId).begin().position();
        empty.end().endMessage();
        Buffer response = worker.engine.budget().allocate(empty.position() + gatheredBytes);
        response.append(empty.buffer(), 0, itemsAt);
        pieces.forEach(piece -> response.append(piece.bytes, piece.start, piece.end));
        response.append(empty.buffer(), itemsAt, empty.position());
        release();
        return response;
    }

    public final void release() {
        pieces.forEach(Buffer::release);
        pieces.clear();
        gatheredBytes = 0;
    }
}
