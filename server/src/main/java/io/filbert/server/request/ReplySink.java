package io.filbert.server.request;

import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;

/** Where a connection's replies go. */
public interface ReplySink {
    /** Sends what the outbox holds, which is not nothing. The caller then empties it. */
    void send(Outbox outbox);

    /** Sends a buffer, and releases it afterwards. */
    void send(Buffer buffer);
}
