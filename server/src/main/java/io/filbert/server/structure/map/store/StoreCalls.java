package io.filbert.server.structure.map.store;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.failure.JavaHeap;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.store.Shard;
import io.filbert.store.term.TermTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The calls on a whole map that have to do with its database, and their steps in the partitions.
 *
 * <pre>
 * PARTITION_FLUSH        request:  | owner: 8 | its clock: 8 | map's name |      both 0 at first, then as last answered
 *                        response: | owner: 8 | its clock: 8 | done: 1 |
 * PARTITION_STORE_CLEAR  request:  | type code: 1 | cursor: 8 | map's name |
 *                        response: | entries that went: 8 | next cursor: 8 |
 * </pre>
 */
public final class StoreCalls {

    private static final int CLEARS_AT_ONCE = 4;
    private static final int MAX_KEYS_PER_CLEAR = 1000;
    private static final int MAX_BYTES_PER_CLEAR = 256 << 10;

    /** What a call counts as in its connection's backlog, beside its request. */
    private static final int CALL_BYTES = 1 << 10;

    private final MapStores stores;
    private final Maps maps;

    StoreCalls(MapStores stores, Maps iMaps) {
        this.stores = stores;
        maps = iMaps;
    }

    /** Work that begins on the stores' worker, and reports there. */
    private interface Work {
        void run(Consumer<@Nullable RequestException> then);
    }

    List<Operation> operations() {
        return List.of(
                onConnection(MessageType.MAP_FLUSH, NONE, need(Action.PUT), this::flush),
                onConnection(MessageType.MAP_LOAD_ALL, WRITE, need(Action.REMOVE), this::loadAll),
                onConnection(MessageType.MAP_LOAD_GIVEN_KEYS, WRITE, need(Action.REMOVE), this::loadAll),
                step(MessageType.PARTITION_FLUSH, READ, this::flushPartition),
                step(
                        MessageType.PARTITION_INITIAL_LOAD,
                        READ,
                        (request, out) -> backingOf(request).initialLoad.execute(request, out)),
                visit(MessageType.PARTITION_LOAD, READ, (request, out) -> Loading.execute(backingOf(request), request)),
                visit(MessageType.PARTITION_STORE_CLEAR, WRITE, StoreCalls::clearPartition));
    }

    /** Has a call on a whole IMap wait for the initial load. Its first frame names the map. */
    public Operation.OnConnection afterInitialLoad(Operation.OnConnection handler) {
        return (session, request) -> {
            MessageReader message = request.message;
            int first = message.position();
            Backing backing = Backing.of(maps.get(request.nextNameKey()));
            message.seek(first);
            if (backing == null || backing.initialLoad.isDone()) {
                handler.run(session, request);
                return;
            }
            backing.use();
            byte[] bytes = JavaHeap.allocate(message.length());
            message.buffer().get(message.start(), bytes);
            Call call = new Call(session, request);
            run(call, bytes.length, backing.initialLoad::await, () -> {
                if (call.hasFailed()) {
                    call.respond();
                    return;
                }
                Request again = new Request(session.engine);
                again.wrap(HeapMessageWriter.littleEndian(bytes), 0, bytes.length);
                try {
                    handler.run(session, again);
                } catch (RuntimeException failure) {
                    session.refuse(call.correlationId, Failures.toError(failure));
                }
            });
        };
    }

    /** Whether a step of an iterator may go on. If not, it is {@link Outcome#BUSY}. */
    public static boolean mayIterate(GridMap map) {
        Backing backing = Backing.of(map);
        if (backing != null) {
            backing.use();
        }
        return backing == null || backing.initialLoad.isDoneOrThrow();
    }

    /** See {@link Structure#afterCreate}. */
    public void afterCreate(Call call, String map, Runnable then) {
        Backing backing = stores.find(Maps.TYPE.named(map));
        if (backing == null
                || stores.host == null
                || backing.map.backed == null
                || !backing.config.eager()
                || backing.initialLoad.isDone()
                || backing.initialLoad.openId() == 0) {
            then.run();
        } else {
            run(call, 0, backing.initialLoad::await, then);
        }
    }

