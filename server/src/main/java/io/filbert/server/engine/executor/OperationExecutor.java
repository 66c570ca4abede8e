package io.filbert.server.engine.executor;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.Routing;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Continuation;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.SlowCall;
import io.filbert.server.engine.Worker;
import io.filbert.store.disk.OnDisk;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's operations in their partitions, on one worker. It takes the shard's lock, asks the cluster
 * whether to serve, checks the split-brain rule, runs the handler and leaves the reply in the outbox.
 *
 * <p>Nothing here blocks, and there is one way to wait. A handler ends with the {@link Outcome} that says what it lacks.
 * Its request is then {@link Parked}, and runs again from the start when that has come. If the member or the cluster has to
 * act, it waits in the {@link Lane} of its partition, and later requests queue behind it. If another call has to, it waits
 * among the {@link BlockedRequests} and holds up nothing else. Neither does a {@link HeldReply}, which waits for a commit.
 */
public final class OperationExecutor implements Consumer<Request> {
    private static final long BUDGET_RETRY_MILLIS = 10;

    final Worker worker;
    public final Replies replies;

    /** Whose requests these are, once the connection is authenticated. */
    public @Nullable UUID client;

    /** The {@code Membership.life} in which the client connected. */
    public int life;

    private final Engine engine;
    private final Routing routing;
    private final Backlog backlog;
    private final Outbox out;
    private final Inbox inbox;

    /** By partition; made when the first request is parked. */
    private @Nullable Lane[] lanes = new Lane[0];

    /** Made when a request is first blocked. */
    private @Nullable BlockedRequests blocked;

    private boolean closed;

    /** What the last try has found to be on disk, until its request is parked. */
    private @Nullable OnDisk missing;

    /** What has become of a request that was tried. */
    private enum Attempt {
        FINISHED,
        /** Its lane now waits for something. */
        STALLED,
        BLOCKED,
        BUSY
    }

    /** On what terms a request is tried. */
    private enum Turn {
        USUAL,
        /** No more room can be made for it. */
        LAST,
        /** Ahead of its lane, which waits for the disk. If it cannot finish at once, it joins the lane's end. */
        PASSING
    }

    public OperationExecutor(Worker worker, Backlog backlog, ReplySink sink) {
        this.worker = worker;
        this.backlog = backlog;
        engine = worker.engine;
        routing = engine.routing();
        out = worker.outbox;
        replies = new Replies(worker, backlog, sink);
        inbox = new Inbox(worker, replies::flush);
    }

    /** Runs a task on this executor's worker, and sends the replies that it writes. Callable from any thread. */
    public void post(Runnable task) {
        inbox.post(task);
    }

    /** Takes a client's decoded request. */
    @Override
    public void accept(Request request) {
        request.setClient(client);
        if (request.error != null) {
            replies.error(request.correlationId, request.error, null);
        } else {
            Attempt attempt;
            if (!isWaiting(request.partition)) {
                attempt = isBehindWaiter(request) ? Attempt.BLOCKED : attempt(request, null, Turn.USUAL);
            } else if (lane(request.partition).letsPass(request.keyHash())
                    && !request.operation().takesSteps
                    && !isBehindWaiter(request)) {
                attempt = attempt(request, null, Turn.PASSING);
            } else {
                attempt = Attempt.STALLED;
            }
            if (attempt == Attempt.STALLED) {
                Parked parked = park(request);
                lane(request.partition).requests.add(parked);
                fetchMissing(request, parked);
            } else if (attempt != Attempt.FINISHED) {
                block(park(request), attempt == Attempt.BUSY);
            }
        }
        worker.reclaimer.evictCollected();
        replies.flushIfLarge();
    }

    /** Takes a keyed request that a part of this member, or another member, has made. */
    public void submit(int partition, Buffer request, @Nullable UUID origin, Caller caller) {
        enqueue(partition, new Parked(request.chargeTo(backlog.requests), origin, caller));
    }

