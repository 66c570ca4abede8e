package io.filbert.server.structure.lock;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.structure.map.MapServices.holderOf;

import io.filbert.map.Maps;
import io.filbert.map.lock.Holder;
import io.filbert.map.lock.Lockable;
import io.filbert.map.lock.Locks;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Operation.Order;
import io.filbert.server.engine.Request;
import java.util.List;
import java.util.function.Predicate;

/**
 * The calls on the locks of a structure's keys. They have the object's name and the key, and these fixed parts:
 *
 * <pre>
 * lock:        | thread | lease | reference id |
 * tryLock:     | thread | lease | time-out | reference id |
 * unlock:      | thread | reference id |
 * forceUnlock: | reference id |
 * </pre>
 *
 * @param isFree says whether the member itself is not working on a request's key
 */
public record LockCalls(
        Maps maps, StoredObjects<?, ? extends Lockable> objects, Blocking blocking, Predicate<Request> isFree) {
    public List<Operation> operations(
            MessageType lock, MessageType tryLock, MessageType unlock, MessageType forceUnlock, MessageType isLocked) {
        return List.of(
                inTurn(lock, false, (request, out) -> lock(request, false, out)).needingClient(),
                inTurn(tryLock, true, (request, out) -> lock(request, true, out))
                        .needingClient(),
                inTurn(unlock, false, this::unlock),
                ofAnyThread(forceUnlock, WRITE, this::forceUnlock),
                ofAnyThread(isLocked, READ, this::isLocked));
    }

    private Operation inTurn(MessageType type, boolean hasTimeout, Operation.InPartition handler) {
        return call(type, WRITE, handler).blocking(blocking, Order.FOLLOWS).decodedBy(request -> {
            request.onlyKey();
            request.thread = request.message.fixedLong(0);
            request.timeoutMillis = hasTimeout ? request.message.fixedLong(2 * Long.BYTES) : -1;
        });
    }

    private Operation ofAnyThread(MessageType type, Operation.Access access, Operation.InPartition handler) {
        return call(type, access, handler).decodedBy(request -> {
            request.onlyKey();
            request.thread = Holder.ANY_THREAD;
        });
    }

    private Operation call(MessageType type, Operation.Access access, Operation.InPartition handler) {
        return inPartition(type, access, Need.on(objects.type(), Action.LOCK), handler)
                .on(objects);
    }

    private Outcome lock(Request request, boolean tries, Outbox out) {
        if (!isFree.test(request)) {
            return Outcome.BUSY;
        }
        boolean waits = request.timeoutMillis != 0;
        long referenceId = referenceId(request, (tries ? 3 : 2) * Long.BYTES);
        long leaseMillis = request.message.fixedLong(Long.BYTES);
        Outcome outcome = locksOf(request)
                .lock(request.object(Lockable.class), request.key, holderOf(request), referenceId, leaseMillis, waits);
        if (tries) {
            out.putBoolean(outcome == Outcome.APPLIED);
        }
        return outcome == Outcome.BLOCKED && !waits ? Outcome.SKIPPED : outcome;
    }

    private Outcome unlock(Request request, Outbox out) {
        Outcome outcome = locksOf(request)
                .unlock(
                        request.object(Lockable.class),
                        request.key,
                        holderOf(request),
                        referenceId(request, Long.BYTES));
        if (outcome == Outcome.SKIPPED) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_MONITOR_STATE,
                    "This thread does not hold the lock on this key of " + objects.type() + " '" + request.objectName()
                            + "': it never did, or its lease has ended, or the lock was released for it");
        }
        return outcome;
    }

    private Outcome forceUnlock(Request request, Outbox out) {
        return locksOf(request)
                .forceUnlock(request.object(Lockable.class), request.key, holderOf(request), referenceId(request, 0));
    }

    private Outcome isLocked(Request request, Outbox out) {
        out.putBoolean(locksOf(request).isLocked(request.object(Lockable.class), request.key));
        return Outcome.APPLIED;
    }

    private Locks locksOf(Request request) {
        return maps.shardOf(request.partition).locks();
    }

    /**
     * The Node.js client sends 0 for every call, but its correlation ids rise too, and stay the same when it repeats a
     * call. They are put below all real ids, in case a client merely starts counting at 0.
     */
    private static long referenceId(Request request, int position) {
        long sent = request.message.fixedLong(position);
        return sent != 0 ? sent : Long.MIN_VALUE + 1 + request.correlationId;
    }
}