    /** Goes on once the database has all the writes that have come so far. */
    public void flush(Call call, String map, Runnable then) {
        Backing backing = stores.find(Maps.TYPE.named(map));
        if (backing == null || stores.host == null) {
            then.run();
        } else {
            run(call, 0, end -> flush(backing, call.session, end), then);
        }
    }

    /** Deletes the keys that have entries from the database and the map, and goes on with their number. */
    public void clear(Call call, Backing backing, LongConsumer then) {
        backing.use();
        long[] total = {0};
        Work clear = end -> Steps.runAll(
                inEachPartition(partition -> next -> clear(backing, partition, Shard.START, total, next)),
                CLEARS_AT_ONCE,
                end);
        run(call, 0, clear, () -> {
            int type = total[0] == 0 ? 0 : EventTypes.CLEARED;
            call.announce(backing.name, type | EventTypes.INVALIDATION, total[0], () -> then.accept(total[0]));
        });
    }

    /**
     * Loads these keys, or all if there is no list, and goes on.
     *
     * @param mapId the map's id in the catalog; 0 if the load may go on into a later map of its name
     */
    public void load(
            Call call, Backing backing, @Nullable List<byte[]> keys, boolean replaces, long mapId, Runnable then) {
        backing.use();
        Loading loading = new Loading(backing, replaces, mapId);
        if (keys == null) {
            run(call, 0, end -> loading.loadAll(() -> true, end), then);
        } else {
            run(call, keys.stream().mapToLong(key -> key.length).sum(), end -> loading.load(keys, end), then);
        }
    }

    private void flush(Session session, Request request) {
        Call call = new Call(session, request);
        flush(call, request.nextName(), call::respond);
    }

