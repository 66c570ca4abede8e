package io.filbert.server.structure.map.query;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.map.GridMap;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.ScanStep;
import io.filbert.server.structure.map.processor.ManyKeys;
import io.filbert.server.structure.map.query.QueryMessage.Output;
import io.filbert.store.Shard;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;

/** Serves one connection's queries, and its calls that change many keys. */
public final class QueryCalls {
    /** Further queries wait, which bounds the results that a connection gathers. */
    private static final int MAX_RUNNING = 16;

    /** What a call counts as in the connection's backlog, beside its request. */
    private static final int CALL_BYTES = 8 << 10;

    private final Session session;
    private final MapServices services;
    private final Queue<Runnable> waiting = new ArrayDeque<>(0);
    private int running;

    private QueryCalls(MapServices services, Session session) {
        this.services = services;
        this.session = session;
    }

    public static List<Operation> operations(MapServices services) {
        Function<Session, QueryCalls> of =
                session -> session.state(QueryCalls.class, () -> new QueryCalls(services, session));
        Operation.OnConnection query =
                (session, request) -> of.apply(session).query(request, QueryMessage.read(request, services.maps()));
        Need toRead = need(Action.READ);
        Need toProcess = need(Action.PUT, Action.REMOVE);
        return List.of(
                onConnection(MessageType.MAP_KEY_SET_WITH_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_VALUES_WITH_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_ENTRIES_WITH_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_FETCH_WITH_QUERY, READ, toRead, query),
                onConnection(MessageType.MAP_KEY_SET_WITH_PAGING_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_VALUES_WITH_PAGING_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_ENTRIES_WITH_PAGING_PREDICATE, READ, toRead, query),
                onConnection(MessageType.MAP_AGGREGATE, READ, need(Action.AGGREGATE), query),
                onConnection(MessageType.MAP_AGGREGATE_WITH_PREDICATE, READ, need(Action.AGGREGATE), query),
                onConnection(MessageType.MAP_PROJECT, READ, need(Action.PROJECTION), query),
                onConnection(MessageType.MAP_PROJECT_WITH_PREDICATE, READ, need(Action.PROJECTION), query),
                onConnection(MessageType.MAP_REMOVE_ALL, WRITE, need(Action.REMOVE), query),
                onConnection(MessageType.MAP_REPLACE_ALL, WRITE, need(Action.PUT), query),
                onConnection(MessageType.MAP_EXECUTE_ON_ALL_KEYS, WRITE, toProcess, query),
                onConnection(MessageType.MAP_EXECUTE_WITH_PREDICATE, WRITE, toProcess, query),
                onConnection(
                        MessageType.MAP_EXECUTE_ON_KEYS,
                        WRITE,
                        toProcess,
                        (session, request) -> of.apply(session).processKeys(request)),
                Operation.forMember(
                        MessageType.PARTITION_QUERY,
                        (worker, request, answer) -> QueryCall.serveTurn(services, worker, request, answer)));
    }

    private void query(Request request, QueryMessage message) {
        MessageType type = request.type;
        long correlationId = request.correlationId;
        requireClasses(type, message);
        long cursor = type == MessageType.MAP_FETCH_WITH_QUERY ? cursorOf(request) : Shard.START;
        if (cursor == Shard.END) {
            new RowSink(session, type, correlationId, () -> {}).end();
            return;
        }
        byte[] bytes = new byte[request.message.length()];
        request.message.buffer().get(request.message.start(), bytes);
        Consumer<QueryPlan> then = plan -> {
            // These may wait for locks, so they take no place that a query could wait for.
            if (message.output() == Output.TARGETS) {
                ManyKeys sink =
                        new ManyKeys(services, session, type, correlationId, message, () -> refund(bytes.length));
                new QueryCall(plan, bytes, sink).start(cursor);
                return;
            }
            Runnable onEnd = () -> endQuery(bytes.length);
            QueryCall.Sink sink = plan.accumulates()
                    ? new MergingSink(session, plan, type, correlationId, onEnd)
                    : new RowSink(session, type, correlationId, onEnd);
            waiting.add(() -> new QueryCall(plan, bytes, sink).start(cursor));
            startNext();
        };
        session.backlog.requests.accept(CALL_BYTES + bytes.length);
        QueryPlan.compile(services, session, request, message, then, error -> {
            refund(bytes.length);
            session.refuse(correlationId, error);
        });
    }

    private void processKeys(Request request) {
        MessageReader in = request.message;
        GridMap map = services.maps().get(request.nextNameKey());
        QueryMessage message = new QueryMessage(Output.TARGETS, map, null, Entries.nextData(in), null, null);
        requireClasses(request.type, message);
        in.begin();
        int from = in.position();
        int to = from;
        while (!in.skipEnd()) {
            in.nextData();
            to = in.position();
        }
        int length = in.length();
        session.backlog.requests.accept(CALL_BYTES + length);
        ManyKeys call =
                new ManyKeys(services, session, request.type, request.correlationId, message, () -> refund(length));
        TurnResult keys = new TurnResult();
        keys.rows.add(services.budget().copyOfReply(in.buffer(), from, to));
        call.take(keys, call::end);
    }

    private void requireClasses(MessageType type, QueryMessage message) {
        byte[] code = message.code();
        if (message.output() != Output.TARGETS
                || code == null
                || services.userClasses().isPresent()) {
            return;
        }
        // On this error, and on no other, a client replaces the entries itself.
        if (type == MessageType.MAP_REPLACE_ALL) {
            throw RequestException.unsupported(type.label() + " without " + UserCodeConfig.DIRECTORY_KEY);
        }
        throw services.userClasses().missing("The entry processor", code);
    }

    private long cursorOf(Request request) {
        MessageReader message = request.message;
        // The batch size is read later, and must be there.
        message.fixedInt(0);
        message.wrapRequest(message.buffer(), message.start(), message.start() + message.length())
                .nextBytes();
        long position = ScanStep.nextPosition(message);
        return ScanStep.isEnd(position)
                ? Shard.END
                : ScanStep.toCursor(position, services.maps().store());
    }

    private void startNext() {
        if (running < MAX_RUNNING && !waiting.isEmpty()) {
            running++;
            waiting.remove().run();
        }
    }

    private void endQuery(int requestBytes) {
        refund(requestBytes);
        running--;
        if (!waiting.isEmpty()) {
            session.post(this::startNext);
        }
    }

    private void refund(int requestBytes) {
        session.backlog.requests.accept(-(long) CALL_BYTES - requestBytes);
    }
}
