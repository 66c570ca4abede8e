package io.filbert.server.request;

import io.filbert.map.MapShard;
import io.filbert.map.index.IndexSpec;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.IndexConfig;
import java.util.function.Consumer;

/**
 * Serves {@code addIndex}: has every partition build the index, in steps with I/O between them. Confined to the
 * connection's worker.
 *
 * <pre>
 * PARTITION_ADD_INDEX: | sorted: 1 | map name | list of attributes |      response: | built: 1 |
 * </pre>
 */
final class IndexBuild {
    private static final int PARTITIONS_AT_ONCE = 2;

    /** What a call in progress counts as in its connection's backlog. */
    private static final int CALL_BYTES = 64 << 10;

    private final Session session;
    private final FanOut call;
    private final String map;
    private final IndexConfig index;
    private int nextPartition;
    private int building = PARTITIONS_AT_ONCE;

    IndexBuild(Session session, Request request) {
        this.session = session;
        call = new FanOut(session, request);
        map = session.services.maps().get(request.nextMapName()).name();
        index = MapConfigMessage.readIndex(request.message);
        index.toSpec();
    }

    /** Executes one step, under the shard's lock. The contract is that of {@link KeyCalls}. */
    static Outcome step(Request request, MapShard shard, Outbox out) {
        MessageReader message = request.message;
        IndexSpec spec = new IndexConfig(message.fixedByte(0) != 0, MapConfigMessage.readAttributes(message)).toSpec();
        Outcome outcome = shard.indexes().add(request.map(), request.partition, spec);
        out.putBoolean(shard.indexes().isBuilt(request.map(), request.partition, spec));
        return outcome;
    }

    void start() {
        session.backlog.requests.accept(CALL_BYTES);
        for (int i = 0; i < PARTITIONS_AT_ONCE; i++) {
            beginPartition();
        }
    }

    /** It goes on when its client has left, or the index would be in some partitions only. */
    private void beginPartition() {
        if (nextPartition < session.services.maps().store().partitionCount() && !call.hasFailed()) {
            ask(nextPartition++);
        } else if (--building == 0) {
            session.backlog.requests.accept(-CALL_BYTES);
            call.respond(response -> {});
        }
    }

    private void ask(int partition) {
        boolean[] built = {true};
        Consumer<MessageWriter> parameters = out -> {
            out.putBoolean(index.sorted()).string(map).begin();
            index.attributes().forEach(out::string);
            out.end();
        };
        Runnable next = () -> {
            if (built[0]) {
                beginPartition();
            } else {
                ask(partition);
            }
        };
        call.ask(
                MessageType.PARTITION_ADD_INDEX,
                new int[] {partition},
                parameters,
                reply -> built[0] = reply.fixedByte(0) != 0,
                () -> session.worker.afterIo(() -> session.dispatcher.post(next)));
    }
}
