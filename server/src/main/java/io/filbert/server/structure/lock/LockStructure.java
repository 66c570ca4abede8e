package io.filbert.server.structure.lock;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.structure.map.MapServices.holderOf;
import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.Maps;
import io.filbert.map.lock.Holder;
import io.filbert.map.lock.Locks;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Operation.Order;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.store.Backing;
import java.util.List;

/**
 * The locks on a map's keys. Their calls have the map's name and the key, and these fixed parts:
 *
 * <pre>
 * lock:        | thread | lease | reference id |
 * tryLock:     | thread | lease | time-out | reference id |
 * unlock:      | thread | reference id |
 * forceUnlock: | reference id |
 * </pre>
 */
public final class LockStructure implements Structure {
    private static final long LEASES_PAUSE_MILLIS = 100;

    private final Maps maps;
    private final Claims claims;
    private final ClientLiveness liveness;

    public LockStructure(MapStructure mapStructure) {
        maps = mapStructure.services.maps();
        claims = mapStructure.services.claims();
        liveness = new ClientLiveness(maps);
    }

    @Override
    public List<Operation> operations() {
        return List.of(
                onKey(MessageType.MAP_LOCK, WRITE, this::lock)
                        .blocking(claims, Order.FOLLOWS)
                        .needingClient(),
                onKey(MessageType.MAP_TRY_LOCK, WRITE, this::lock)
                        .blocking(claims, Order.FOLLOWS)
                        .needingClient(),
                onKey(MessageType.MAP_UNLOCK, WRITE, this::unlock).blocking(claims, Order.FOLLOWS),
                onKey(MessageType.MAP_FORCE_UNLOCK, WRITE, this::forceUnlock),
                onKey(MessageType.MAP_IS_LOCKED, READ, this::isLocked),
                liveness.operation());
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inEachShard(
                LEASES_PAUSE_MILLIS,
                (shard, serves) -> maps.shardOf(shard).locks().step(serves));
        upkeep.inMember(ClientLiveness.ROUND_MILLIS, liveness::round);
    }

    private Operation onKey(MessageType type, Operation.Access access, Operation.InPartition handler) {
        boolean hasThread = type != MessageType.MAP_FORCE_UNLOCK && type != MessageType.MAP_IS_LOCKED;
        return inPartition(type, access, Need.on(Maps.TYPE, Action.LOCK), handler)
                .on(maps)
                .decodedBy(request -> {
                    request.onlyKey();
                    request.thread = hasThread ? request.message.fixedLong(0) : Holder.ANY_THREAD;
                    request.timeoutMillis =
                            type == MessageType.MAP_TRY_LOCK ? request.message.fixedLong(2 * Long.BYTES) : -1;
                });
    }

    private Outcome lock(Request request, Outbox out) {
        if ((mapOf(request).backed instanceof Backing backing && !backing.visits.letsPass(request))
                || !claims.letsPass(request)) {
            return Outcome.BUSY;
        }
        boolean tries = request.type == MessageType.MAP_TRY_LOCK;
        boolean waits = request.timeoutMillis != 0;
        long referenceId = referenceId(request, (tries ? 3 : 2) * Long.BYTES);
        long leaseMillis = request.message.fixedLong(Long.BYTES);
        Outcome outcome =
                locksOf(request).lock(mapOf(request), request.key, holderOf(request), referenceId, leaseMillis, waits);
        if (tries) {
            out.putBoolean(outcome == Outcome.APPLIED);
        }
        return outcome == Outcome.BLOCKED && !waits ? Outcome.SKIPPED : outcome;
    }

    private Outcome unlock(Request request, Outbox out) {
        Outcome outcome = locksOf(request)
                .unlock(mapOf(request), request.key, holderOf(request), referenceId(request, Long.BYTES));
        if (outcome == Outcome.SKIPPED) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_MONITOR_STATE,
                    "This thread does not hold the lock on this key of map '" + request.objectName()
                            + "': it never did, or its lease has ended, or the lock was released for it");
        }
        return outcome;
    }

    private Outcome forceUnlock(Request request, Outbox out) {
        return locksOf(request).forceUnlock(mapOf(request), request.key, holderOf(request), referenceId(request, 0));
    }

    private Outcome isLocked(Request request, Outbox out) {
        out.putBoolean(locksOf(request).isLocked(mapOf(request), request.key));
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
