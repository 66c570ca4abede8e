package io.filbert.server.structure.multimap;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectName;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.collection.Walk;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls on a whole multimap. Each sends one request to every partition, and none is a snapshot.
 *
 * <pre>
 * PARTITION_MULTI_MAP_SIZE, _CLEAR: | name |                answered with the pairs, or the keys that went: 8
 * PARTITION_MULTI_MAP_SCAN:         | part: 1 | name |      answered with a list
 * PARTITION_MULTI_MAP_FIND:         | name | value |        answered with a boolean
 * </pre>
 */
final class WholeCalls {
    private static final int PARTITIONS_AT_ONCE = 4;

    private final CollectionCalls<Pairs> calls;

    /** A connection's scans take turns, which bounds the results that it gathers. The first is running. */
    private record Scans(Queue<Scan> queue) {}

    WholeCalls(CollectionCalls<Pairs> calls) {
        this.calls = calls;
    }

    List<Operation> operations() {
        Need toRead = Need.on(MultiMapStructure.TYPE, Action.READ);
        Need toRemove = Need.on(MultiMapStructure.TYPE, Action.REMOVE);
        return List.of(
                onConnection(MessageType.MULTI_MAP_SIZE, READ, toRead, this::size),
                onConnection(MessageType.MULTI_MAP_CLEAR, WRITE, toRemove, this::clear),
                onConnection(MessageType.MULTI_MAP_KEY_SET, READ, toRead, scan(Pairs.Part.KEYS)),
                onConnection(MessageType.MULTI_MAP_VALUES, READ, toRead, scan(Pairs.Part.VALUES)),
                onConnection(MessageType.MULTI_MAP_ENTRY_SET, READ, toRead, scan(Pairs.Part.BOTH)),
                onConnection(MessageType.MULTI_MAP_CONTAINS_VALUE, READ, toRead, scan(null)),
                calls.figure(MessageType.PARTITION_MULTI_MAP_SIZE, (pairs, out) -> out.putLong(pairs.size())),
                calls.write(MessageType.PARTITION_MULTI_MAP_CLEAR, Action.REMOVE, WholeCalls::clearPartition)
                        .inSteps(),
                calls.read(MessageType.PARTITION_MULTI_MAP_SCAN, WholeCalls::scanPartition)
                        .inSteps(),
                calls.contains(MessageType.PARTITION_MULTI_MAP_FIND));
    }

    private void size(Session session, Request request) {
        Call call = new Call(session, request);
        sum(
                call,
                MessageType.PARTITION_MULTI_MAP_SIZE,
                nextName(request),
                total -> call.respond(out -> out.putInt((int) Math.min(total, Integer.MAX_VALUE))));
    }

    /** Listeners are told also if a step has failed, since others may not have. */
    private void clear(Session session, Request request) {
        Call call = new Call(session, request);
        ObjectName name = nextName(request);
        sum(call, MessageType.PARTITION_MULTI_MAP_CLEAR, name, total -> {
            if (total == 0) {
                call.respond();
            } else {
                call.announce(name, EventTypes.CLEARED, total, call::respond);
            }
        });
    }

    /** Without a part, it searches for a value. */
    private Operation.OnConnection scan(Pairs.@Nullable Part part) {
        return (session, request) -> {
            Queue<Scan> scans = session.state(Scans.class, () -> new Scans(new ArrayDeque<>())).queue;
            scans.add(new Scan(session, request, nextName(request).name(), part, scans));
            if (scans.size() == 1) {
                scans.element().start();
            }
        };
    }

    private ObjectName nextName(Request request) {
        return calls.objects().get(request.nextNameKey()).objectName();
    }

    private static void sum(Call call, MessageType stepType, ObjectName name, LongConsumer then) {
        long[] total = {0};
        call.askAll(
                stepType,
                step -> step.string(name.name()),
                reply -> total[0] += reply.fixedLong(0),
                () -> then.accept(total[0]));
    }

    /** A locked key keeps its values. */
    private static Outcome clearPartition(Pairs pairs, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        long before = pairs.keyCount();
        Outcome outcome = pairs.hasLocks() ? walk.removeIf(pairs.quietly(), () -> !pairs.isLocked()) : pairs.clear();
        walk.count += before - pairs.keyCount();
        out.putLong(walk.count);
        return outcome;
    }

    private static Outcome scanPartition(Pairs pairs, Request request, Outbox out) {
        return Walk.of(request)
                .copy(pairs.showing(Pairs.Part.BY_CODE.get(request.message.fixedByte(0))), Long.MAX_VALUE, out);
    }

    /** Confined to the connection's worker. */
    private static final class Scan extends ListCall implements Call.Steps {
        private final String name;
        private final Pairs.@Nullable Part part;
        private final Queue<Scan> turns;

        /** The value to search for; otherwise empty, and only there to count in the backlog. */
        private final Buffer wanted;

        private boolean found;

        Scan(Session session, Request request, String name, Pairs.@Nullable Part part, Queue<Scan> turns) {
            super(session, request.type, request.correlationId);
            this.name = name;
            this.part = part;
            this.turns = turns;
            MessageReader in = request.message;
            if (part == null) {
                in.nextData();
            }
            wanted = session.engine
                    .budget()
                    .copyOfReply(in.buffer(), part == null ? in.frameOffset() : in.position(), in.position())
                    .chargeTo(session.backlog.requests);
        }

        void start() {
            walk(
                    part == null ? MessageType.PARTITION_MULTI_MAP_FIND : MessageType.PARTITION_MULTI_MAP_SCAN,
                    0,
                    // A large value is copied into each request.
                    wanted.length() > Backlog.FREE_BYTES ? 1 : PARTITIONS_AT_ONCE,
                    this,
                    this::end);
        }

        @Override
        public void write(long cursor, MessageWriter out) {
            if (part == null) {
                out.string(name).bytes(wanted.bytes, wanted.start, wanted.length());
            } else {
                out.putByte(Pairs.Part.BY_CODE.indexOf(part)).string(name);
            }
        }

        @Override
        public void take(Buffer reply, LongConsumer next) {
            found |= part == null && reply.asResponse().fixedByte(0) != 0;
            if (part != null && reply.trimToList().length() > 0) {
                add(reply);
            } else {
                reply.release();
            }
            next.accept(END);
        }

        @Override
        public boolean isSatisfied() {
            return found || hasFailed() || session.isClosed();
        }

        private void end() {
            wanted.release();
            if (part == null) {
                respond(out -> out.putBoolean(found));
            } else {
                respondWithList(rest -> {});
            }
            turns.remove();
            if (!turns.isEmpty()) {
                session.post(turns.element()::start);
            }
        }
    }
}
