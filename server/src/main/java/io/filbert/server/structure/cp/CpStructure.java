package io.filbert.server.structure.cp;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.record.Value;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the five CP structures share. Each of their requests names a group, and then an object. */
abstract class CpStructure implements Structure {
    /** Where the fixed parameters of a session's call begin: {@code | session: 8 | thread: 8 | invocation uid: 17 |}. */
    static final int SESSION_AT = 0;

    static final int THREAD_AT = 8;
    static final int UID_AT = 16;
    static final int AFTER_UID = UID_AT + Frames.UUID_BYTES;

    /** Stands for the place of the time-out in a call that has none. */
    static final int NO_TIMEOUT = -1;

    final Engine engine;
    final CpObjects objects;

    private final String service;
    private @Nullable Groups groups;

    interface Handler {
        Outcome run(Visit visit, Outbox out);
    }

    CpStructure(Engine engine, ObjectType type, int typeCode, String service) {
        this.engine = engine;
        this.service = service;
        objects = new CpObjects(engine, type, typeCode);
    }

    /** What an object holds until it is first changed. Unless a structure says otherwise, that is one 0. */
    long[] firstState(CpObject object) {
        return new long[1];
    }

    /** For a structure whose entry is no row of words. */
    Value firstValue(CpObject object) {
        return Words.valueOf(firstState(object));
    }

    /** Otherwise they share the room in their group. */
    boolean keepsOwnReceipts() {
        return false;
    }

    /** Clients could make no proxy of an object that was listed to them. */
    @Override
    public final Service service() {
        return new Service(objects.type(), service, objects, false);
    }

    final Groups groups() {
        Groups known = groups;
        if (known == null) {
            known = engine.structure(GroupStructure.class).groups;
            groups = known;
        }
        return known;
    }

    /** A call without an invocation uid. All such calls of a connection count as one thread, and so keep their order. */
    final Operation call(MessageType type, Operation.Access access, Need need, Handler handler) {
        return operation(type, access, need, handler, request -> request.thread = 0);
    }

    /** A call of a session, which cannot wait. */
    final Operation sessionCall(MessageType type, Need need, Handler handler) {
        return operation(type, Operation.Access.WRITE, need, handler, CpStructure::readSessionTicket);
    }

    /** A call of a session that takes something, and can wait for it. */
    final Operation takingCall(MessageType type, Need need, int timeoutAt, Handler handler) {
        return waiting(
                        operation(type, Operation.Access.WRITE, need, handler, request -> {
                            readSessionTicket(request);
                            request.timeoutMillis = timeoutAt == NO_TIMEOUT ? -1 : request.message.fixedLong(timeoutAt);
                        }),
                        timeoutAt,
                        Operation.Order.PASSES)
                .needingClient();
    }

    final Operation operation(
            MessageType type, Operation.Access access, Need need, Handler handler, Consumer<Request> decoder) {
        return Operation.inPartition(type, access, need, (request, out) -> visit(request, handler, out))
                .among(objects)
                .routedBy(message -> GroupId.first(message).name())
                .decodedBy(request -> {
                    GroupId group = GroupId.first(request.message);
                    request.select(objects, group.qualify(request.nextName()));
                    decoder.accept(request);
                });
    }

    final Operation waiting(Operation operation, int timeoutAt, Operation.Order order) {
        return operation.blocking(new Waiting(objects, timeoutAt), order);
    }

    /** Permissions go by the name without its group. */
    final Need need(Action action) {
        return (guard, request) -> {
            GroupId.first(request.message);
            guard.require(objects.type().named(request.nextName()), action);
        };
    }

    /** Clients use the same uid again if they have had to make a new session. It is never 0. */
    static long ticketOf(@Nullable UUID invocation, long session) {
        if (invocation == null) {
            throw RequestException.malformed("a call without its invocation uid");
        }
        return Mix.of(invocation, session) | 1;
    }

    private static void readSessionTicket(Request request) {
        request.thread = ticketOf(request.message.fixedUuid(UID_AT), request.message.fixedLong(SESSION_AT));
    }

    private Outcome visit(Request request, Handler handler, Outbox out) {
        int position = request.message.position();
        if (!GroupId.first(request.message).isOf(engine.standing().clusterId())) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "The cluster from which this client got the "
                            + objects.type().named(request.objectName())
                            + " has ended, and its state was lost. Get it from the client again to use this cluster's");
        }
        request.message.seek(position);
        Visit visit = new Visit(this, request);
        objects.throwIfEnded(visit.ticket);
        return visit.isBeingDestroyed() ? visit.destroy() : handler.run(visit, out);
    }

    private record Waiting(CpObjects objects, int timeoutAt) implements Blocking {
        @Override
        public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
            return waitersOf(request).keep(Visit.ticketOf(request), patienceMillis, signal);
        }

        /** Only the owner can answer for the majority, and leave a receipt that a stray copy of the call will find. */
        @Override
        public boolean forbidWaiting(Request request) {
            request.message.setFixedLong(timeoutAt, 0);
            return true;
        }

        /** It reads as no fence, and as false. */
        @Override
        public void timedOut(MessageWriter out) {
            out.putLong(0);
        }

        @Override
        public void failed(Request request) {
            waitersOf(request).leave(Visit.ticketOf(request));
        }

        private Waiters waitersOf(Request request) {
            return objects.waitersOf(request.partition, request.objectName());
        }
    }
}
