package io.filbert.server.structure.map.query;

import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.protocol.Data;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.query.result.Paging;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A client's call that walks a map with a predicate, as read from its request.
 *
 * @param gridMap as it was then; it may have been retired since
 * @param code the projection, aggregator, comparator, processor or function, if it has one
 * @param partitions null for all
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record QueryMessage(
        Output output,
        GridMap gridMap,
        byte @Nullable [] predicate,
        byte @Nullable [] code,
        int @Nullable [] partitions,
        @Nullable Page page) {
    /** What becomes of the entries that match. */
    enum Output {
        KEYS,
        VALUES,
        ENTRIES,
        PROJECTIONS,
        AGGREGATE,
        PAGE,
        /** Each is then changed by a request of its own. */
        TARGETS
    }

    /** What a paging predicate has beside its predicate and comparator. */
    record Page(int size, int number, int iterationType, List<Paging.Anchor> anchors) {}

    /** Reads a request from its first frame on. */
    static QueryMessage read(Request request, Maps maps) {
        Output output = outputOf(request.type);

        MessageReader message = request.message;
        GridMap map = maps.get(request.nextNameKey());
        if (output == Output.PAGE) {
            return readPaging(message, map, maps.store().partitionCount());
        }
        int[] partitions = null;
        if (request.type == MessageType.MAP_FETCH_WITH_QUERY || request.type == MessageType.MAP_REPLACE_ALL) {
            if (!request.hasValidPartition()) {
                throw RequestException.malformed("there is no partition " + request.partition);
            }
            partitions = new int[] {request.partition};
        }
        if (request.type == MessageType.MAP_FETCH_WITH_QUERY) {
            message.nextBytes();
        }
        boolean hasCode = output == Output.TARGETS
                ? request.type != MessageType.MAP_REMOVE_ALL
                : output == Output.PROJECTIONS || output == Output.AGGREGATE;
        byte[] code = hasCode ? Entries.nextData(message) : null;
        byte[] predicate = switch (request.type) {
            case MAP_AGGREGATE, MAP_PROJECT, MAP_EXECUTE_ON_ALL_KEYS, MAP_REPLACE_ALL -> null;
            default -> Entries.nextData(message);
        };
        return new QueryMessage(output, map, predicate, code, partitions, null);
    }

    public String map() {
        return gridMap.name();
    }

    /** Writes the anchors with which the response to a paging call ends. */
    static void writeAnchors(MessageWriter out, List<Paging.Anchor> anchors) {
        out.begin().frame();
        anchors.forEach(anchor -> out.putInt(anchor.page()));
        out.begin();
        anchors.forEach(anchor -> out.bytes(anchor.key()).bytes(anchor.value()));
        out.end().end();
    }

    private static Output outputOf(MessageType type) {
        return switch (type) {
            case MAP_KEY_SET_WITH_PREDICATE -> Output.KEYS;
            case MAP_VALUES_WITH_PREDICATE -> Output.VALUES;
            case MAP_ENTRIES_WITH_PREDICATE -> Output.ENTRIES;
            case MAP_PROJECT, MAP_PROJECT_WITH_PREDICATE, MAP_FETCH_WITH_QUERY -> Output.PROJECTIONS;
            case MAP_AGGREGATE, MAP_AGGREGATE_WITH_PREDICATE -> Output.AGGREGATE;
            case MAP_KEY_SET_WITH_PAGING_PREDICATE,
                    MAP_VALUES_WITH_PAGING_PREDICATE,
                    MAP_ENTRIES_WITH_PAGING_PREDICATE -> Output.PAGE;
            case MAP_REMOVE_ALL, MAP_EXECUTE_ON_ALL_KEYS, MAP_EXECUTE_WITH_PREDICATE, MAP_REPLACE_ALL -> Output.TARGETS;
            default -> throw RequestException.malformed(type.label() + " is no query");
        };
    }

    private static QueryMessage readPaging(MessageReader message, GridMap map, int partitionCount) {
        message.begin();
        int size = message.nextInt();
        if (message.frameLength() <= 2 * Integer.BYTES) {
            throw RequestException.malformed("a paging predicate is too short");
        }
        int number = message.buffer().getInt(message.frameOffset() + Integer.BYTES);
        int iterationType = message.buffer().get(message.frameOffset() + 2 * Integer.BYTES);
        Page page = new Page(size, number, iterationType, readAnchors(message));
        byte[] predicate = Entries.nextDataOrNull(message);
        byte[] comparator = Entries.nextDataOrNull(message);
        BitSet partitions = new BitSet();
        if (!message.skipNull()) {
            partitions.set(nextKeysPartition(message, partitionCount));
        }
        if (!message.skipEnd() && !message.skipNull()) {
            for (message.begin(); !message.skipEnd(); ) {
                partitions.set(nextKeysPartition(message, partitionCount));
            }
        }
        return new QueryMessage(
                Output.PAGE,
                map,
                predicate,
                comparator,
                partitions.isEmpty() ? null : partitions.stream().toArray(),
                page);
    }

    private static List<Paging.Anchor> readAnchors(MessageReader message) {
        message.begin();
        message.nextBytes();
        int pagesAt = message.frameOffset();
        int count = message.frameLength() / Integer.BYTES;
        List<Paging.Anchor> anchors = new ArrayList<>();
        message.begin();
        for (int i = 0; i < count; i++) {
            int page = message.buffer().getInt(pagesAt + i * Integer.BYTES);
            anchors.add(new Paging.Anchor(page, Entries.nextData(message), Entries.nextData(message)));
        }
        message.skipToEnd();
        message.skipToEnd();
        return anchors;
    }

    private static int nextKeysPartition(MessageReader message, int partitionCount) {
        message.nextData();
        return Data.partition(message.buffer(), message.frameOffset(), message.frameLength(), partitionCount);
    }
}
