package io.filbert.server.request;

import io.filbert.protocol.MessageType;
import io.filbert.server.event.Announcement;
import io.filbert.server.event.Subject;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Serves one connection's calls on a whole map. Each becomes a keyed request for every partition, which is parked,
 * forwarded and held like any other. So each partition counts exactly once, wherever it is or moves to.
 */
final class WholeMapCalls {
    private final Session session;

    /** Scans take turns, which bounds the results that a connection gathers. The first is running. */
    private final Queue<MapScan> scans = new ArrayDeque<>(0);

    WholeMapCalls(Session session) {
        this.session = session;
    }

    /** Returns false if the request is none of these. */
    boolean execute(Request request) {
        switch (request.type) {
            case MAP_SIZE, MAP_IS_EMPTY -> count(request);
            case MAP_CLEAR -> clear(request, MessageType.PARTITION_CLEAR, Announcement.MAP_CLEARED);
            case MAP_EVICT_ALL -> clear(request, MessageType.PARTITION_EVICT_ALL, Announcement.MAP_EVICTED_ALL);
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
        String name = mapName(request);
        FanOut call = new FanOut(session, request);
        call.ask(
                MessageType.PARTITION_SIZE,
                call.allPartitions(),
                step -> step.string(name),
                reply -> total[0] += reply.fixedLong(0),
                () -> call.respond(response -> {
                    if (wantsSize) {
                        response.putInt((int) Math.min(total[0], Integer.MAX_VALUE));
                    } else {
                        response.putBoolean(total[0] == 0);
                    }
                }));
    }

    private void clear(Request request, MessageType stepType, Announcement what) {
        long[] total = {0};
        String name = mapName(request);
        FanOut call = new FanOut(session, request);
        call.ask(
                stepType,
                call.allPartitions(),
                step -> step.string(name),
                reply -> total[0] += reply.fixedLong(0),
                () -> call.announceAndRespond(what, Subject.map(name), total[0]));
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
}
