package io.filbert.server.engine;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;

/**
 * The member-wide bound on requests that are blocked. One beyond it is refused, since pushing its connection back
 * would also keep out the call that it waits for. Thread-safe.
 */
public final class WaiterBudget {
    public static final int MAX_WAITERS = HeapShare.of(20_000);

    /** Small enough that waiters alone never make buffers scarce. */
    private static final int BUFFER_DIVISOR = 16;

    private final long maxBytes;
    private int waiters;
    private long bytes;

    public WaiterBudget(long bufferBytes) {
        maxBytes = bufferBytes / BUFFER_DIVISOR;
    }

    public synchronized int waiters() {
        return waiters;
    }

    public synchronized boolean take(int requestBytes) {
        if (waiters == MAX_WAITERS || bytes + requestBytes > maxBytes) {
            return false;
        }
        waiters++;
        bytes += requestBytes;
        return true;
    }

    public synchronized void give(int requestBytes) {
        waiters--;
        bytes -= requestBytes;
    }

    public RequestException exceeded() {
        return new RequestException(
                ErrorCode.OVERLOAD,
                "At most " + MAX_WAITERS + " calls, of " + (maxBytes >> 20)
                        + " MiB together, can wait for locks or items on one member; this call was not executed");
    }
}
