package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.catalog.ObjectName;
import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.store.Store;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;

/**
 * The calls on a whole map, for the maps of any structure. Each handler reads the map's name from the request's first frame,
 * and walks all partitions.
 *
 * <p>One set of {@link #steps} serves all structures. A step's fixed part ends with the type code, unless that is IMap's.
 */
public record MapWalks(MapServices services, Maps maps) {
    /** Where the scan of a partition begins. */
    public static final long FIRST_POSITION = ScanStep.FIRST_POSITION;

    /** What a scan answers with. */
    public enum Scan {
        KEYS,
        VALUES,
        ENTRIES,
        /** Whether any entry has the value in the request's second frame. */
        SEARCH
    }

    /** A connection's scans take turns, which bounds the results that it gathers. The first is running. */
    private record Scans(Queue<MapScan> queue) {}

    static List<Operation> steps(Maps iMaps) {
        Store store = iMaps.store();
        int scanBytes = ScanStep.FLAG_OFFSET + 1;
        return List.of(
                step(
                        iMaps,
                        MessageType.PARTITION_SCAN,
                        READ,
                        scanBytes,
                        (request, out) -> new ScanStep(out).collect(request, iMaps.shardOf(request.partition), store)),
                step(
                        iMaps,
                        MessageType.PARTITION_CONTAINS_VALUE,
                        READ,
                        scanBytes,
                        (request, out) -> new ScanStep(out).search(request, iMaps.shardOf(request.partition), store)),
                step(iMaps, MessageType.PARTITION_SIZE, READ, 0, MapWalks::sizeOfPartition),
                step(
                        iMaps,
                        MessageType.PARTITION_CLEAR,
                        WRITE,
                        0,
                        (request, out) -> clearPartition(request, out, Effect.Kind.CLEARED)),
                step(
                        iMaps,
                        MessageType.PARTITION_EVICT_ALL,
                        WRITE,
                        0,
                        (request, out) -> clearPartition(request, out, Effect.Kind.EVICTED_ALL)));
    }

    public void size(Session session, Request request) {
        Call call = new Call(session, request);
        sum(
                call,
                MessageType.PARTITION_SIZE,
                nextMap(request).name(),
                total -> call.respond(response -> response.putInt((int) Math.min(total, Integer.MAX_VALUE))));
    }

    public void isEmpty(Session session, Request request) {
        Call call = new Call(session, request);
        sum(
                call,
                MessageType.PARTITION_SIZE,
                nextMap(request).name(),
                total -> call.respond(response -> response.putBoolean(total == 0)));
    }

    public void clear(Session session, Request request) {
        Call call = new Call(session, request);
        empty(call, nextMap(request).objectName(), false, total -> call.respond());
    }

    public void evictAll(Session session, Request request) {
        Call call = new Call(session, request);
        empty(call, nextMap(request).objectName(), true, total -> call.respond());
    }

    /**
     * Goes on with the number of entries that went. Listeners are told also if a step has failed, since others may not have.
     * If nothing went, only near caches are.
     */
    public void empty(Call call, ObjectName map, boolean evicts, LongConsumer then) {
        sum(call, evicts ? MessageType.PARTITION_EVICT_ALL : MessageType.PARTITION_CLEAR, map.name(), total -> {
            int type = total == 0 ? 0 : evicts ? EventTypes.EVICTED_ALL : EventTypes.CLEARED;
            call.announce(map, type | EventTypes.INVALIDATION, total, () -> then.accept(total));
        });
    }

    public Operation.OnConnection scan(Scan scan) {
        return (session, request) -> {
            Queue<MapScan> scans = session.state(Scans.class, () -> new Scans(new ArrayDeque<>())).queue;
            scans.add(new MapScan(this, scan, session, request, () -> {
                scans.remove();
                if (!scans.isEmpty()) {
                    session.post(scans.element()::start);
                }
            }));
            if (scans.size() == 1) {
                scans.element().start();
            }
        };
    }

    /** Adds the parameters of a {@code PARTITION_SCAN} for keys, or for keys and values. */
    public void writeScan(String map, long position, boolean withValues, MessageWriter step) {
        putTypeCode(maps, step.putLong(position).putByte(ScanStep.KEYS | (withValues ? ScanStep.VALUES : 0)))
                .string(map);
    }

    /** Leaves of such a step's reply only the items' frames, and returns the position of the next step. */
    public static long trimToItems(Buffer reply) {
        long position = reply.asResponse().fixedLong(ScanStep.POSITION_OFFSET);
        reply.start += ScanStep.bytesBeforeItems();
        reply.end -= ScanStep.bytesAfterItems();
        return position;
    }

    GridMap nextMap(Request request) {
        return maps.get(request.nextNameKey());
    }

    /** Ends the fixed part of a step. */
    static MessageWriter putTypeCode(Maps maps, MessageWriter step) {
        return maps.isIMap() ? step : step.putByte(maps.typeCode());
    }

    /** The maps that a step is about, if its fixed part has so many bytes before the type code. */
    static Maps mapsOf(Request step, int fixedBytes, Maps iMaps) {
        return step.message.hasFixed(fixedBytes + 1)
                ? (Maps) iMaps.objects().ofType(step.message.fixedByte(fixedBytes))
                : iMaps;
    }

    private void sum(Call call, MessageType stepType, String map, LongConsumer then) {
        long[] total = {0};
        call.askAll(
                stepType,
                step -> putTypeCode(maps, step).string(map),
                reply -> total[0] += reply.fixedLong(0),
                () -> then.accept(total[0]));
    }

    private static Operation step(
            Maps iMaps, MessageType type, Operation.Access access, int fixedBytes, Operation.InPartition handler) {
        return inPartition(type, access, Need.NOTHING, handler)
                .decodedBy(request -> request.nextObject(mapsOf(request, fixedBytes, iMaps)));
    }

    /** The reply has the number of entries that went. */
    private static Outcome clearPartition(Request request, Outbox out, Effect.Kind kind) {
        GridMap map = mapOf(request);
        long before = map.keyspace().size(request.partition);
        Outcome outcome =
                map.maps().objects().shardOf(request.partition).clear(map, request.partition, kind, request.client);
        out.putLong(before - map.keyspace().size(request.partition));
        return outcome;
    }

    private static Outcome sizeOfPartition(Request request, Outbox out) {
        out.putLong(mapOf(request).keyspace().size(request.partition));
        return Outcome.APPLIED;
    }
}
