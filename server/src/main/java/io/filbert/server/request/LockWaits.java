package io.filbert.server.request;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.MessageType;
import io.filbert.server.request.Lane.Parked;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one connection that wait for key locks. Confined to the dispatcher's worker.
 *
 * <p>Such a request leaves its {@link Lane} and the connection's backlog, so that nothing else waits with it. It stays
 * on the member that its client sent it to, and only a {@link LockPoll} goes to the partition's owner, to hold a place
 * in the key's queue. When its turn comes, the request goes through the lane again. So a waiting request is known not
 * to have run: it can time out or be dropped here, and it outlives a migration and the owner's death.
 *
 * <p>The later writes of the same thread to the same key wait behind it, in a <em>line</em>.
 *
 * <p>Requests wait for entry processors in the same way (see {@link Claims}). Since a processor ends without any client's
 * help, its line stays in the backlog instead of taking from the {@link WaiterBudget}, and takes its thread's reads too.
 */
final class LockWaits {
    private final Dispatcher dispatcher;
    private final WaiterBudget budget;

    /** By map name first, so that requests for other maps pass without their key being looked at. */
    private final Map<String, Map<LineId, Line>> lines = new HashMap<>();

    private record LineId(ByteBuffer key, long thread) {
        static LineId of(Request request) {
            ByteBuffer key = ByteBuffer.allocate(request.key.length());
            request.key.copyTo(key, 0);
            return new LineId(key, threadOf(request));
        }

        /** That of a read is not decoded, since nothing else needs it. */
        private static long threadOf(Request request) {
            return isRead(request.type) && request.message.hasFixed(Long.BYTES)
                    ? request.message.fixedLong(0)
                    : request.thread;
        }
    }

    /** Its first waiter is either in the lane or has a poll under way. */
    private static final class Line {
        final String mapName;
        final LineId id;
        final int partition;
        final Set<Waiter> waiters = new LinkedHashSet<>();

        @Nullable
        LockPoll poll;

        boolean behindProcessor;

        Line(String mapName, LineId id, int partition) {
            this.mapName = mapName;
            this.id = id;
            this.partition = partition;
        }

        Waiter first() {
            return waiters.iterator().next();
        }
    }

    /** What a request has from its first wait until its end. */
    static final class Waiter {
        private final Line line;
        private final Parked parked;
        private final MessageType type;
        private final long correlationId;
        private final long timeoutMillis;
        private final long startNanos = System.nanoTime();
        private @Nullable Future<?> timer;
        private boolean inLane;
        private boolean inBudget;
        private boolean timedOut;
        private boolean ended;

        private Waiter(Line line, Parked parked, Request request) {
            this.line = line;
            this.parked = parked;
            type = request.type;
            correlationId = request.correlationId;
            timeoutMillis = request.timeoutMillis;
        }

        private long patienceMillis() {
            long waitedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            return timeoutMillis < 0 ? Long.MAX_VALUE : Math.max(0, timeoutMillis - waitedMillis);
        }
    }

    LockWaits(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
        budget = dispatcher.worker.services.waiters();
    }

    /** Whether a decoded request has to wait behind an earlier one of its thread. */
    boolean hasLineFor(Request request) {
        KeyCall call = KeyCall.of(request.type);
        if (call == null || lines.isEmpty() || !(call.staysInLine() || isRead(request.type))) {
            return false;
        }
        Map<LineId, Line> ofMap = lines.get(request.mapName());
        Line line = ofMap == null ? null : ofMap.get(LineId.of(request));
        return line != null && (line.behindProcessor || !isRead(request.type));
    }

    /** Takes a request that is in no lane, and has found its key locked or has a line to join. */
    void add(Parked parked) {
        Waiter known = parked.waiter;
        if (known != null) {
            known.inLane = false;
            if (known.timedOut || dispatcher.isClosed()) {
                giveUp(known);
            } else if (!parked.behindProcessor && !leaveBacklog(known)) {
                refuse(known);
            } else {
                setCause(known.line, parked.behindProcessor);
                poll(known.line);
            }
            return;
        }
        Request request = dispatcher.decode(parked);
        if (request.error != null || dispatcher.isClosed()) {
            dispatcher.replies.error(
                    request.correlationId, request.error != null ? request.error : budget.exceeded(), parked.caller);
            parked.bytes.release();
            return;
        }
        Line line = lines.computeIfAbsent(request.mapName(), name -> new HashMap<>())
                .computeIfAbsent(LineId.of(request), id -> new Line(request.mapName(), id, request.partition));
        Waiter waiter = new Waiter(line, parked, request);
        line.waiters.add(waiter);
        parked.waiter = waiter;
        if (line.waiters.size() == 1) {
            line.behindProcessor = parked.behindProcessor;
        }
        if (!line.behindProcessor && !leaveBacklog(waiter)) {
            refuse(waiter);
            return;
        }
        // The time that a lock is held says nothing about the member.
        parked.sampleStartNanos = 0;
        if (waiter.timeoutMillis >= 0) {
            waiter.timer =
                    dispatcher.worker.schedule(waiter.timeoutMillis, () -> dispatcher.post(() -> timeOut(waiter)));
        }
        if (line.waiters.size() == 1) {
            poll(line);
        }
    }

