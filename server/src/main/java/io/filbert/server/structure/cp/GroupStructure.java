package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** CP groups and their sessions, and the destruction of the objects in them. */
public final class GroupStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("cp-group");

    public static final NumberKey SESSION_TTL =
            new NumberKey("session-time-to-live-seconds", 300, seconds -> seconds > 0, "write 1 or more");

    public static final NumberKey HEARTBEAT_INTERVAL =
            new NumberKey("session-heartbeat-interval-seconds", 5, seconds -> seconds > 0, "write 1 or more");

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(), BlockType.PLAIN, engine -> new GroupStructure(engine));

    final Groups groups;

    private final Engine engine;

    private GroupStructure(Engine engine) {
        this.engine = engine;
        groups = new Groups(engine);
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:core:raftSession", groups, false);
    }

    @Override
    public List<Operation> operations() {
        Need toDestroy = (guard, request) -> {
            GroupId.first(request.message);
            guard.require(nextStructure(request).objects.type().named(request.nextName()), Action.DESTROY);
        };
        return List.of(
                Operation.onConnection(MessageType.CP_GROUP_CREATE_CP_GROUP, NONE, Need.NOTHING, this::identify),
                Operation.onConnection(
                        MessageType.CP_SESSION_GENERATE_THREAD_ID, NONE, Need.NOTHING, GroupStructure::makeUpThread),
                Operation.inPartition(MessageType.CP_GROUP_DESTROY_CP_OBJECT, WRITE, toDestroy, this::destroy)
                        .routedBy(message -> GroupId.first(message).name())
                        .decodedBy(request -> {
                            GroupId group = GroupId.first(request.message);
                            request.select(nextStructure(request).objects, group.qualify(request.nextName()));
                        }),
                onGroup(MessageType.CP_SESSION_CREATE_SESSION, WRITE, this::open),
                onGroup(MessageType.CP_SESSION_CLOSE_SESSION, WRITE, this::close),
                onGroup(MessageType.CP_SESSION_HEARTBEAT_SESSION, READ, this::hear));
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inEachShard(Group.SWEEP_MILLIS, this::sweep);
    }

    private Operation onGroup(MessageType type, Operation.Access access, Operation.InPartition handler) {
        Need toHold = (guard, request) -> guard.requireAny(FencedLockStructure.TYPE, SemaphoreStructure.TYPE);
        return Operation.inPartition(type, access, toHold, handler)
                .routedBy(message -> GroupId.first(message).name())
                .decodedBy(request ->
                        request.select(groups, GroupId.first(request.message).name()));
    }

    /** A group is only a name until something is stored in it. */
    private void identify(Session session, Request request) {
        GroupId group = GroupId.of(
                request.nextName(), engine.membership().current().view().clusterId());
        MessageWriter out = session.respond(request);
        group.write(out);
        out.endMessage();
    }

    /** For a semaphore without sessions. Nothing here goes by it. */
    private static void makeUpThread(Session session, Request request) {
        session.respond(request)
                .putLong((Mix.of(session.client(), request.correlationId) >>> 1) | 1)
                .endMessage();
    }

    /** The request remembers which object it has met, and is done once the catalog no longer has that one. */
    private Outcome destroy(Request request, Outbox out) {
        GroupId.first(request.message);
        Visit visit = new Visit(nextStructure(request), request);
        int met = visit.entry == null ? 0 : 1 + (int) (visit.entry.id() % Integer.MAX_VALUE);
        if (met == 0) {
            visit.endWaiters();
        }
        if (met == 0 || (request.progress != 0 && request.progress != met)) {
            return Outcome.APPLIED;
        }
        request.progress = met;
        return visit.destroy();
    }

    private Outcome open(Request request, Outbox out) {
        Group group = request.object(Group.class);
        long session = group.newId(request);
        out.putLong(session)
                .putLong(group.ttlMillis())
                .putLong(TimeUnit.SECONDS.toMillis(group.block.get(HEARTBEAT_INTERVAL)));
        return group.open(session, wordsOf(request));
    }

    private Outcome close(Request request, Outbox out) {
        Outcome outcome = end(request.object(Group.class), request.message.fixedLong(0), wordsOf(request));
        out.putBoolean(outcome == Outcome.APPLIED);
        return outcome;
    }

    private Outcome hear(Request request, Outbox out) {
        request.object(Group.class).hear(request.message.fixedLong(0), wordsOf(request));
        return Outcome.APPLIED;
    }

    private boolean sweep(Shard shard, IntPredicate serves) {
        for (Group group : groups.all()) {
            if (engine.store().shardOf(group.partition) == shard
                    && group.size(group.partition) > 0
                    && serves.test(group.partition)
                    && engine.standing().hasMajority()) {
                group.sweep()
                        .forEach(session ->
                                end(group, session, new Words(engine.objects(), groups.keys, group.partition, null)));
            }
        }
        return false;
    }

    private Outcome end(Group group, long session, Words words) {
        Outcome outcome = group.close(session, words);
        if (outcome == Outcome.APPLIED) {
            engine.structure(FencedLockStructure.class).objects.sessionEnded(group.partition);
            engine.structure(SemaphoreStructure.class).objects.sessionEnded(group.partition);
        }
        return outcome;
    }

    private Words wordsOf(Request request) {
        return new Words(engine.objects(), groups.keys, request.partition, request.client);
    }

    private CpStructure nextStructure(Request request) {
        String service = request.nextName();
        for (Structure structure : engine.structures()) {
            if (structure instanceof CpStructure cp && cp.service().service().equals(service)) {
                return cp;
            }
        }
        throw RequestException.unsupported("the CP service " + service);
    }
}
