package io.filbert.server.peer;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each address, with a thread while it has messages, so that a peer that is stopped or out of reach delays
 * nobody else. JGroups' own bundlers send heartbeats and views to one member after another, and block in each connect.
 */
final class Outlets {
    /** A queue that holds this much drops further messages. */
    static final int MAX_QUEUED_BYTES = 16 << 20;

    private static final int OVERHEAD_BYTES = 64;

    /** Blocking output. */
    interface Wire {
        /** Returns false if the peer cannot be reached. */
        boolean write(Address to, byte[] message);
    }

    private final Executor threads;
    private final Wire wire;

    /** Guarded by this, as are the outlets' fields. An outlet is listed for as long as its thread runs. */
    private final Map<Address, Outlet> busy = new HashMap<>();

    Outlets(Executor threads, Wire wire) {
        this.threads = threads;
        this.wire = wire;
    }

    void send(Address to, byte[] message) {
        Outlet outlet;
        synchronized (this) {
            outlet = busy.get(to);
            if (outlet != null) {
                outlet.add(message);
                return;
            }
            outlet = new Outlet(to);
            outlet.add(message);
            busy.put(to, outlet);
        }
        try {
            threads.execute(outlet);
        } catch (RejectedExecutionException closed) {
            next(outlet, false);
        }
    }

    synchronized void awaitEmpty(long timeoutMillis) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        while (!busy.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private synchronized byte @Nullable [] next(Outlet outlet, boolean reachable) {
        byte[] message = reachable ? outlet.queue.poll() : null;
        if (message == null) {
            busy.remove(outlet.to);
            notifyAll();
        } else {
            outlet.queuedBytes -= message.length + OVERHEAD_BYTES;
        }
        return message;
    }

    private final class Outlet implements Runnable {
        final Address to;
        final ArrayDeque<byte[]> queue = new ArrayDeque<>();
        int queuedBytes;

        Outlet(Address to) {
            this.to = to;
        }

        void add(byte[] message) {
            if (queuedBytes < MAX_QUEUED_BYTES) {
                queue.add(message);
                queuedBytes += message.length + OVERHEAD_BYTES;
            }
        }

        @Override
        public void run() {
            byte[] message = next(this, true);
            while (message != null) {
                message = next(this, wire.write(to, message));
            }
        }
    }
}
