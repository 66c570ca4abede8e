package io.filbert.server.request;

import io.filbert.map.GridMap;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.request.QueryMessage.Output;
import io.filbert.store.Shard;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Serves one connection's queries, and its calls that change many keys or add an index. */
final class QueryCalls {
    /** Further queries wait, which bounds the results that a connection gathers. */
    private static final int MAX_RUNNING = 16;

    /** What a call counts as in the connection's backlog, beside its request. */
    private static final int CALL_BYTES = 8 << 10;

    private final Session session;
    private final Services services;
    private final Queue<Runnable> waiting = new ArrayDeque<>(0);
    private int running;

    QueryCalls(Session session) {
        this.session = session;
        services = session.services;
    }

    /** Returns false if the request is none of these. */
    boolean execute(Request request) {
        if (request.type == MessageType.MAP_ADD_INDEX) {
            new IndexBuild(session, request).start();
        } else if (request.type == MessageType.MAP_EXECUTE_ON_KEYS) {
            processKeys(request);
        } else {
            QueryMessage message = QueryMessage.read(request, services.maps());
            if (message == null) {
                return false;
            }
            query(request, message);
        }
        return true;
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
                ManyKeys sink = new ManyKeys(session, type, correlationId, message, () -> refund(bytes.length));
                new QueryCall(session, plan, bytes, correlationId, sink).start(cursor);
                return;
            }
            Runnable onEnd = () -> endQuery(bytes.length);
            QueryCall.Sink sink = plan.accumulates()
                    ? new MergingSink(session, plan, type, correlationId, onEnd)
                    : new RowSink(session, type, correlationId, onEnd);
            waiting.add(() -> new QueryCall(session, plan, bytes, correlationId, sink).start(cursor));
            startNext();
        };
        session.backlog.requests.accept(CALL_BYTES + bytes.length);
        QueryPlan.compile(session, request, message, then, error -> {
            refund(bytes.length);
            session.dispatcher.replies.error(correlationId, error, null);
        });
    }

    private void processKeys(Request request) {
        MessageReader in = request.message;
        GridMap map = services.maps().get(request.nextMapName());
        QueryMessage message = new QueryMessage(Output.TARGETS, map, null, Copies.nextData(in), null, null);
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
        ManyKeys call = new ManyKeys(session, request.type, request.correlationId, message, () -> refund(length));
        Findings keys = new Findings();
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
            session.dispatcher.post(this::startNext);
        }
    }

    private void refund(int requestBytes) {
        session.backlog.requests.accept(-(long) CALL_BYTES - requestBytes);
    }
}
