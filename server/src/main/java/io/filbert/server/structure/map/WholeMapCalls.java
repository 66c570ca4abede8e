package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.map.GridMap;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.structure.map.MapWalks.Scan;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.StoreCalls;
import java.util.List;
import java.util.function.LongConsumer;

/** The calls on a whole IMap. Each walks all partitions. */
final class WholeMapCalls {
    private static final int INDEX_PARTITIONS_AT_ONCE = 2;

    /** What an index's build counts as in its connection's backlog. */
    private static final int INDEX_CALL_BYTES = 64 << 10;

    private final MapServices services;

    WholeMapCalls(MapServices services) {
        this.services = services;
    }

    List<Operation> operations() {
        Need toRead = need(Action.READ);
        MapWalks walks = new MapWalks(services, services.maps());
        return List.of(
                onConnection(MessageType.MAP_SIZE, READ, toRead, walks::size),
                onConnection(MessageType.MAP_IS_EMPTY, READ, toRead, walks::isEmpty),
                onConnection(MessageType.MAP_KEY_SET, READ, toRead, walks.scan(Scan.KEYS)),
                onConnection(MessageType.MAP_VALUES, READ, toRead, walks.scan(Scan.VALUES)),
                onConnection(MessageType.MAP_ENTRY_SET, READ, toRead, walks.scan(Scan.ENTRIES)),
                onConnection(MessageType.MAP_CONTAINS_VALUE, READ, toRead, walks.scan(Scan.SEARCH)),
                onConnection(
                        MessageType.MAP_CLEAR,
                        WRITE,
                        need(Action.REMOVE),
                        (session, request) -> clear(walks, session, request)),
                onConnection(MessageType.MAP_EVICT_ALL, WRITE, need(Action.REMOVE), walks::evictAll),
                onConnection(MessageType.MAP_ADD_INDEX, NONE, need(Action.INDEX), this::addIndex));
    }

    /** With a database, it returns once that has lost the keys too. */
    private void clear(MapWalks walks, Session session, Request request) {
        GridMap map = services.nextMap(request);
        Call call = new Call(session, request);
        StoreCalls calls = services.stores().calls;
        if (map.backed instanceof Backing backing) {
            calls.clear(call, backing, total -> calls.flush(call, map.name(), call::respond));
        } else {
            walks.empty(call, map.objectName(), false, total -> call.respond());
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
