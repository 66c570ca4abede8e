package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.Write;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexes;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.ShardTask;
import io.filbert.server.structure.map.processor.InterceptedCalls;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.StoreCalls;
import io.filbert.server.structure.map.store.Visits;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/** Executes the calls on many keys of one partition, and the steps of an index's build, under the shard's lock. */
public final class PartitionCalls {
    /** What a putAll reads from the disk at a time. */
    private static final int MAX_REPLACED_BYTES = 1 << 20;

    private final Maps maps;
    private final BackedKeyCalls backedCalls;
    private final InterceptedCalls intercepted;

    PartitionCalls(MapServices services) {
        maps = services.maps();
        backedCalls = new BackedKeyCalls(services);
        intercepted = services.interceptedCalls();
    }

    List<Operation> operations() {
        Need toRead = need(Action.READ);
        return Stream.of(
                        mayWait(inPartition(
                                MessageType.MAP_GET_ALL,
                                READ,
                                toRead,
                                (request, out) -> mapOf(request).isIntercepted()
                                        ? intercepted.read(request, out, this::getAll)
                                        : getAll(request, out))),
                        mayWait(inPartition(
                                MessageType.MAP_PUT_ALL,
                                WRITE,
                                need(Action.PUT),
                                (request, out) -> mapOf(request).isIntercepted()
                                        ? intercepted.putAll(request, changed -> putAll(maps, changed))
                                        : putAll(maps, request))),
                        mayWait(inPartition(MessageType.MAP_FETCH_KEYS, READ, toRead, this::fetch)),
                        mayWait(inPartition(MessageType.MAP_FETCH_ENTRIES, READ, toRead, this::fetch)),
                        step(MessageType.PARTITION_ADD_INDEX, WRITE, this::addIndex),
                        step(MessageType.PARTITION_TASK, READ, PartitionCalls::runTask))
                .map(operation -> operation.on(maps))
                .toList();
    }

    private static Operation step(MessageType type, Operation.Access access, Operation.InPartition handler) {
        return inPartition(type, access, Need.NOTHING, handler);
    }

    /** For the map's interceptors and the database behind it, if it has them. */
    private Operation mayWait(Operation operation) {
        return operation.blocking(intercepted.before(Visits.BLOCKING), Operation.Order.PASSES);
    }

    private Outcome fetch(Request request, Outbox out) {
        return StoreCalls.mayIterate(mapOf(request))
                ? new ScanStep(out).fetch(request, shardOf(request), maps.store())
                : Outcome.BUSY;
    }

    private MapShard shardOf(Request request) {
        return maps.shardOf(request.partition);
    }

    private static Outcome runTask(Request request, Outbox out) {
        if (request.caller instanceof ShardTask task) {
            return task.run(request, out);
        }
        throw RequestException.malformed("a task was forwarded");
    }

    /** Takes one step of a build, and answers whether that is complete. */
    private Outcome addIndex(Request request, Outbox out) {
        IndexSpec spec = IndexSpec.read(request.message.nextSlice().order(ByteOrder.LITTLE_ENDIAN));
        Indexes indexes = shardOf(request).indexes();
        Outcome outcome = indexes.add(mapOf(request), request.partition, spec);
        out.putBoolean(indexes.isBuilt(mapOf(request), request.partition, spec));
        return outcome;
    }

    private Outcome getAll(Request request, Outbox out) {
        GridMap map = mapOf(request);
        MapShard shard = shardOf(request);
        out.begin();
        request.message.begin();
        fetchFromDisk(request, shard, 0, Long.MAX_VALUE, false);
        Backing backing = Backing.of(map);
        if (backing != null) {
            return backedCalls.getAll(backing, request, out);
        }
        while (!request.message.skipEnd()) {
            EntryRecord entry = shard.get(map, request.nextKey());
            if (entry != null && !(Entries.writeKey(entry, out) && Entries.writeValue(entry, out))) {
                return Outcome.NEEDS_BUFFER;
            }
        }
        out.end();
        return Outcome.APPLIED;
    }

    /** As in Hazelcast, it is not atomic: when memory runs out, the entries before that point stay. */
    public static Outcome putAll(Maps maps, Request request) {
        GridMap map = mapOf(request);
        MapShard shard = maps.shardOf(request.partition);
        MessageReader message = request.message;
        message.begin();
        int firstEntry = message.position();
        // A malformed request changes nothing.
        while (!message.skipEnd()) {
            request.nextKey();
            message.nextData();
        }
        Backing backing = Backing.of(map);
        if (backing != null) {
            message.seek(firstEntry);
            return BackedKeyCalls.putAll(backing, request);
        }
        Outcome outcome = shard.admit(map, request.partition, message.length());
        Write write = new PlainWrite(request.key, request.value, Write.MAP_DEFAULT, request.client);
        message.seek(firstEntry);
        fetchFromDisk(request, shard, request.progress, MAX_REPLACED_BYTES, true);
        for (int entry = 0; outcome == Outcome.APPLIED && !message.skipEnd(); entry++) {
            request.nextKey();
            request.nextValue(request.value);
            if (entry == request.progress) {
                outcome = shard.writeAdmitted(map, write);
                request.progress += outcome == Outcome.APPLIED ? 1 : 0;
            }
        }
        return outcome;
    }

    /** Has the entries of a list of keys read together, rather than with a try of the request for each. */
    private static void fetchFromDisk(Request request, MapShard shard, int firstKey, long maxBytes, boolean hasValues) {
        if (mapOf(request).maps().store().disk() == null) {
            return;
        }
        MessageReader message = request.message;
        Scanner scanner = shard.shard().scanner();
        int start = message.position();
        try {
            for (long key = 0, bytes = 0; bytes < maxBytes && !message.skipEnd(); key++) {
                request.nextKey();
                bytes += key < firstKey ? 0 : scanner.want(mapOf(request).keyspace(), request.key);
                if (hasValues) {
                    message.nextData();
                }
            }
        } finally {
            scanner.requireWanted();
        }
        message.seek(start);
    }
}
