package io.filbert.server.engine.executor;

import io.filbert.cluster.port.Calls;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Worker;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Executes the requests that other members forward here. Their senders keep them in order and bound their number, so one
 * session per worker serves them all.
 */
public final class ForwardedCalls implements Calls {
    private static final long RETRY_MILLIS = 5;

    private final Supplier<Worker> currentWorker;

    public ForwardedCalls(Supplier<Worker> currentWorker) {
        this.currentWorker = currentWorker;
    }

    @Override
    public void execute(ClusterMember sender, int partition, ByteBuffer envelope, Reply reply) {
        Worker worker = currentWorker.get();
        BufferBudget budget = worker.engine.budget();
        Buffer message = budget.copyOfRequest(envelope, envelope.position() + Envelope.HEADER_BYTES, envelope.limit());
        Request request = worker.parkedRequest;
        request.wrap(message);
        Operation.ForMember handler = request.operation().forMember;
        if (handler != null) {
            try {
                worker.wake();
                handler.run(worker, request, reply::answer);
            } finally {
                message.release();
            }
            return;
        }
        worker.ownSession().submit(partition, message, Envelope.client(envelope), new Caller() {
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