    /** Releases a waiter that is in no lane any more, and moves its line on. */
    void end(Waiter waiter) {
        Line line = waiter.line;
        boolean wasFirst = line.first() == waiter;
        line.waiters.remove(waiter);
        waiter.ended = true;
        if (waiter.timer != null) {
            waiter.timer.cancel(false);
        }
        if (waiter.inBudget) {
            budget.give(waiter.parked.bytes.length());
        }
        waiter.parked.bytes.release();
        if (line.waiters.isEmpty()) {
            line.poll = null;
            Map<LineId, Line> ofMap = requireNonNull(lines.get(line.mapName));
            ofMap.remove(line.id);
            if (ofMap.isEmpty()) {
                lines.remove(line.mapName);
            }
        } else if (wasFirst && !dispatcher.isClosed()) {
            retry(line);
        }
    }

    /** Drops the waiters of a closed connection. Those in a lane end when it comes to them. */
    void dropAll() {
        List<Waiter> all = lines.values().stream()
                .flatMap(ofMap -> ofMap.values().stream())
                .flatMap(line -> line.waiters.stream())
                .toList();
        for (Waiter waiter : all) {
            if (!waiter.inLane) {
                giveUp(waiter);
            }
        }
    }

    private void timeOut(Waiter waiter) {
        waiter.timedOut = true;
        // One that is in the lane may be running on the owner just now.
        if (!waiter.ended && !waiter.inLane) {
            giveUp(waiter);
        }
    }

    private void giveUp(Waiter waiter) {
        if (!dispatcher.isClosed()) {
            dispatcher
                    .worker
                    .outbox
                    .beginResponse(waiter.type, waiter.correlationId)
                    .putBoolean(false)
                    .endMessage();
            dispatcher.replies.flushIfLarge();
        } else if (waiter.parked.caller != null) {
            dispatcher.replies.error(waiter.correlationId, Failures.outcomeUnknown(), waiter.parked.caller);
        }
        end(waiter);
    }

    private void setCause(Line line, boolean behindProcessor) {
        boolean nowBehindLock = line.behindProcessor && !behindProcessor;
        line.behindProcessor = behindProcessor;
        for (Waiter waiter : nowBehindLock ? List.copyOf(line.waiters) : List.<Waiter>of()) {
            if (isRead(waiter.type)) {
                // Reads wait for no lock.
                line.waiters.remove(waiter);
                waiter.parked.waiter = null;
                dispatcher.enqueue(line.partition, waiter.parked);
            } else if (!leaveBacklog(waiter)) {
                refuse(waiter);
            }
        }
    }

    /** For a wait for a lock, whose unlock may have to come in by this connection. Returns false if too many wait. */
    private boolean leaveBacklog(Waiter waiter) {
        if (!waiter.inBudget && budget.take(waiter.parked.bytes.length())) {
            waiter.inBudget = true;
            waiter.parked.bytes.chargeTo(null);
        }
        return waiter.inBudget;
    }

    private void refuse(Waiter waiter) {
        dispatcher.replies.error(waiter.correlationId, budget.exceeded(), waiter.parked.caller);
        end(waiter);
    }

    private static boolean isRead(MessageType type) {
        return requireNonNull(KeyCall.of(type)).action == KeyCall.Action.READ;
    }

    private void retry(Line line) {
        Waiter first = line.first();
        line.poll = null;
        first.inLane = true;
        dispatcher.enqueue(line.partition, first.parked);
    }

    private void poll(Line line) {
        Waiter first = line.first();
        Request request = dispatcher.decode(first.parked);
        if (request.error != null) {
            retry(line);
            return;
        }
        LockPoll poll = new LockPoll(dispatcher, line.partition, (answered, tryNow) -> {
            if (line.poll == answered && tryNow) {
                retry(line);
            } else if (line.poll == answered) {
                poll(line);
            }
        });
        line.poll = poll;
        poll.start(request, first.patienceMillis());
    }
}
