package io.filbert.server.engine.executor;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageScanner;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Worker;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Carries one connection's requests to a worker on another socket, and their replies back. Both travel as one buffer
 * per read, so the two wake-ups are shared by the batch.
 */
public final class Handoff implements ReplySink {
    private static final int FIRST_CAPACITY = 16 << 10;

    private final OperationExecutor home;
    private final OperationExecutor remote;
    private final Backlog backlog;
    private final BufferBudget budget;

    /** Confined to the connection's worker. */
    private @Nullable Buffer gathered;

    /** Confined to the remote worker. */
    private final MessageScanner scanner = new MessageScanner();

    public Handoff(OperationExecutor home, Worker target, Backlog backlog) {
        this.home = home;
        this.backlog = backlog;
        budget = target.engine.budget();
        remote = new OperationExecutor(target, backlog, this);
        remote.client = home.client;
        remote.life = home.life;
        remote.replies.refusals = home.replies.refusals;
    }

    public boolean leadsTo(Worker worker) {
        return remote.worker == worker;
    }

    public void add(MessageReader message) {
        if (gathered != null && gathered.capacity() - gathered.end < message.length()) {
            flush();
        }
        if (gathered == null) {
            int length = message.length();
            int capacity = length < FIRST_CAPACITY ? Math.max(FIRST_CAPACITY, 8 * length) : length;
            gathered = budget.allocate(capacity).chargeTo(backlog.requests);
        }
        gathered.append(message.buffer(), message.start(), message.start() + message.length());
    }

    public void submit(int partition, Buffer request, @Nullable UUID client, Caller caller) {
        flush();
        request.chargeTo(backlog.requests);
        remote.post(() -> remote.submit(partition, request, client, caller));
    }

    public void flush() {
        Buffer requests = gathered;
        if (requests != null) {
            gathered = null;
            remote.post(() -> execute(requests));
        }
    }

    public void close() {
        remote.post(remote::close);
    }

    @Override
    public void send(Outbox outbox) {
        send(outbox.cut(0).chargeTo(backlog.replies));
    }

    @Override
    public void send(Buffer replies) {
        home.post(() -> home.replies.deliver(replies, null));
    }

    private void execute(Buffer requests) {
        Batch batch = remote.worker.batch;
        remote.worker.wake();
        for (int from = requests.start; from < requests.end; ) {
            int to = from + scanner.scan(requests.bytes, from, requests.end, Integer.MAX_VALUE);
            if (batch.add(requests.bytes, from, to)) {
                batch.run(remote);
            }
            from = to;
        }
        batch.run(remote);
        requests.release();
    }
}
