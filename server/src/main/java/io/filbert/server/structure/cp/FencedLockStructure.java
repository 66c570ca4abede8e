package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.READ;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectType;
import io.filbert.cluster.table.Standing;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.Words;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * FencedLock.
 *
 * <p>No fence is given above the catalog's {@linkplain Catalog#mark mark}, which every member has and which outlives any
 * object. Whenever a lock's entry might be new or outdated, its fences skip to that mark. They skip to the clock too, which is
 * all that a cluster has if it has lost even its catalog.
 *
 * <pre>
 * | receipt | era | last fence | holder's session | holder's thread | times held |
 * </pre>
 */
public final class FencedLockStructure extends CpStructure {
    public static final ObjectType TYPE = new ObjectType("lock");

    public static final NumberKey ACQUIRE_LIMIT =
            new NumberKey("lock-acquire-limit", 0, limit -> limit >= 0, "write the most times, or 0 for no limit");

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE, Set.of(Action.LOCK, Action.READ), BlockType.PLAIN, engine -> new FencedLockStructure(engine));

    private static final int TYPE_CODE = 13;

    private static final int ERA = Visit.OWN;
    private static final int FENCE = ERA + 1;
    private static final int SESSION = ERA + 2;
    private static final int THREAD = ERA + 3;
    private static final int COUNT = ERA + 4;

    private static final long NO_FENCE = 0;
    private static final long NOBODY = -1;

    /** A millisecond is worth so many fences that neither grants nor raises of the mark outrun the clock. */
    private static final int MILLIS_SHIFT = 20;

    private static final long FENCES_PER_RAISE = 1 << 16;

    private FencedLockStructure(Engine engine) {
        super(engine, TYPE, TYPE_CODE, "hz:raft:lockService");
    }

    @Override
    long[] firstState(CpObject object) {
        return new long[COUNT + 1];
    }

    @Override
    public List<Operation> operations() {
        Need toLock = need(Action.LOCK);
        return List.of(
                takingCall(MessageType.FENCED_LOCK_LOCK, toLock, NO_TIMEOUT, this::lock),
                takingCall(MessageType.FENCED_LOCK_TRY_LOCK, toLock, AFTER_UID, this::lock),
                sessionCall(MessageType.FENCED_LOCK_UNLOCK, toLock, FencedLockStructure::unlock),
                call(
                        MessageType.FENCED_LOCK_GET_LOCK_OWNERSHIP,
                        READ,
                        need(Action.READ),
                        FencedLockStructure::describe));
    }

    private Outcome lock(Visit visit, Outbox out) {
        MessageReader in = visit.request.message;
        long[] state = enter(visit);
        OptionalLong before = visit.receipt(state);
        if (before.isPresent()) {
            out.putLong(before.getAsLong());
            return visit.served(Outcome.SKIPPED, available(state));
        }
        cancelEarlierWait(visit);
        boolean mayWait = visit.request.timeoutMillis != 0;
        long fence = NO_FENCE;
        if (isHeldByCaller(state, in)) {
            int limit = visit.object.block.get(ACQUIRE_LIMIT);
            if (state[COUNT] < (limit == 0 ? Integer.MAX_VALUE : limit)) {
                state[COUNT]++;
                fence = state[FENCE];
            }
        } else if (mayWait && !visit.waiters.isLeftFor(visit.ticket, 1, available(state))) {
            Waiters.Place place = new Waiters.Place(visit.ticket);
            place.caller = callerOf(in);
            visit.waiters.join(place, available(state));
            return Outcome.BLOCKED;
        } else if (state[COUNT] == 0) {
            Outcome covered = coverNextFence(visit, state);
            if (covered != Outcome.APPLIED) {
                return covered;
            }
            fence = ++state[FENCE];
            state[SESSION] = in.fixedLong(SESSION_AT);
            state[THREAD] = in.fixedLong(THREAD_AT);
            state[COUNT] = 1;
        }
        out.putLong(fence);
        return visit.served(
                fence == NO_FENCE ? visit.note(fence) : visit.record(state, fence, false), available(state));
    }

    /** Answers {@code APPLIED} once the fence after the state's is above all earlier ones, and not above the mark. */
    private Outcome coverNextFence(Visit visit, long[] state) {
        Outcome outcome = visit.found();
        if (outcome != Outcome.APPLIED) {
            return outcome;
        }
        Standing standing = engine.standing();
        long era = Mix.of(
                standing.branch(),
                standing.membersVersion(),
                requireNonNull(visit.entry).id());
        long mark = engine.catalog().mark();
        if (state[ERA] != era) {
            // This is saved at once, or each raise of the mark would move the fence that it was to cover.
            state[ERA] = era;
            state[FENCE] =
                    Math.max(Math.max(state[FENCE], mark), engine.objects().nowMillis() << MILLIS_SHIFT);
            outcome = visit.save(Words.valueOf(state));
        }
        return outcome != Outcome.APPLIED || state[FENCE] < mark
                ? outcome
                : objects.ask(visit.request.partition, new CatalogRequest.Raise(state[FENCE] + FENCES_PER_RAISE));
    }

    /** It answers whether the caller still holds the lock. */
    private static Outcome unlock(Visit visit, Outbox out) {
        long[] state = enter(visit);
        OptionalLong before = visit.receipt(state);
        if (before.isPresent()) {
            out.putBoolean(before.getAsLong() > 0);
            return Outcome.SKIPPED;
        }
        cancelEarlierWait(visit);
        if (!isHeldByCaller(state, visit.request.message)) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_MONITOR_STATE, "This thread does not hold the " + visit.object.objectName());
        }
        out.putBoolean(--state[COUNT] > 0);
        return visit.served(visit.record(state, state[COUNT], true), available(state));
    }

    private static Outcome describe(Visit visit, Outbox out) {
        long[] state = stateOf(visit);
        if (state[COUNT] == 0) {
            out.putLong(NO_FENCE).putInt(0).putLong(NOBODY).putLong(NOBODY);
        } else {
            out.putLong(state[FENCE])
                    .putInt((int) state[COUNT])
                    .putLong(state[SESSION])
                    .putLong(state[THREAD]);
        }
        return Outcome.APPLIED;
    }

    private static long[] enter(Visit visit) {
        long[] state = stateOf(visit);
        visit.hearFrom(visit.request.message.fixedLong(SESSION_AT));
        return state;
    }

    /** A lock whose holder's session has ended is free. */
    private static long[] stateOf(Visit visit) {
        long[] state = visit.state();
        if (state[COUNT] > 0 && !visit.group().isOpen(state[SESSION], visit.words)) {
            state[COUNT] = 0;
        }
        return state;
    }

    /** A thread that calls again has given its last call up, as after an interrupt. That one must not take the lock. */
    private static void cancelEarlierWait(Visit visit) {
        if (visit.waiters.first() != null && !visit.waiters.has(visit.ticket)) {
            long caller = callerOf(visit.request.message);
            visit.waiters.release(
                    place -> place.caller == caller,
                    new RequestException(ErrorCode.WAIT_CANCELLED, "Its thread has made another call on the lock"));
        }
    }

    private static long callerOf(MessageReader in) {
        return Mix.of(in.fixedLong(SESSION_AT), in.fixedLong(THREAD_AT));
    }

    private static boolean isHeldByCaller(long[] state, MessageReader in) {
        return state[COUNT] > 0
                && state[SESSION] == in.fixedLong(SESSION_AT)
                && state[THREAD] == in.fixedLong(THREAD_AT);
    }

    private static long available(long[] state) {
        return state[COUNT] == 0 ? 1 : 0;
    }
}
