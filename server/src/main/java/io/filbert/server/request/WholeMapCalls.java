package io.filbert.server.request;

import io.filbert.cluster.ClusterMember;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Serves one connection's calls on a whole map. Each becomes a keyed request for every partition, which is parked,
 * forwarded and held like any other. So each partition counts exactly once, wherever it is or moves to.
 */
final class WholeMapCalls {
    private final Session session;
    private final Outbox out;

    /** Scans take turns, which bounds the results that a connection gathers. The first is running. */
    private final Queue<MapScan> scans = new ArrayDeque<>(0);

    WholeMapCalls(Session session) {
        this.session = session;
        out = session.worker.outbox;
    }

    /** Returns false if the request is none of these. */
    boolean execute(Request request) {
        switch (request.type) {
            case MAP_SIZE, MAP_IS_EMPTY -> count(request);
            case MAP_CLEAR -> clear(request, MessageType.PARTITION_CLEAR);
            case MAP_EVICT_ALL -> clear(request, MessageType.PARTITION_EVICT_ALL);
            case CLIENT_DESTROY_PROXY -> clear(request, MessageType.PARTITION_DESTROY);
            case CLIENT_GET_DISTRIBUTED_OBJECTS -> listMaps(request);
            case MAP_KEY_SET, MAP_VALUES, MAP_ENTRY_SET, MAP_CONTAINS_VALUE -> scan(request);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void count(Request request) {
        boolean wantsSize = request.type == MessageType.MAP_SIZE;
        long[] total = {0};
        new FanOut(request, reply -> total[0] += reply.fixedLong(0), response -> {
                    if (wantsSize) {
                        response.putInt((int) Math.min(total[0], Integer.MAX_VALUE));
                    } else {
                        response.putBoolean(total[0] == 0);
                    }
                })
                .ask(MessageType.PARTITION_SIZE, allPartitions(), mapName(request));
    }

    private void clear(Request request, MessageType step) {
        String name = mapName(request);
        if (step == MessageType.PARTITION_DESTROY) {
            ClientCalls.requireMapService(request.message);
        }
        new FanOut(request, reply -> {}, response -> {}).ask(step, allPartitions(), name);
    }

    /** Asks each member that owns anything, through one of its partitions. */
    private void listMaps(Request request) {
        List<ClusterMember> owners =
                session.services.membership().current().view().owners();
        Set<String> names = new TreeSet<>(session.services.maps().names());
        Consumer<MessageReader> gather = reply -> {
            reply.begin();
            while (!reply.skipEnd()) {
                names.add(reply.nextString(ClientCalls.MAX_NAME_BYTES));
            }
        };
        Consumer<MessageWriter> respond = response -> {
            response.begin();
            names.forEach(name -> response.begin()
                    .string(ClientCalls.MAP_SERVICE)
                    .string(name)
                    .end());
            response.end();
        };
        int[] partitions = owners.stream().distinct().mapToInt(owners::indexOf).toArray();
        new FanOut(request, gather, respond).ask(MessageType.PARTITION_MAP_NAMES, partitions, "");
    }

    private void scan(Request request) {
        scans.add(new MapScan(session, request, mapName(request), () -> {
            scans.remove();
            if (!scans.isEmpty()) {
                scans.element().start();
            }
        }));
        if (scans.size() == 1) {
            scans.element().start();
        }
    }

    private String mapName(Request request) {
        return session.services.maps().get(request.nextMapName()).name();
    }

    private int[] allPartitions() {
        return IntStream.range(0, session.services.maps().store().partitionCount())
                .toArray();
    }

    /**
     * One quick step in each of some partitions. All are queued at once, so that a later request of the connection
     * cannot overtake them.
     */
    private final class FanOut implements Caller {
        private final MessageType type;
        private final long correlationId;
        private final Consumer<MessageReader> gather;
        private final Consumer<MessageWriter> respond;
        private final MessageReader reader = new MessageReader();
        private @Nullable Buffer firstError;
        private int unanswered;

        FanOut(Request request, Consumer<MessageReader> gather, Consumer<MessageWriter> respond) {
            type = request.type;
            correlationId = request.correlationId;
            this.gather = gather;
            this.respond = respond;
        }

        void ask(MessageType step, int[] partitions, String mapName) {
            unanswered = partitions.length;
            for (int partition : partitions) {
                // With the client's correlation id, a step's error can be passed on as it is.
                int mark = out.position();
                out.beginRequest(step, correlationId, partition).string(mapName).endMessage();
                session.submit(partition, out.cutRequest(mark), session.client(), this);
            }
        }

        @Override
        public void replied(Buffer reply) {
            session.dispatcher.post(() -> take(reply));
        }

        private void take(Buffer reply) {
            if (!reader.wrapResponse(reply.bytes, reply.start, reply.end).isError()) {
                gather.accept(reader);
                reply.release();
            } else if (firstError == null) {
                firstError = reply.chargeTo(null);
            } else {
                reply.release();
            }
            if (--unanswered > 0) {
                return;
            }
            if (firstError != null) {
                session.dispatcher.replies.deliver(firstError, null);
            } else {
                respond.accept(out.beginResponse(type, correlationId));
                out.endMessage();
            }
        }
    }
}
