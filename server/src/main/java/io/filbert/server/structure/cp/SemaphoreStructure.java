package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.Words;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** ISemaphore, with sessions or without. {@link Permits} has its state. */
public final class SemaphoreStructure extends CpStructure {
    public static final ObjectType TYPE = new ObjectType("semaphore");

    public static final NumberKey INITIAL_PERMITS =
            new NumberKey("initial-permits", 0, permits -> permits >= 0, "write 0 or more");

    /** A flag, which is 1 if it is set. */
    public static final NumberKey JDK_COMPATIBLE =
            new NumberKey("jdk-compatible", 0, flag -> flag >>> 1 == 0, "write true or false");

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE,
            Set.of(Action.ACQUIRE, Action.RELEASE, Action.READ),
            BlockType.PLAIN,
            engine -> new SemaphoreStructure(engine));

    private static final int TYPE_CODE = 14;
    private static final int PERMITS_AT = AFTER_UID;

    /** Serves a call that has no receipt yet. */
    private interface Change {
        Outcome run(Visit visit, Permits permits, long session, Outbox out);
    }

    private SemaphoreStructure(Engine engine) {
        super(engine, TYPE, TYPE_CODE, "hz:raft:semaphoreService");
    }

    @Override
    long[] firstState(CpObject object) {
        return Permits.firstState(object.block.get(INITIAL_PERMITS));
    }

    @Override
    public List<Operation> operations() {
        Need toAcquire = need(Action.ACQUIRE);
        Need toRelease = need(Action.RELEASE);
        Need toChange = (guard, request) ->
                (request.message.fixedInt(PERMITS_AT) < 0 ? toAcquire : toRelease).check(guard, request);
        return List.of(
                Operation.onConnection(MessageType.SEMAPHORE_GET_SEMAPHORE_TYPE, NONE, Need.NOTHING, this::describe),
                call(MessageType.SEMAPHORE_INIT, WRITE, toRelease, SemaphoreStructure::init),
                call(MessageType.SEMAPHORE_AVAILABLE_PERMITS, READ, need(Action.READ), (visit, out) -> {
                    out.putInt(new Permits(visit).available());
                    return Outcome.APPLIED;
                }),
                takingCall(
                        MessageType.SEMAPHORE_ACQUIRE,
                        toAcquire,
                        PERMITS_AT + Integer.BYTES,
                        once(SemaphoreStructure::acquire)),
                sessionCall(MessageType.SEMAPHORE_DRAIN, toAcquire, once(SemaphoreStructure::drain))
                        .needingClient(),
                sessionCall(MessageType.SEMAPHORE_RELEASE, toRelease, once(SemaphoreStructure::release)),
                sessionCall(MessageType.SEMAPHORE_CHANGE, toChange, once(SemaphoreStructure::change)));
    }

    private void describe(Session session, Request request) {
        BlockConfig block = engine.directory(TYPE, BlockCodec::decodePlain).settingsOf(request.nextName());
        session.respond(request).putBoolean(block.get(JDK_COMPATIBLE) != 0).endMessage();
    }

    private static Outcome init(Visit visit, Outbox out) {
        int count = visit.request.message.fixedInt(0);
        if (count < 0) {
            throw RequestException.malformed(count + " permits");
        }
        Permits permits = new Permits(visit);
        out.putBoolean(permits.isUntouched());
        if (!permits.isUntouched()) {
            return Outcome.SKIPPED;
        }
        permits.change(count);
        return visit.served(visit.save(Words.valueOf(permits.state)), count);
    }

    private static Handler once(Change change) {
        return (visit, out) -> {
            Permits permits = new Permits(visit);
            long session = visit.request.message.fixedLong(SESSION_AT);
            if (session != Permits.NO_SESSION) {
                visit.hearFrom(session);
            }
            OptionalLong before = visit.receipt(permits.state);
            before.ifPresent(result -> write(visit, result, out));
            Outcome outcome = before.isPresent() ? Outcome.SKIPPED : change.run(visit, permits, session, out);
            return visit.served(outcome, permits.available());
        };
    }

    private static Outcome acquire(Visit visit, Permits permits, long session, Outbox out) {
        int wanted = countOf(visit);
        if (visit.request.timeoutMillis != 0 && !visit.waiters.isLeftFor(visit.ticket, wanted, permits.available())) {
            Waiters.Place place = new Waiters.Place(visit.ticket);
            place.wanted = wanted;
            visit.waiters.join(place, permits.available());
            return Outcome.BLOCKED;
        }
        if (permits.available() < wanted) {
            out.putBoolean(false);
            return visit.note(0);
        }
        permits.take(session, wanted);
        return finish(visit, permits, 1, false, out);
    }

    private static Outcome drain(Visit visit, Permits permits, long session, Outbox out) {
        int drained = permits.available();
        permits.take(session, drained);
        return finish(visit, permits, drained, false, out);
    }

    private static Outcome release(Visit visit, Permits permits, long session, Outbox out) {
        if (!permits.giveBack(session, countOf(visit))) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "This client holds fewer than " + countOf(visit) + " permits of the " + visit.object.objectName());
        }
        return finish(visit, permits, 1, session != Permits.NO_SESSION, out);
    }

    private static Outcome change(Visit visit, Permits permits, long session, Outbox out) {
        permits.change(visit.request.message.fixedInt(PERMITS_AT));
        return finish(visit, permits, 1, false, out);
    }

    private static Outcome finish(Visit visit, Permits permits, int result, boolean givesBack, Outbox out) {
        write(visit, result, out);
        return visit.record(permits.state, result, givesBack);
    }

    private static void write(Visit visit, long result, Outbox out) {
        if (visit.request.type == MessageType.SEMAPHORE_DRAIN) {
            out.putInt((int) result);
        } else {
            out.putBoolean(result != 0);
        }
    }

    private static int countOf(Visit visit) {
        int count = visit.request.message.fixedInt(PERMITS_AT);
        if (count < 1) {
            throw RequestException.malformed(count + " permits");
        }
        return count;
    }
}
