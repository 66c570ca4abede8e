package io.filbert.cluster.port;

import java.nio.ByteBuffer;

/** Takes the messages of one incoming connection, on one thread at a time and without a lock. */
public interface PeerReader {
    /** The most messages that are previewed at a time. */
    int MAX_PREVIEWS = 64;

    /** Shows a message that is yet to come, in a range of a little-endian buffer. It is only a hint for the CPU's cache. */
    default void preview(ByteBuffer buffer, int from, int to) {}

    /** Says that the previewed messages come next. */
    default void endOfPreviews() {}

    /** Takes one whole message, between position and limit, of a big-endian buffer that is not kept. */
    void onMessage(ByteBuffer message);

    /** Sends the acknowledgements for the messages so far. Call it after each read from the socket. */
    void endOfBatch();
}
