package io.filbert.server.engine.executor;

import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;

/** Where a connection's replies go. */
public interface ReplySink {
    /** For a session without a client, all of whose replies go to callers. */
    ReplySink NONE = new ReplySink() {
        @Override
        public void send(Outbox outbox) {
            throw new IllegalStateException("a reply without a caller");
        }

        @Override
        public void send(Buffer buffer) {
            throw new IllegalStateException("a reply without a caller");
        }
    };

    /** Sends what the outbox holds, which is not nothing. The caller then empties it. */
    void send(Outbox outbox);

    /** Sends a buffer, and releases it afterwards. */
    void send(Buffer buffer);
}
