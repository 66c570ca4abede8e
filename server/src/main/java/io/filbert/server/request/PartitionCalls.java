package io.filbert.server.request;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import java.util.EnumSet;
import java.util.Set;

/** Executes the calls on many keys of one partition, under its shard's lock. The contract is that of {@link KeyCalls}. */
final class PartitionCalls {
    private static final Set<MessageType> WRITES = EnumSet.of(
            MessageType.MAP_PUT_ALL,
            MessageType.PARTITION_ADD_INDEX,
            MessageType.PARTITION_CLEAR,
            MessageType.PARTITION_EVICT_ALL,
            MessageType.PARTITION_DESTROY);
    private static final Set<MessageType> READS = EnumSet.of(
            MessageType.MAP_GET_ALL,
            MessageType.MAP_FETCH_KEYS,
            MessageType.MAP_FETCH_ENTRIES,
            MessageType.PARTITION_TASK,
            MessageType.PARTITION_SIZE,
            MessageType.PARTITION_SCAN,
            MessageType.PARTITION_CONTAINS_VALUE);

    /** What a putAll reads from the disk at a time. */
    private static final int MAX_REPLACED_BYTES = 1 << 20;

    private final Maps maps;
    private final Outbox out;

    PartitionCalls(Maps maps, Outbox out) {
        this.maps = maps;
        this.out = out;
    }

    static boolean serves(MessageType type) {
        return WRITES.contains(type) || READS.contains(type);
    }

    static boolean writes(MessageType type) {
        return WRITES.contains(type);
    }

    Outcome execute(Request request, MapShard shard) {
        out.beginResponse(request.type, request.correlationId);
        Outcome outcome = switch (request.type) {
            case MAP_GET_ALL -> getAll(request, request.map(), shard);
            case MAP_PUT_ALL -> putAll(request, request.map(), shard);
            case MAP_FETCH_KEYS, MAP_FETCH_ENTRIES -> new ScanStep(out).fetch(request, shard, maps.store());
            case PARTITION_SCAN -> new ScanStep(out).collect(request, shard, maps.store());
            case PARTITION_CONTAINS_VALUE -> new ScanStep(out).search(request, shard, maps.store());
            case PARTITION_CLEAR -> clear(request, Effect.Kind.CLEARED);
            case PARTITION_EVICT_ALL -> clear(request, Effect.Kind.EVICTED_ALL);
            case PARTITION_DESTROY -> clear(request, Effect.Kind.DESTROYED);
            case PARTITION_ADD_INDEX -> IndexBuild.step(request, shard, out);
            case PARTITION_TASK -> runTask(request, shard);
            case PARTITION_SIZE -> size(request);
            default -> throw new IllegalArgumentException(request.type.label());
        };
        out.endMessage();
        return outcome;
    }

    private Outcome runTask(Request request, MapShard shard) {
        if (request.caller instanceof ShardTask task) {
            return task.run(request, shard, out);
        }
        throw RequestException.malformed("a task was forwarded");
    }

    private Outcome getAll(Request request, GridMap map, MapShard shard) {
        out.begin();
        request.message.begin();
        fetchFromDisk(request, shard, 0, Long.MAX_VALUE, false);
        while (!request.message.skipEnd()) {
            EntryRecord entry = shard.get(map, request.nextKey());
            if (entry != null && !(KeyCalls.writeKey(entry, out) && KeyCalls.writeValue(entry, out))) {
                return Outcome.NEEDS_BUFFER;
            }
        }
        out.end();
        return Outcome.APPLIED;
    }

    /** As in Hazelcast, it is not atomic: when memory runs out, the entries before that point stay. */
    private Outcome putAll(Request request, GridMap map, MapShard shard) {
        MessageReader message = request.message;
        message.begin();
        int firstEntry = message.position();
        // A malformed request changes nothing.
        while (!message.skipEnd()) {
            request.nextKey();
            message.nextData();
        }
        Outcome outcome = shard.admit(map, request.partition, message.length());
        message.seek(firstEntry);
        fetchFromDisk(request, shard, request.progress, MAX_REPLACED_BYTES, true);
        for (int entry = 0; outcome == Outcome.APPLIED && !message.skipEnd(); entry++) {
            request.nextKey();
            request.nextValue(request.value);
            if (entry == request.progress) {
                outcome = shard.writeAdmitted(map, request);
                request.progress += outcome == Outcome.APPLIED ? 1 : 0;
            }
        }
        return outcome;
    }

    /** Has the entries of a list of keys read together, rather than with a try of the request for each. */
    private void fetchFromDisk(Request request, MapShard shard, int firstKey, long maxBytes, boolean hasValues) {
        if (maps.store().disk() == null) {
            return;
        }
        MessageReader message = request.message;
        Scanner scanner = shard.shard().scanner();
        int start = message.position();
        try {
            for (long key = 0, bytes = 0; bytes < maxBytes && !message.skipEnd(); key++) {
                request.nextKey();
                bytes += key < firstKey ? 0 : scanner.want(request.map().keyspace(), request.key);
                if (hasValues) {
                    message.nextData();
                }
            }
        } finally {
            scanner.requireWanted();
        }
        message.seek(start);
    }

    /** The reply has the number of entries that went. */
    private Outcome clear(Request request, Effect.Kind kind) {
        GridMap map = request.map();
        long before = map.keyspace().size(request.partition);
        Outcome outcome = maps.objects().shardOf(request.partition).clear(map, request.partition, kind, request.client);
        out.putLong(before - map.keyspace().size(request.partition));
        return outcome;
    }

    private Outcome size(Request request) {
        out.putLong(request.map().keyspace().size(request.partition));
        return Outcome.APPLIED;
    }
}
