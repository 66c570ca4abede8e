package io.filbert.server.cluster;

import io.filbert.cluster.port.Calls;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.request.Caller;
import io.filbert.server.request.Envelope;
import io.filbert.server.request.Presence;
import io.filbert.server.request.QueryCall;
import io.filbert.server.request.Session;
import io.filbert.server.request.Worker;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Executes the requests that other members forward here. Their senders keep them in order and bound their number, so
 * one session per worker serves them all.
 */
final class ForwardedCalls implements Calls {
    private static final long RETRY_MILLIS = 5;

    private final BufferBudget budget;
    private final Supplier<Worker> currentWorker;

    ForwardedCalls(BufferBudget budget, Supplier<Worker> currentWorker) {
        this.budget = budget;
        this.currentWorker = currentWorker;
    }

    @Override
    public void execute(ClusterMember sender, int partition, ByteBuffer request, Reply reply) {
        Worker worker = currentWorker.get();
        if (Presence.isReport(request)) {
            Presence.receive(worker, sender, request);
            reply.answer(new byte[0]);
            return;
        }
        Session session = worker.ownSession();
        Buffer message = budget.copyOfRequest(request, request.position() + Envelope.HEADER_BYTES, request.limit());
        if (QueryCall.isTurn(message)) {
            QueryCall.serveTurn(worker, message, reply::answer);
            return;
        }
        session.submit(partition, message, Envelope.client(request), new Caller() {
            @Override
            public void replied(Buffer answer) {
                if (budget.tryHeapCopy(answer.length(), () -> reply.answer(answer.toArray()))) {
                    answer.release();
                } else {
                    worker.after(RETRY_MILLIS, () -> replied(answer));
                }
            }

            @Override
            public boolean takeBack() {
                reply.notExecuted();
                return true;
            }
        });
    }
}
