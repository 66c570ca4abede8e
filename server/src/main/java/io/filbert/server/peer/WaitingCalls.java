package io.filbert.server.peer;

import io.filbert.cluster.port.Links;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The forwarded calls that wait for one link. They stay out of its {@link SendQueue} until the socket can take bytes,
 * so that each can be recalled by itself. Guarded by its link.
 */
final class WaitingCalls {
    private final Object lock;
    private final Set<Call> calls = new LinkedHashSet<>();
    private long bytes;

    WaitingCalls(Object lock) {
        this.lock = lock;
    }

    long bytes() {
        return bytes;
    }

    /** Keeps both arrays. */
    Links.Recallable add(byte[] header, byte[] payload) {
        Call call = new Call(header, payload);
        calls.add(call);
        bytes += call.bytes();
        return call;
    }

    void moveTo(SendQueue queue) {
        if (calls.isEmpty()) {
            return;
        }
        for (Call call : calls) {
            queue.add(call.header, call.header.length, call.payload, call.payload.length, null);
            call.left = true;
        }
        clear();
    }

    void clear() {
        calls.clear();
        bytes = 0;
    }

    private final class Call implements Links.Recallable {
        final byte[] header;
        final byte[] payload;
        boolean left;

        Call(byte[] header, byte[] payload) {
            this.header = header;
            this.payload = payload;
        }

        long bytes() {
            return (long) Integer.BYTES + header.length + payload.length;
        }

        @Override
        public boolean recall() {
            synchronized (lock) {
                if (calls.remove(this)) {
                    bytes -= bytes();
                }
                return !left;
            }
        }
    }
}
