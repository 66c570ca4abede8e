package io.filbert.cluster.port;

import java.nio.ByteBuffer;

/** Takes the messages of one incoming connection, on one thread at a time and without a lock. */
public interface PeerReader {
    /** Takes one whole message, between position and limit, of a big-endian buffer that is not kept. */
    void onMessage(ByteBuffer message);

    /** Sends the acknowledgements for the messages so far. Call it after each read from the socket. */
    void endOfBatch();
}
