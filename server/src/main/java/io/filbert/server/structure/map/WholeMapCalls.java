package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.event.EventTypes;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;

/** The calls on a whole map. Each walks all partitions, with the steps of {@link PartitionCalls}. */
final class WholeMapCalls {
    private static final int INDEX_PARTITIONS_AT_ONCE = 2;

    /** What an index's build counts as in its connection's backlog. */
    private static final int INDEX_CALL_BYTES = 64 << 10;

    private final MapServices services;

    /** A connection's scans take turns, which bounds the results that it gathers. The first is running. */
    private record Scans(Queue<MapScan> queue) {}

    WholeMapCalls(MapServices services) {
        this.services = services;
    }

    List<Operation> operations() {
        Need toRead = need(Action.READ);
        return List.of(
                onConnection(MessageType.MAP_SIZE, READ, toRead, this::count),
                onConnection(MessageType.MAP_IS_EMPTY, READ, toRead, this::count),
                onConnection(MessageType.MAP_KEY_SET, READ, toRead, this::scan),
                onConnection(MessageType.MAP_VALUES, READ, toRead, this::scan),
                onConnection(MessageType.MAP_ENTRY_SET, READ, toRead, this::scan),
                onConnection(MessageType.MAP_CONTAINS_VALUE, READ, toRead, this::scan),
                onConnection(MessageType.MAP_CLEAR, WRITE, need(Action.REMOVE), this::clear),
                onConnection(MessageType.MAP_EVICT_ALL, WRITE, need(Action.REMOVE), this::clear),
                onConnection(MessageType.MAP_ADD_INDEX, NONE, need(Action.INDEX), this::addIndex),
                // Without a map store, there is nothing to flush.
                Operation.acknowledged(MessageType.MAP_FLUSH, need(Action.PUT)));
    }

    private void count(Session session, Request request) {
        Call call = new Call(session, request);
        sum(
                call,
                MessageType.PARTITION_SIZE,
                services.nextMap(request).name(),
                total -> call.respond(response -> {
                    if (call.type == MessageType.MAP_SIZE) {
                        response.putInt((int) Math.min(total, Integer.MAX_VALUE));
                    } else {
                        response.putBoolean(total == 0);
                    }
                }));
    }

    /** Listeners are told also if a step has failed, since others may not have. If nothing went, only near caches are. */
    private void clear(Session session, Request request) {
        Call call = new Call(session, request);
        ObjectName map = services.nextMap(request).objectName();
        boolean evicts = call.type == MessageType.MAP_EVICT_ALL;
        sum(call, evicts ? MessageType.PARTITION_EVICT_ALL : MessageType.PARTITION_CLEAR, map.name(), total -> {
            int type = total == 0 ? 0 : evicts ? EventTypes.EVICTED_ALL : EventTypes.CLEARED;
            call.announce(map, type | EventTypes.INVALIDATION, total, call::respond);
        });
    }

    private static void sum(Call call, MessageType stepType, String map, LongConsumer then) {
        long[] total = {0};
        call.askAll(
                stepType,
                step -> step.string(map),
                reply -> total[0] += reply.fixedLong(0),
                () -> then.accept(total[0]));
    }

    private void scan(Session session, Request request) {
        Queue<MapScan> scans = session.state(Scans.class, () -> new Scans(new ArrayDeque<>())).queue;
        scans.add(new MapScan(services, session, request, () -> {
            scans.remove();
            if (!scans.isEmpty()) {
                session.post(scans.element()::start);
            }
        }));
        if (scans.size() == 1) {
            scans.element().start();
        }
    }

    /** It goes on when its client has left, or the index would be in some partitions only. */
    private void addIndex(Session session, Request request) {
        Call call = new Call(session, request);
        String map = services.nextMap(request).name();
        byte[] spec = MapConfigMessage.readIndex(request.message).toSpec().toBytes();
        Call.Steps steps = new Call.Steps() {
            @Override
            public void write(long cursor, MessageWriter out) {
                out.string(map).bytes(spec);
            }

            @Override
            public void take(Buffer reply, LongConsumer next) {
                boolean built = reply.asResponse().fixedByte(0) != 0;
                reply.release();
                next.accept(built ? Call.END : 0);
            }

            @Override
            public boolean isSatisfied() {
                return call.hasFailed();
            }
        };
        session.backlog.requests.accept(INDEX_CALL_BYTES);
        call.walk(MessageType.PARTITION_ADD_INDEX, 0, INDEX_PARTITIONS_AT_ONCE, steps, () -> {
            session.backlog.requests.accept(-INDEX_CALL_BYTES);
            call.respond();
        });
    }
}
