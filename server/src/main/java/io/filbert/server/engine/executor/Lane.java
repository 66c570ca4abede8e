package io.filbert.server.engine.executor;

import io.filbert.cluster.port.Routing;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.SlowCall;
import io.filbert.server.engine.Worker;
import io.filbert.store.disk.OnDisk;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * The parked requests of one connection for one partition, in the order sent. Only the first is ever tried, and it waits
 * for one thing at a time; when that comes, {@link #run} is called, on any thread. A forwarded request waits for its
 * answer in the same way, which keeps it in order too. One that is blocked leaves; see {@link BlockedRequests}.
 *
 * <p>While the first waits for the disk, a request for another key may pass it, or begin a read of its own.
 */
final class Lane implements Runnable, Worker.RoomWaiter, Routing.ForwardCallback {
    /** Bounds the search for a request with the same key. */
    private static final int MAX_PASSED = 64;

    final int partition;

    /** Bounded by the connection's backlog. Confined to the executor's worker. */
    final ArrayDeque<Parked> requests = new ArrayDeque<>(4);

    /** Whether the request that was forwarded last changes anything. Written before it is sent. */
    boolean forwardedWrite;

    /** What it has last waited for. */
    SlowCall.Cause cause = SlowCall.Cause.OTHER_MEMBER;

    private final OperationExecutor executor;

    Lane(OperationExecutor executor, int partition) {
        this.executor = executor;
        this.partition = partition;
    }

    boolean letsPass(long keyHash) {
        if (keyHash == 0 || requests.isEmpty() || !requests.element().fetching || requests.size() > MAX_PASSED) {
            return false;
        }
        for (Parked parked : requests) {
            if (parked.keyHash == 0 || parked.keyHash == keyHash) {
                return false;
            }
        }
        return true;
    }

    /** Has what one of its requests lacks read from the disk. The lane goes on after that if the request is its first. */
    void fetch(Parked parked, OnDisk onDisk) {
        cause = SlowCall.Cause.DISK;
        parked.fetch = onDisk;
        parked.fetching = true;
        onDisk.fetch(() -> executor.post(() -> {
            parked.fetching = false;
            if (requests.peek() == parked) {
                executor.drain(this, false);
            }
        }));
    }

    @Override
    public void run() {
        retry(false);
    }

    @Override
    public void retry(boolean lastChance) {
        executor.post(() -> executor.drain(this, lastChance));
    }

    @Override
    public void answered(ByteBuffer response) {
        Buffer reply = executor.worker.engine.budget().copyOfAnswer(response, !forwardedWrite);
        if (reply == null) {
            executor.post(() -> executor.answerDropped(this));
        } else {
            executor.post(() -> executor.forwardAnswered(this, reply));
        }
    }

    @Override
    public void notExecuted() {
        executor.worker.engine.routing().awaitChange(partition, this);
    }

    @Override
    public void unknown() {
        executor.post(() -> executor.forwardLost(this));
    }
}
