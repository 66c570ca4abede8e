package io.filbert.server.request;

import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Buffer;
import io.filbert.store.Shard;

/** Answers a query that returns a list. For an iterator, that is the first batch that is not empty. */
final class RowSink implements QueryCall.Sink {
    private final Session session;
    private final MessageType type;
    private final Rows rows;
    private final Runnable onEnd;
    private long cursor = Shard.END;

    RowSink(Session session, MessageType type, long correlationId, Runnable onEnd) {
        this.session = session;
        this.type = type;
        this.onEnd = onEnd;
        rows = new Rows(session, correlationId);
    }

    @Override
    public void take(Findings findings, Runnable resume) {
        findings.rows.forEach(rows::add);
        cursor = findings.unfinished.isEmpty()
                ? Shard.END
                : findings.unfinished.get(0).cursor();
        resume.run();
    }

    @Override
    public boolean isSatisfied() {
        return rows.hasFailed() || (type == MessageType.MAP_FETCH_WITH_QUERY && !rows.isEmpty());
    }

    @Override
    public void fail(Buffer error) {
        rows.fail(error);
    }

    @Override
    public void end() {
        rows.respond(type, out -> {
            if (type == MessageType.MAP_FETCH_WITH_QUERY) {
                long position =
                        ScanStep.toPosition(cursor, session.services.maps().store());
                out.frame().putLong(Long.rotateLeft(position, Integer.SIZE));
            }
        });
        onEnd.run();
    }
}
