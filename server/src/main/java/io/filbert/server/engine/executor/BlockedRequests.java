package io.filbert.server.engine.executor;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.Frames;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.WaiterBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one connection that wait for another call, such as an unlock or an offer. Confined to the executor's
 * worker.
 *
 * <p>Such a request leaves its {@link Lane} and the connection's backlog, so that nothing else waits with it. It stays on
 * the member that its client sent it to, and only a {@link Poll} goes to the partition's owner, to hold its place. When its
 * turn comes, the request goes through the lane again. So a blocked request is known not to have run: it can time out or be
 * dropped here, and it outlives a migration and the owner's death.
 *
 * <p>The later calls of the same thread to the same key wait behind it in a <em>line</em>, as their {@link Operation.Order}
 * says. A key that is {@link Outcome#BUSY} becomes free without any client's help, so its line stays in the backlog instead
 * of taking from the {@link WaiterBudget}.
 */
final class BlockedRequests {
    private final OperationExecutor executor;
    private final WaiterBudget budget;

    /** By name first, so that requests for other objects pass without their key being looked at. */
    private final Map<String, Map<LineId, Line>> lines = new HashMap<>();

    private record LineId(@Nullable StoredObjects<?, ?> objects, ByteBuffer key, long thread) {
        static LineId of(Request request) {
            ByteBuffer key = ByteBuffer.allocate(request.hasOnlyKey() ? request.key.length() : 0);
            if (request.hasOnlyKey()) {
                request.key.copyTo(key, 0);
            }
            return new LineId(request.operation().objects, key, request.thread);
        }
    }

    /** Its first waiter is either in the lane or has a poll under way. */
    private static final class Line {
        final String objectName;
        final LineId id;
        final int partition;
        final Set<Waiter> waiters = new LinkedHashSet<>();

        @Nullable
        Poll poll;

        boolean busy;

        Line(String objectName, LineId id, int partition) {
            this.objectName = objectName;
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
        private final Operation operation;
        private final long correlationId;
        private final long timeoutMillis;
        private final long startNanos;
        private @Nullable Runnable cancelTimer;
        private final boolean usesDatabase;

        /** Of a write that may have reached a database: the owners on which it has been busy. */
        private final List<ClusterMember> busyOn = new ArrayList<>(0);

        private boolean inLane;
        private boolean inBudget;
        private boolean timedOut;
        private boolean hasTriedLast;
        private boolean ended;

        private Waiter(Line line, Parked parked, Request request, long startNanos) {
            this.startNanos = startNanos;
            this.line = line;
            this.parked = parked;
            operation = request.operation();
            correlationId = request.correlationId;
            timeoutMillis = request.timeoutMillis;
            usesDatabase = requireNonNull(operation.blocking).usesDatabase(request);
        }

        boolean isInDoubt() {
            return !busyOn.isEmpty();
        }

        private long patienceMillis(long nowNanos) {
            long waitedMillis = TimeUnit.NANOSECONDS.toMillis(nowNanos - startNanos);
            return timeoutMillis < 0 ? Long.MAX_VALUE : Math.max(0, timeoutMillis - waitedMillis);
        }
    }

    BlockedRequests(OperationExecutor executor) {
        this.executor = executor;
        budget = executor.worker.engine.waiters();
    }

    /** Whether a decoded request has to wait behind an earlier one of its thread. */
    boolean hasLineFor(Request request) {
        Operation.Order order = request.operation().order;
        if (order == Operation.Order.PASSES || lines.isEmpty()) {
            return false;
        }
        Map<LineId, Line> ofObject = lines.get(request.objectName());
        Line line = ofObject == null ? null : ofObject.get(LineId.of(request));
        return line != null && (line.busy || order == Operation.Order.FOLLOWS);
    }

    /** Takes a request that is in no lane, and is blocked or has a line to join. */
    void add(Parked parked, boolean busy) {
        Waiter known = parked.waiter;
        if (known != null) {
            known.inLane = false;
            if ((known.timedOut && !(busy && known.usesDatabase)) || executor.isClosed()) {
                giveUp(known);
            } else if (hasLostOwner(known)) {
                endInDoubt(known);
            } else if (!busy && !leaveBacklog(known)) {
                refuse(known);
            } else {
                setCause(known.line, busy);
                noteDatabase(known);
                poll(known.line);
            }
            return;
        }
        Request request = executor.decode(parked);
        if (request.error != null || executor.isClosed()) {
            executor.replies.error(
                    request.correlationId, request.error != null ? request.error : budget.exceeded(), parked.caller);
            parked.release();
            return;
        }
        Line line = lines.computeIfAbsent(request.objectName(), name -> new HashMap<>())
                .computeIfAbsent(LineId.of(request), id -> new Line(request.objectName(), id, request.partition));
        Waiter waiter = new Waiter(line, parked, request, executor.worker.engine.nanoTime());
        line.waiters.add(waiter);
        parked.waiter = waiter;
        if (line.waiters.size() == 1) {
            line.busy = busy;
        }
        if (!line.busy && !leaveBacklog(waiter)) {
            refuse(waiter);
            return;
        }
        noteDatabase(waiter);
        // The time that another client takes says nothing about the member.
        parked.sampleStartNanos = 0;
        if (waiter.timeoutMillis >= 0) {
            waiter.cancelTimer =
                    executor.worker.schedule(waiter.timeoutMillis, () -> executor.post(() -> timeOut(waiter)));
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
        if (waiter.cancelTimer != null) {
            waiter.cancelTimer.run();
        }
        if (waiter.inBudget) {
            budget.give(waiter.parked.bytes.length());
        }
        waiter.parked.release();
        if (line.waiters.isEmpty()) {
            line.poll = null;
            Map<LineId, Line> ofObject = requireNonNull(lines.get(line.objectName));
            ofObject.remove(line.id);
            if (ofObject.isEmpty()) {
                lines.remove(line.objectName);
            }
        } else if (wasFirst && !executor.isClosed()) {
            retry(line);
        }
    }

    /** Drops the waiters of a closed connection. Those in a lane end when it comes to them. */
    void dropAll() {
        List<Waiter> all = lines.values().stream()
                .flatMap(ofObject -> ofObject.values().stream())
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
        if (!waiter.ended && !waiter.inLane && !(waiter.usesDatabase && waiter.line.busy)) {
            giveUp(waiter);
        }
    }

    /** Returns false unless a waiter whose time is up goes through the lane a last time. */
    private boolean triesOnceMore(Waiter waiter) {
        if (executor.isClosed() || waiter.hasTriedLast || waiter.line.first() != waiter) {
            return false;
        }
        waiter.hasTriedLast = true;
        Request request = executor.decode(waiter.parked);
        if (request.error != null || !requireNonNull(waiter.operation.blocking).forbidWaiting(request)) {
            return false;
        }
        // This may be called from within the lane's own loop.
        waiter.line.poll = null;
        waiter.inLane = true;
        executor.post(() -> retry(waiter.line));
        return true;
    }

    private void giveUp(Waiter waiter) {
        if (triesOnceMore(waiter)) {
            return;
        }
        if (!executor.isClosed()) {
            Outbox out = executor.worker.outbox;
            requireNonNull(waiter.operation.blocking)
                    .timedOut(out.beginResponse(waiter.operation.type, waiter.correlationId));
            out.endMessage();
            executor.replies.flushIfLarge();
        } else if (waiter.parked.caller != null) {
            executor.replies.error(waiter.correlationId, Failures.outcomeUnknown(), waiter.parked.caller);
        }
        end(waiter);
    }

    private void setCause(Line line, boolean busy) {
        boolean nowBlocked = line.busy && !busy;
        line.busy = busy;
        for (Waiter waiter : nowBlocked ? List.copyOf(line.waiters) : List.<Waiter>of()) {
            if (waiter.operation.order == Operation.Order.FOLLOWS_BUSY) {
                line.waiters.remove(waiter);
                waiter.parked.waiter = null;
                if (waiter.inBudget) {
                    budget.give(waiter.parked.bytes.length());
                }
                executor.enqueue(line.partition, waiter.parked);
            } else if (waiter.timedOut) {
                giveUp(waiter);
            } else if (!leaveBacklog(waiter)) {
                refuse(waiter);
            }
        }
    }

    /** The call that ends the wait may have to come in by this connection. Returns false if too many wait. */
    private boolean leaveBacklog(Waiter waiter) {
        if (!waiter.inBudget && budget.take(waiter.parked.bytes.length())) {
            waiter.inBudget = true;
            waiter.parked.bytes.chargeTo(null);
        }
        return waiter.inBudget;
    }

    /** Those that wait for a database leave half of the budget to the others, and beyond that stay in the backlog. */
    private void noteDatabase(Waiter waiter) {
        if (!waiter.usesDatabase) {
            return;
        }
        if (budget.waiters() < WaiterBudget.MAX_WAITERS / 2) {
            leaveBacklog(waiter);
        }
        Line line = waiter.line;
        boolean mayHaveStored =
                line.busy && line.first() == waiter && waiter.operation.isWrite() && !waiter.operation.needsClient;
        List<ClusterMember> owners = view().owners();
        if (mayHaveStored && line.partition < owners.size() && !waiter.busyOn.contains(owners.get(line.partition))) {
            waiter.busyOn.add(owners.get(line.partition));
        }
    }

    private boolean hasLostOwner(Waiter waiter) {
        return waiter.isInDoubt()
                && waiter.busyOn.stream()
                        .anyMatch(owner -> view().members().stream().noneMatch(owner::isSameProcess));
    }

    private void markIfMoved(Waiter waiter) {
        List<ClusterMember> owners = view().owners();
        int partition = waiter.line.partition;
        if (partition < owners.size() && !waiter.busyOn.stream().allMatch(owners.get(partition)::isSameProcess)) {
            ByteBuffer bytes = waiter.parked.bytes.bytes;
            int at = waiter.parked.bytes.start + Frames.FLAGS_OFFSET;
            bytes.putShort(at, (short) (bytes.getShort(at) | Frames.MOVED));
        }
    }

    private ClusterView view() {
        return executor.worker.engine.membership().current().view();
    }

    private void endInDoubt(Waiter waiter) {
        executor.replies.error(waiter.correlationId, Failures.outcomeUnknown(), waiter.parked.caller);
        end(waiter);
    }

    private void refuse(Waiter waiter) {
        executor.replies.error(waiter.correlationId, budget.exceeded(), waiter.parked.caller);
        end(waiter);
    }

    private void retry(Line line) {
        Waiter first = line.first();
        line.poll = null;
        if (hasLostOwner(first)) {
            endInDoubt(first);
            return;
        }
        if (first.isInDoubt()) {
            markIfMoved(first);
        }
        first.inLane = true;
        executor.enqueue(line.partition, first.parked);
    }

    private void poll(Line line) {
        Waiter first = line.first();
        Request request = executor.decode(first.parked);
        if (request.error != null) {
            retry(line);
            return;
        }
        Poll poll = new Poll(
                executor, request, first.patienceMillis(executor.worker.engine.nanoTime()), (answered, tryNow) -> {
                    if (line.poll == answered && (tryNow || first.timedOut)) {
                        retry(line);
                    } else if (line.poll == answered) {
                        poll(line);
                    }
                });
        line.poll = poll;
        poll.start();
    }
}