    private void loadAll(Session session, Request request) {
        GridMap map = maps.get(request.nextNameKey());
        Backing backing = Backing.of(map);
        if (backing == null) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "There is nothing to load from: " + map.objectName() + " has no map-store");
        }
        List<byte[]> keys = null;
        if (request.type == MessageType.MAP_LOAD_GIVEN_KEYS) {
            keys = new ArrayList<>();
            for (request.message.begin(); !request.message.skipEnd(); ) {
                keys.add(Entries.nextData(request.message));
            }
        }
        Call call = new Call(session, request);
        load(call, backing, keys, request.message.fixedByte(0) != 0, 0, call::respond);
    }

    private void run(Call call, long bytes, Work work, Runnable then) {
        Session session = call.session;
        session.backlog.requests.accept(CALL_BYTES + bytes);
        stores.execute(() -> work.run(error -> session.post(() -> {
            session.backlog.requests.accept(-CALL_BYTES - bytes);
            if (error != null) {
                call.fail(error);
            }
            then.run();
        })));
    }

    /** All partitions are asked at once, so that their writes share batches. */
    private void flush(Backing backing, Session caller, Consumer<@Nullable RequestException> then) {
        Steps.runAll(
                inEachPartition(partition -> end -> flush(backing, caller, partition, 0, 0, 0, end)),
                Integer.MAX_VALUE,
                then);
    }

    /** It ends when its caller has gone, or each flush would go on asking for as long as the database is down. */
    private void flush(
            Backing backing,
            Session caller,
            int partition,
            long owner,
            long upToMillis,
            long pauseMillis,
            Consumer<@Nullable RequestException> then) {
        stores.steps.send(
                MessageType.PARTITION_FLUSH,
                partition,
                out -> out.putLong(owner).putLong(upToMillis).string(backing.name.name()),
                reply -> {
                    long answeredBy = reply.fixedLong(0);
                    long clock = reply.fixedLong(Long.BYTES);
                    long pause = Steps.nextPoll(pauseMillis);
                    if (reply.fixedByte(2 * Long.BYTES) != 0) {
                        then.accept(null);
                    } else if (caller.isClosed()) {
                        then.accept(Failures.outcomeUnknown());
                    } else {
                        stores.worker()
                                .after(pause, () -> flush(backing, caller, partition, answeredBy, clock, pause, then));
                    }
                },
                then);
    }

    private Outcome flushPartition(Request request, Outbox out) {
        Backing backing = stores.find(mapOf(request).objectName());
        long self = stores.steps.self().getLeastSignificantBits();
        long upToMillis = request.message.fixedLong(Long.BYTES);
        if (upToMillis == 0 || request.message.fixedLong(0) != self) {
            upToMillis = maps.nowMillis();
        }
        out.putLong(self)
                .putLong(upToMillis)
                .putBoolean(backing == null || backing.drain.flush(request.partition, upToMillis));
        return Outcome.APPLIED;
    }

    private void clear(
            Backing backing, int partition, long cursor, long[] total, Consumer<@Nullable RequestException> then) {
        stores.steps.send(
                MessageType.PARTITION_STORE_CLEAR,
                partition,
                out -> out.putByte(backing.map.typeCode()).putLong(cursor).string(backing.name.name()),
                reply -> {
                    total[0] += reply.fixedLong(0);
                    long next = reply.fixedLong(Long.BYTES);
                    if (Shard.isCursor(next)) {
                        stores.worker().afterIo(() -> clear(backing, partition, next, total, then));
                    } else {
                        then.accept(null);
                    }
                },
                then);
    }

    /** As without a store, a locked key stays. */
    private static Outcome clearPartition(Request request, Outbox out) {
        Backing backing = backingOf(request);
        GridMap map = mapOf(request);
        MapShard shard = map.maps().shardOf(request.partition);
        long[] scannedTo = {Shard.END};
        Supplier<List<Change>> gather = () -> {
            List<Change> deletions = new ArrayList<>();
            int[] bytes = {0};
            scannedTo[0] = shard.scan(map, request.partition, request.message.fixedLong(1), entry -> {
                bytes[0] += entry.keyLength();
                if (!shard.isLocked(map, entry)) {
                    deletions.add(backing.writes.changeOf(Entries.keyOf(entry), null));
                }
                return deletions.size() < MAX_KEYS_PER_CLEAR && bytes[0] < MAX_BYTES_PER_CLEAR;
            });
            return deletions;
        };
        long seed = map.maps().store().hashSeed();
        return backing.writes.writeAll(
                request,
                Writes.Bulk.CLEAR,
                gather,
                deleted -> out.putLong(deleted.size())
                        .putLong(deleted.stream()
                                .mapToLong(change -> TermTable.cursorOf(
                                                backing.writes.keyOf(change.key).hash(seed))
                                        + 1)
                                .max()
                                .orElse(scannedTo[0])));
    }

    private List<Steps.Task> inEachPartition(IntFunction<Steps.Task> task) {
        return IntStream.range(0, maps.store().partitionCount()).mapToObj(task).toList();
    }

    private Operation step(MessageType type, Operation.Access access, Operation.InPartition handler) {
        return inPartition(type, access, Need.NOTHING, handler).on(maps);
    }

    /** A step that calls the database. Its fixed part begins with the type code of the map's structure. */
    private Operation visit(MessageType type, Operation.Access access, Operation.InPartition handler) {
        Operation.InPartition visiting = (request, out) -> {
            Visits visits = backingOf(request).visits;
            return visits.leave(request, visits.arrive(request) ? handler.run(request, out) : Outcome.BUSY);
        };
        return step(type, access, visiting)
                .blocking(Visits.BLOCKING, Operation.Order.PASSES)
                .decodedBy(request -> {
                    MessageReader message = request.message;
                    message.wrapRequest(message.buffer(), message.start(), message.start() + message.length());
                    request.nextObject(maps.objects().ofType(message.fixedByte(0)));
                });
    }

    private static Backing backingOf(Request request) {
        Backing backing = Backing.of(mapOf(request));
        if (backing == null) {
            throw new RequestException(ErrorCode.ILLEGAL_STATE, "The map has lost its store meanwhile");
        }
        return backing;
    }
}
