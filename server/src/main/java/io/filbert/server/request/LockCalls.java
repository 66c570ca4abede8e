package io.filbert.server.request;

import io.filbert.map.GridMap;
import io.filbert.map.lock.Locks;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;

/**
 * Executes the calls on a key's lock, under its shard's lock. Their fixed parts are:
 *
 * <pre>
 * lock:        | thread | lease | reference id |
 * tryLock:     | thread | lease | time-out | reference id |
 * unlock:      | thread | reference id |
 * forceUnlock: | reference id |
 * </pre>
 */
final class LockCalls {
    private LockCalls() {}

    static Outcome execute(KeyCall call, Request request, GridMap map, Locks locks) {
        MessageReader message = request.message;
        return switch (call) {
            case LOCK, TRY_LOCK -> {
                long referenceId = referenceId(request, (call == KeyCall.LOCK ? 2 : 3) * Long.BYTES);
                long leaseMillis = message.fixedLong(Long.BYTES);
                yield locks.lock(
                        map, request.key, request.holder(), referenceId, leaseMillis, request.timeoutMillis != 0);
            }
            case UNLOCK -> unlock(request, map, locks);
            case FORCE_UNLOCK -> locks.forceUnlock(map, request.key, request.holder(), referenceId(request, 0));
            case IS_LOCKED -> locks.isLocked(map, request.key) ? Outcome.APPLIED : Outcome.SKIPPED;
            // Its answer comes later; see LockWaits.
            case AWAIT_LOCK -> Outcome.BLOCKED;
            default -> throw new IllegalArgumentException(call.name());
        };
    }

    private static Outcome unlock(Request request, GridMap map, Locks locks) {
        Outcome outcome = locks.unlock(map, request.key, request.holder(), referenceId(request, Long.BYTES));
        if (outcome == Outcome.SKIPPED) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_MONITOR_STATE,
                    "This thread does not hold the lock on this key of map '" + map.name()
                            + "': it never did, or its lease has ended, or the lock was released for it");
        }
        return outcome;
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
