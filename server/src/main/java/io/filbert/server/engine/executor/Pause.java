package io.filbert.server.engine.executor;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.CommitWait;
import io.filbert.cluster.port.Routing;
import io.filbert.server.engine.Continuation;
import io.filbert.server.engine.Request;

/** The time between two steps of a request that has a {@link Continuation}. */
final class Pause extends CommitWait {
    private final OperationExecutor executor;
    private final Lane lane;
    private final Continuation rest;

    private Pause(OperationExecutor executor, Lane lane, Request request) {
        super(executor.worker.engine.routing(), request.minimumMembers());
        this.executor = executor;
        this.lane = lane;
        rest = requireNonNull(request.continuation);
    }

    /** Has the lane go on when the step that has just ended is committed. Called under the lock. */
    static void begin(OperationExecutor executor, Lane lane, Request request) {
        Pause pause = new Pause(executor, lane, request);
        Routing routing = executor.worker.engine.routing();
        pause.rest.isInDoubt = true;
        if (routing.isCommitted(lane.partition)) {
            pause.ended(true);
        } else {
            routing.awaitCommit(lane.partition, pause);
        }
    }

    @Override
    protected void ended(boolean stands) {
        executor.post(() -> {
            rest.isInDoubt = !stands;
            executor.worker.inTurn(lane);
        });
    }
}