    /** Records a client's call that has ended just now, and has taken long. */
    public void noteSlow(MessageType type, String object, SlowCall.Cause cause, long startNanos) {
        if (replies.refusals != null) {
            long nowNanos = engine.nanoTime();
            worker.slowCalls.add(
                    new SlowCall(type, object, replies.refusals.client, cause), nowNanos - startNanos, nowNanos);
        }
    }

    /** Says that the connection is closed. */
    public void close() {
        closed = true;
        if (blocked != null) {
            blocked.dropAll();
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** Runs a request after those that its partition's lane has now. */
    void enqueue(int partition, Parked parked) {
        boolean waiting = isWaiting(partition);
        Lane lane = lane(partition);
        lane.requests.add(parked);
        if (!waiting) {
            drain(lane, false);
        }
    }

    /** Executes a lane's requests until one has to wait. With {@code lastChance}, the first gets no more room. */
    void drain(Lane lane, boolean lastChance) {
        worker.wake();
        Turn turn = lastChance ? Turn.LAST : Turn.USUAL;
        for (Parked parked; (parked = lane.requests.peek()) != null; turn = Turn.USUAL) {
            if (parked.fetching) {
                return;
            }
            Request request = decode(parked);
            Attempt attempt = Attempt.FINISHED;
            if (request.error != null) {
                replies.error(request.correlationId, request.error, parked.caller);
            } else if (!isAbandoned(parked, request)) {
                boolean behind = parked.waiter == null && isBehindWaiter(request);
                attempt = behind ? Attempt.BLOCKED : attempt(request, parked.caller, turn);

            } else if (parked.caller != null && parked.caller.waitsHere()) {
                replies.error(request.correlationId, Failures.outcomeUnknown(), parked.caller);
            }
            worker.reclaimer.evictCollected();
            parked.releaseFetch();
            if (attempt == Attempt.STALLED) {
                parked.progress = request.progress;
                parked.continuation = request.continuation;
                // Its continuation may have shortened it.
                parked.bytes.start = request.message.start();
                fetchMissing(request, parked);
                return;
            }
            lane.requests.remove();
            if (attempt != Attempt.FINISHED) {
                block(parked, attempt == Attempt.BUSY);
            } else {
                release(parked, lane);
            }
            replies.flushIfLarge();
        }
        lanes[lane.partition] = null;
    }

    void forwardAnswered(Lane lane, Buffer reply) {
        Parked parked = lane.requests.remove();
        Outcome outcome = Poll.outcomeOf(reply);
        if (!outcome.isDone()) {
            reply.release();
            block(parked, outcome == Outcome.BUSY);
        } else {
            worker.stats.endSample(parked.showIn(worker.parkedRequest).type, parked.sampleStartNanos);
            replies.noteForwarded(reply);
            Buffer whole = parked.continuation == null ? reply : join(parked, parked.continuation, reply);
            release(parked, lane);
            replies.deliver(whole, parked.caller);
        }
        drain(lane, false);
    }

    /** Makes one reply of what a request has done here, and of what another owner says about the rest. */
    private Buffer join(Parked parked, Continuation first, Buffer rest) {
        if (rest.asResponse().isError()) {
            return rest;
        }
        if (first.gatheredBytes() > 0) {
            Request request = parked.showIn(worker.parkedRequest);
            first.gatherList(rest);
            return first.respond(worker, request.type, request.correlationId);
        }
        if (first.answersTrue) {
            rest.bytes.put(rest.start + Frames.RESPONSE_HEADER_BYTES, (byte) 1);
        }
        return rest;
    }

    /** The owner went silent. A read is sent again; a write may have happened, so its client has to be told. */
    void forwardLost(Lane lane) {
        Request request = lane.requests.element().showIn(worker.parkedRequest);
        if (request.operation().isWrite()) {
            replies.error(request.correlationId, Failures.outcomeUnknown(routing), lane.requests.element().caller);
            release(lane.requests.remove(), lane);
        }
        synchronized (engine.store().shardOf(lane.partition)) {
            routing.awaitChange(lane.partition, lane);
        }
    }

    /** There was no room for the owner's answer. A read is sent again when there may be. */
    void answerDropped(Lane lane) {
        if (lane.forwardedWrite) {
            Parked parked = lane.requests.remove();
            replies.error(parked.showIn(worker.parkedRequest).correlationId, Failures.resultDropped(), parked.caller);
            release(parked, lane);
        }
        awaitClient(lane);
    }

    /** The view is shared by the worker, and valid until the next parked request is looked at. */
    Request decode(Parked parked) {
        Request request = parked.showIn(worker.parkedRequest);
        request.decode();
        return request;
    }

    private Attempt attempt(Request request, @Nullable Caller caller, Turn turn) {
        int partition = request.partition;
        if (backlog.hasTooManyReplies()
                || (backlog.hasUnsentReplies() && engine.budget().isTight())) {
            return turn == Turn.PASSING ? Attempt.STALLED : awaitClient(lane(partition));
        }
        if (request.continuation != null && endsBetweenSteps(request, request.continuation, caller)) {
            return Attempt.FINISHED;
        }
        ObjectShard shard = engine.objects().shardOf(partition);
        int mark = out.position();
        synchronized (shard.shard()) {
            Routing.Route route = routing.route(partition, worker.nowNanos);
            if (route != Routing.Route.SERVE || isFromEarlierLife()) {
                return turn == Turn.PASSING ? Attempt.STALLED : sendElsewhere(route, request, caller);
            }
            Outcome outcome = execute(request, shard, turn == Turn.LAST);
            if (!outcome.isDone()) {
                out.rewind(mark);

                return turn == Turn.PASSING ? Attempt.STALLED : await(outcome, request, shard, caller);
            }
            if (!routing.isCommitted(partition)) {
                routing.awaitCommit(partition, new HeldReply(this, request, replies.cut(mark), caller));
                return Attempt.FINISHED;
            }
        }
        worker.stats.endSample(request.type, request.sampleStartNanos);
        if (caller != null) {
            worker.reclaimer.evictCollected();
            caller.replied(replies.cut(mark));
        }
        return Attempt.FINISHED;
    }

    /** Answers a request that needs no further step, or must not take one. */
    private boolean endsBetweenSteps(Request request, Continuation rest, @Nullable Caller caller) {
        if (rest.isInDoubt && rest.hasChanged) {
            replies.error(request.correlationId, Failures.outcomeUnknown(routing), caller);
            return true;
        }
        if (rest.isInDoubt) {
            startAgain(request, rest);
            return false;
        }
        if (rest.isComplete) {
            replies.deliver(rest.respond(worker, request.type, request.correlationId), caller);
        }
        return rest.isComplete;
    }

    private static void startAgain(Request request, Continuation rest) {
        rest.release();
        request.continuation = null;
    }

    private void fetchMissing(Request request, Parked parked) {
        parked.keyHash = request.keyHash();
        if (missing != null) {
            lane(request.partition).fetch(parked, missing);
            missing = null;
        }
    }

    /** Leaves a reply, which may be an error, in the outbox; or says what the request waits for. */
    private Outcome execute(Request request, ObjectShard shard, boolean lastChance) {
        int mark = out.position();
        Operation operation = request.operation();
        shard.shard().enteredFrom(worker.node);
        try {
            checkProtection(request);
            out.beginResponse(request.type, request.correlationId);
            Outcome outcome = requireNonNull(operation.inPartition).run(request, out);
            out.endMessage();
            if (outcome == Outcome.BACKUP_FULL
                    && (lastChance || !engine.eviction().canEvict())) {
                throw Failures.backupFull(engine.objects().persistenceDirectory() != null);
            }
            if (outcome == Outcome.DISK_FULL) {
                throw Failures.diskFull(requireNonNull(engine.objects().persistenceDirectory()));
            }
            if (outcome == Outcome.NEEDS_ROOM && lastChance && !engine.store().spillFor(shard.refusedBytes())) {
                throw Failures.outOfMemory(engine.store().disk());
            }
            return outcome;
        } catch (OnDisk onDisk) {
            missing = onDisk;
            return Outcome.NEEDS_DISK;
        } catch (RuntimeException failure) {
            if (request.continuation != null && request.continuation.endEarly()) {
                return Outcome.UNFINISHED;
            }
            Blocking blocking = operation.blocking;
            boolean[] inDoubt = {request.continuation != null && request.continuation.hasChanged};
            if (blocking != null) {
                Failures.guard(() -> {
                    inDoubt[0] |= blocking.hasReachedDatabase(request);
                    blocking.failed(request);
                });
            }
            RequestException error = Failures.toError(failure);
            out.rewind(mark);
            replies.error(request.correlationId, inDoubt[0] ? Failures.inDoubt(error) : error, null);
            return Outcome.SKIPPED;
        } finally {
            worker.reclaimer.collect(request.partition);
        }
    }

    private void checkProtection(Request request) {
        int minimum = request.minimumMembers();
        if (routing.memberCount() < minimum && !routing.meets(minimum)) {
            throw Failures.tooFewMembers(request.object(StoredObject.class).objectName(), minimum, routing);
        }
    }

    private Attempt awaitClient(Lane lane) {
        lane.cause = backlog.hasUnsentReplies() ? SlowCall.Cause.CLIENT : SlowCall.Cause.BUFFERS;
        if (backlog.hasTooManyReplies()) {
            backlog.awaitFewerReplies(lane);
        } else {
            worker.after(BUDGET_RETRY_MILLIS, lane);
        }
        return Attempt.STALLED;
    }

    /** Has a request tried again when what it needs has come. Called under the lock. */
    private Attempt await(Outcome need, Request request, ObjectShard shard, @Nullable Caller caller) {
        if (need == Outcome.BLOCKED || need == Outcome.BUSY) {
            if (caller == null || caller.waitsHere()) {
                return need == Outcome.BUSY ? Attempt.BUSY : Attempt.BLOCKED;
            }
            Poll.serve(this, request, need == Outcome.BUSY, caller);
            return Attempt.FINISHED;
        }
        Lane lane = lane(request.partition);
        lane.cause = switch (need) {
            case NOT_READY -> SlowCall.Cause.CATCHING_UP;
            case NEEDS_BUFFER -> SlowCall.Cause.BUFFERS;
            case NEEDS_DISK -> SlowCall.Cause.DISK;
            case UNFINISHED -> SlowCall.Cause.STEPS;
            default -> SlowCall.Cause.MEMORY;
        };
        switch (need) {
            case NEEDS_ROOM -> worker.roomWaiters.add(shard.refusedBytes(), lane);
            case BACKUP_FULL ->
                worker.roomWaiters.addForBackups(
                        lane.partition,
                        request.object(StoredObject.class)
                                .replication(lane.partition)
                                .totalBackups(),
                        shard.refusedBytes(),
                        lane);
            case NOT_READY -> routing.awaitChange(lane.partition, lane);
            case UNFINISHED -> Pause.begin(this, lane, request);
            case NEEDS_BUFFER -> worker.after(BUDGET_RETRY_MILLIS, lane);
            case NEEDS_DISK -> {} // The read begins once the request is parked.
            default -> throw new IllegalArgumentException(need.name());
        }
        return Attempt.STALLED;
    }

    /** Handles a request whose partition is not served here now. Called under the lock. */
    private Attempt sendElsewhere(Routing.Route route, Request request, @Nullable Caller caller) {
        if (route == Routing.Route.WAIT) {
            lane(request.partition).cause = SlowCall.Cause.OWNER;
            routing.awaitChange(request.partition, lane(request.partition));
            return Attempt.STALLED;
        }
        // If part of it was applied here, it can be neither sent on nor called unexecuted. And if this member was
        // dropped meanwhile, its client has long gone on elsewhere, and it would overwrite what was written there.
        if (request.progress > 0 || isFromEarlierLife()) {
            return fail(request, Failures.outcomeUnknown(routing), caller);
        }
        Continuation rest = request.continuation;
        if (rest != null && !rest.hasChanged) {
            startAgain(request, rest);
        } else if (rest != null && rest.endEarly()) {
            lane(request.partition).run();
            return Attempt.STALLED;
        } else if (rest != null) {
            if (route == Routing.Route.REFUSE) {
                return fail(request, Failures.outcomeUnknown(routing), caller);
            }
            MessageReader whole = request.message;
            whole.wrapRequest(whole.buffer(), whole.start() + rest.shorten(whole), whole.start() + whole.length());
        }
        if (request.continuation == null && caller != null && caller.takeBack()) {
            return Attempt.FINISHED;
        }
        if (route == Routing.Route.REFUSE) {
            RequestException refusal = Failures.unreachable(routing);
            return fail(request, request.inDoubt ? Failures.inDoubt(refusal) : refusal, caller);
        }
        MessageReader message = request.message;
        Lane lane = lane(request.partition);
        lane.forwardedWrite = request.operation().isWrite();
        Runnable forward = () -> routing.forward(request.partition, Envelope.wrap(message, request.client), lane);
        if (!engine.budget().tryHeapCopy(message.length(), forward)) {
            worker.after(BUDGET_RETRY_MILLIS, lane);
        }
        return Attempt.STALLED;
    }

    /** Sends the error once the lock is released. */
    private Attempt fail(Request request, RequestException error, @Nullable Caller caller) {
        long correlationId = request.correlationId;
        post(() -> replies.error(correlationId, error, caller));
        return Attempt.FINISHED;
    }

    private boolean isFromEarlierLife() {
        return client != null && life != engine.membership().life();
    }

    private boolean isBehindWaiter(Request request) {
        return blocked != null && blocked.hasLineFor(request);
    }

    /** Its client would never know that it had taken an item, or a lock that it has taken and released elsewhere since. */
    private boolean isAbandoned(Parked parked, Request request) {
        return closed && (parked.waiter != null || request.operation().needsClient);
    }

    private BlockedRequests blocked() {
        if (blocked == null) {
            blocked = new BlockedRequests(this);
        }
        return blocked;
    }

    private void block(Parked parked, boolean busy) {
        if (!busy) {
            parked.slowAtNanos = Long.MAX_VALUE;
        }
        blocked().add(parked, busy);
    }

    private void release(Parked parked, Lane lane) {
        if (worker.nowNanos > parked.slowAtNanos) {
            Request request = parked.showIn(worker.parkedRequest);
            noteSlow(
                    request.type,
                    request.subject(),
                    parked.waiter != null ? SlowCall.Cause.USER_CODE : lane.cause,
                    parked.slowAtNanos - SlowCall.MIN_NANOS);
        }
        if (parked.waiter == null) {
            parked.release();
        } else {
            blocked().end(parked.waiter);
        }
    }

    private Parked park(Request request) {
        worker.stats.countParked();
        Parked parked = Parked.copyOf(request, engine.budget(), backlog);
        parked.slowAtNanos = worker.nowNanos + SlowCall.MIN_NANOS;
        return parked;
    }

    private boolean isWaiting(int partition) {
        return partition < lanes.length && lanes[partition] != null;
    }

    private Lane lane(int partition) {
        if (lanes.length == 0) {
            lanes = new Lane[engine.store().partitionCount()];
        }
        Lane lane = lanes[partition];
        if (lane == null) {
            lane = new Lane(this, partition);
            lanes[partition] = lane;
        }
        return lane;
    }
}
