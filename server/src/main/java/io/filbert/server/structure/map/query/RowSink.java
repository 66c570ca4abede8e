package io.filbert.server.structure.map.query;

import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.ScanStep;
import io.filbert.store.Shard;

/** Answers a query that returns a list. For an iterator, that is the first batch that is not empty. */
final class RowSink extends ListCall implements QueryCall.Sink {
    private final Runnable onEnd;
    private long cursor = Shard.END;

    RowSink(Session session, MessageType type, long correlationId, Runnable onEnd) {
        super(session, type, correlationId);
        this.onEnd = onEnd;
    }

    @Override
    public void take(TurnResult result, Runnable resume) {
        result.rows.forEach(this::add);
        cursor = result.unfinished.isEmpty()
                ? Shard.END
                : result.unfinished.get(0).cursor();
        resume.run();
    }

    @Override
    public boolean isSatisfied() {
        return type == MessageType.MAP_FETCH_WITH_QUERY && !isEmpty();
    }

    @Override
    public Call call() {
        return this;
    }

    @Override
    public void end() {
        respondWithList(out -> {
            if (type == MessageType.MAP_FETCH_WITH_QUERY) {
                long position = ScanStep.toPosition(cursor, session.engine.store());
                out.frame().putLong(Long.rotateLeft(position, Integer.SIZE));
            }
        });
        onEnd.run();
    }
}
