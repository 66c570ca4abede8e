package io.filbert.server.structure.cache;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.MapWalks;
import io.filbert.server.structure.map.ScanStep;

/**
 * One page of a client's iterator over a partition. A cache's iterator takes a page that is shorter than it asked for for the
 * partition's last, so this takes as many bounded steps as fill it. Confined to the connection's worker.
 */
final class IteratorPage extends ListCall {
    private final MapWalks walks;
    private final String cache;
    private final int partition;
    private final boolean withValues;

    private long position;
    private long missingEntries;

    IteratorPage(MapWalks walks, Session session, Request request) {
        super(session, request.type, request.correlationId);
        if (!request.hasValidPartition()) {
            throw RequestException.malformed("there is no partition " + request.partition + " for it");
        }
        this.walks = walks;
        partition = request.partition;
        withValues = request.type == MessageType.CACHE_ITERATE_ENTRIES;
        missingEntries = Math.max(1, request.message.fixedInt(0));
        cache = request.nextName();
        position = ScanStep.nextPosition(request.message);
    }

    void fetch() {
        if (missingEntries <= 0 || ScanStep.isEnd(position) || hasFailed() || session.isClosed()) {
            respondWithList(out -> out.frame().putLong(Long.rotateLeft(position, Integer.SIZE)), rest -> {});
            return;
        }
        Outbox out = session.worker.outbox;
        int mark = out.position();
        walks.writeScan(
                cache, position, withValues, out.beginRequest(MessageType.PARTITION_SCAN, correlationId, partition));
        session.submit(partition, mark, reply -> session.post(() -> take(reply)));
    }

    private void take(Buffer reply) {
        if (reply.asResponse().isError()) {
            fail(reply);
        } else {
            position = MapWalks.trimToItems(reply);
            int frames = 0;
            for (int at = reply.start; at < reply.end; at += reply.bytes.getInt(at)) {
                frames++;
            }
            missingEntries -= withValues ? frames / 2 : frames;
            if (frames == 0) {
                reply.release();
            } else {
                add(reply);
            }
        }
        if (missingEntries > 0 && !ScanStep.isEnd(position)) {
            session.worker.afterIo(() -> session.post(this::fetch));
        } else {
            fetch();
        }
    }
}
