package io.filbert.server.structure.replicated;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.Maps;
import io.filbert.object.Outcome;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.structure.map.PartitionCalls;
import io.filbert.server.structure.map.PlainWrite;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calls on a replicated map's keys. No key is ever locked, so none waits for another client. */
record EntryCalls(Maps maps) {
    List<Operation> operations() {
        return List.of(
                onKey(MessageType.REPLICATED_MAP_GET, READ, Action.READ, this::get),
                onKey(MessageType.REPLICATED_MAP_CONTAINS_KEY, READ, Action.READ, this::containsKey),
                onKey(MessageType.REPLICATED_MAP_PUT, WRITE, Action.PUT, this::put),
                onKey(
                        MessageType.REPLICATED_MAP_REMOVE,
                        WRITE,
                        Action.REMOVE,
                        (request, out) -> write(request, null, 0, out)),
                Operation.onConnection(
                        MessageType.REPLICATED_MAP_PUT_ALL, WRITE, Need.on(maps.type(), Action.PUT), this::putAll),
                Operation.inPartition(MessageType.PARTITION_REPLICATED_PUT_ALL, WRITE, Need.NOTHING, this::putPart)
                        .on(maps));
    }

    private Operation onKey(MessageType type, Operation.Access access, Action action, Operation.InPartition handler) {
        return Operation.inPartition(type, access, Need.on(maps.type(), action), handler)
                .on(maps)
                .decodedBy(Request::onlyKey);
    }

    private Outcome get(Request request, Outbox out) {
        EntryRecord entry = maps.shardOf(request.partition).get(mapOf(request), request.key);
        if (entry == null) {
            out.nullFrame();
        }
        return entry == null || Entries.writeValue(entry, out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private Outcome containsKey(Request request, Outbox out) {
        out.putBoolean(maps.shardOf(request.partition).use(mapOf(request), request.key) != null);
        return Outcome.APPLIED;
    }

    private Outcome put(Request request, Outbox out) {
        long ttlMillis = request.message.fixedLong(0);
        if (ttlMillis < 0) {
            throw new RequestException(ErrorCode.ILLEGAL_ARGUMENT, "A time-to-live cannot be negative");
        }
        return write(request, request.nextValue(request.value), ttlMillis, out);
    }

    /** Answers with the value that the key had. */
    private Outcome write(Request request, @Nullable Value value, long ttlMillis, Outbox out) {
        int bareLength = out.position();
        Outcome outcome = maps.shardOf(request.partition)
                .write(
                        mapOf(request),
                        new PlainWrite(request.key, value, ttlMillis, request.client),
                        old -> Entries.writeValue(old, out));
        if (out.position() == bareLength) {
            out.nullFrame();
        }
        return outcome;
    }

    /** Sends each partition its entries. All are queued at once, so a later request cannot overtake them. */
    private void putAll(Session session, Request request) {
        MessageReader in = request.message;
        String name = request.nextName();
        Map<Integer, IntStream.Builder> positions = new TreeMap<>();
        // A malformed request changes nothing.
        for (in.begin(); !in.skipEnd(); in.nextData()) {
            int position = in.position();
            in.nextData();
            int partition = Data.partition(
                    in.buffer(),
                    in.frameOffset(),
                    in.frameLength(),
                    maps.store().partitionCount());
            positions.computeIfAbsent(partition, unused -> IntStream.builder()).add(position);
        }
        Call call = new Call(session, request);
        int[] unanswered = {positions.size()};
        if (positions.isEmpty()) {
            call.respond();
        }
        Caller caller = reply -> session.post(() -> {
            if (reply.asResponse().isError()) {
                call.fail(reply);
            } else {
                reply.release();
            }
            if (--unanswered[0] == 0) {
                call.respond();
            }
        });
        Outbox out = session.worker.outbox;
        positions.forEach((partition, entries) -> {
            int mark = out.position();
            out.beginRequest(MessageType.PARTITION_REPLICATED_PUT_ALL, call.correlationId, partition)
                    .string(name)
                    .begin();
            entries.build().forEach(position -> {
                in.seek(position);
                for (int frame = 0; frame < 2; frame++) {
                    in.nextData();
                    out.bytes(in.buffer(), in.frameOffset(), in.frameLength());
                }
            });
            out.end();
            session.submit(partition, mark, caller);
        });
    }

    private Outcome putPart(Request request, Outbox out) {
        return PartitionCalls.putAll(maps, request);
    }
}
