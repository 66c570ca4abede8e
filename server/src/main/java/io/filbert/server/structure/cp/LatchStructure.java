package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.Words;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * ICountDownLatch. Each setting of the count begins a <em>round</em>. A call that waits leaves a receipt with its round, so
 * that it goes on even if the next has begun before it runs again.
 *
 * <pre>
 * | receipt | round | count |
 * </pre>
 */
public final class LatchStructure extends CpStructure {
    public static final ObjectType TYPE = new ObjectType("countdown-latch");

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE, Set.of(Action.READ, Action.MODIFY), BlockType.PLAIN, engine -> new LatchStructure(engine));

    private static final int TYPE_CODE = 15;

    private static final int ROUND = Visit.OWN;
    private static final int COUNT = ROUND + 1;

    /** Where the parameter after the invocation uid is. */
    private static final int SECOND_AT = Frames.UUID_BYTES;

    private LatchStructure(Engine engine) {
        super(engine, TYPE, TYPE_CODE, "hz:raft:countDownLatchService");
    }

    @Override
    long[] firstState(CpObject object) {
        return new long[COUNT + 1];
    }

    /** A call can wait for hours, in which its group's locks would push its receipt out. */
    @Override
    boolean keepsOwnReceipts() {
        return true;
    }

    @Override
    public List<Operation> operations() {
        Need toModify = need(Action.MODIFY);
        Operation await = operation(
                MessageType.COUNT_DOWN_LATCH_AWAIT, READ, need(Action.READ), LatchStructure::await, request -> {
                    readTicket(request);
                    request.timeoutMillis = request.message.fixedLong(SECOND_AT);
                });
        return List.of(
                waiting(await, SECOND_AT, Operation.Order.PASSES),
                operation(
                        MessageType.COUNT_DOWN_LATCH_COUNT_DOWN,
                        WRITE,
                        toModify,
                        LatchStructure::countDown,
                        LatchStructure::readTicket),
                call(MessageType.COUNT_DOWN_LATCH_TRY_SET_COUNT, WRITE, toModify, LatchStructure::trySetCount),
                figure(MessageType.COUNT_DOWN_LATCH_GET_COUNT, COUNT),
                figure(MessageType.COUNT_DOWN_LATCH_GET_ROUND, ROUND));
    }

    private Operation figure(MessageType type, int word) {
        return call(type, READ, need(Action.READ), (visit, out) -> {
            out.putInt((int) visit.state()[word]);
            return Outcome.APPLIED;
        });
    }

    private static void readTicket(Request request) {
        request.thread = ticketOf(request.message.fixedUuid(0), 0);
    }

    private static Outcome trySetCount(Visit visit, Outbox out) {
        int count = visit.request.message.fixedInt(0);
        if (count < 1) {
            throw RequestException.malformed("a count of " + count);
        }
        long[] state = visit.state();
        out.putBoolean(state[COUNT] == 0);
        if (state[COUNT] > 0) {
            return Outcome.SKIPPED;
        }
        state[ROUND]++;
        state[COUNT] = count;
        return visit.save(Words.valueOf(state));
    }

    private static Outcome countDown(Visit visit, Outbox out) {
        long[] state = visit.state();
        // The protocol has only the round's low bits.
        int roundsAgo = (int) state[ROUND] - visit.request.message.fixedInt(SECOND_AT);
        if (roundsAgo < 0) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE, "The " + visit.object.objectName() + " was destroyed during this call");
        }
        if (roundsAgo > 0 || state[COUNT] == 0 || visit.receipt(state).isPresent()) {
            return Outcome.SKIPPED;
        }
        state[COUNT]--;
        Outcome outcome = visit.record(state, state[ROUND], true);
        if (outcome == Outcome.APPLIED && state[COUNT] == 0) {
            visit.waiters.release(place -> true, null);
        }
        return outcome;
    }

    private static Outcome await(Visit visit, Outbox out) {
        long[] state = visit.state();
        OptionalLong began = state[COUNT] == 0 ? OptionalLong.empty() : visit.receipt(state);
        boolean isOver = state[COUNT] == 0 || (began.isPresent() && began.getAsLong() != state[ROUND]);
        if (isOver || visit.request.timeoutMillis == 0) {
            out.putBoolean(isOver);
            return visit.served(Outcome.SKIPPED, 0);
        }
        Outcome noted = began.isPresent() ? Outcome.APPLIED : visit.note(state[ROUND]);
        if (noted != Outcome.APPLIED) {
            return noted;
        }
        visit.waiters.join(new Waiters.Place(visit.ticket), 0);
        return Outcome.BLOCKED;
    }
}
