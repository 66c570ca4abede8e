package io.filbert.server.request;

import io.filbert.cluster.Routing;
import io.filbert.map.MapShard;
import io.filbert.map.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.request.Lane.Parked;
import io.filbert.store.OnDisk;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's keyed requests on one worker: enters the shard, executes, and leaves the reply in the outbox.
 *
 * <p>Nothing here blocks. A request that cannot finish now is <em>parked</em>: copied into the {@link Lane} of its
 * partition, where later requests queue behind it, and executed afresh when what it waits for has come. A reply that
 * shows something uncommitted is <em>held</em> until the commit, and holds up nothing else. Neither does a request
 * whose key is locked: it goes to the {@link LockWaits}.
 */
final class Dispatcher implements Consumer<Request> {
    private static final long BUDGET_RETRY_MILLIS = 10;

    final Worker worker;
    final Replies replies;

    /** Whose requests these are, once the connection is authenticated. */
    @Nullable
    UUID client;

    /** The {@link Membership#life} in which the client connected. */
    int life;

    private final Services services;
    private final Routing routing;
    private final Backlog backlog;
    private final Outbox out;
    private final Inbox inbox;
    private final KeyCalls keyCalls;
    private final PartitionCalls partitionCalls;
    private final EventCalls eventCalls;

    /** By partition; made when the first request is parked. */
    private @Nullable Lane[] lanes = new Lane[0];

    /** Made when a request first finds its key locked. */
    private @Nullable LockWaits lockWaits;

    private boolean closed;

    /** What the last try has found to be on disk, until its request is parked. */
    private @Nullable OnDisk missing;

    /** What has become of a request that was tried. */
    private enum Attempt {
        FINISHED,
        /** Its lane now waits for something. */
        STALLED,
        LOCKED_OUT
    }

    Dispatcher(Worker worker, Backlog backlog, ReplySink sink) {
        this.worker = worker;
        this.backlog = backlog;
        services = worker.services;
        routing = services.routing();
        out = worker.outbox;
        replies = new Replies(worker, backlog, sink);
        inbox = new Inbox(worker, replies::flush);
        keyCalls = new KeyCalls(services, out);
        partitionCalls = new PartitionCalls(services.maps(), out);
        eventCalls = new EventCalls(services, out);
    }

    /** Runs a task on this dispatcher's worker, and sends the replies that it writes. Callable from any thread. */
    void post(Runnable task) {
        inbox.post(task);
    }

    /** Takes a client's decoded request. */
    @Override
    public void accept(Request request) {
        request.setClient(client);
        if (request.error != null) {
            replies.error(request.correlationId, request.error, null);
        } else {
            Attempt attempt = isWaiting(request.partition)
                    ? pass(request)
                    : isBehindWaiter(request) ? Attempt.LOCKED_OUT : attempt(request, null, false);
            if (attempt == Attempt.STALLED) {
                Parked parked = park(request);
                lane(request.partition).requests.add(parked);
                fetchMissing(request, parked);
            } else if (attempt == Attempt.LOCKED_OUT) {
                lockWaits().add(park(request));
            }
        }
        worker.evictor.settle();
        replies.flushIfLarge();
    }

    /** Takes a keyed request that a part of this member, or another member, has made. */
    void submit(int partition, Buffer request, @Nullable UUID origin, Caller caller) {
        enqueue(partition, new Parked(request.chargeTo(backlog.requests), origin, caller));
    }

    /** Says that the connection is closed. */
    void close() {
        closed = true;
        if (lockWaits != null) {
            lockWaits.dropAll();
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
        boolean last = lastChance;
        for (Parked parked; (parked = lane.requests.peek()) != null; last = false) {
            if (parked.fetching) {
                return;
            }
            Request request = decode(parked);
            Attempt attempt = Attempt.FINISHED;
            if (request.error != null) {
                replies.error(request.correlationId, request.error, parked.caller);
            } else if (!isAbandoned(parked, request)) {
                boolean behind = parked.waiter == null && isBehindWaiter(request);
                attempt = behind ? Attempt.LOCKED_OUT : attempt(request, parked.caller, last);
                parked.behindProcessor = request.behindProcessor;
            } else if (parked.caller != null && parked.caller.waitsHere()) {
                replies.error(request.correlationId, Failures.outcomeUnknown(), parked.caller);
            }
            worker.evictor.settle();
            if (parked.fetch != null) {
                parked.fetch.release();
                parked.fetch = null;
            }
            if (attempt == Attempt.STALLED) {
                parked.progress = request.progress;
                fetchMissing(request, parked);
                return;
            }
            lane.requests.remove();
            if (attempt == Attempt.LOCKED_OUT) {
                lockWaits().add(parked);
            } else {
                release(parked);
            }
            replies.flushIfLarge();
        }
        lanes[lane.partition] = null;
    }

    void forwardAnswered(Lane lane, Buffer reply) {
        Parked parked = lane.requests.remove();
        if (LockPoll.saysLocked(reply)) {
            parked.behindProcessor = LockPoll.saysBehindProcessor(reply);
            reply.release();
            lockWaits().add(parked);
        } else {
            worker.stats.endSample(wrap(parked).type, parked.sampleStartNanos);
            release(parked);
            replies.deliver(reply, parked.caller);
        }
        drain(lane, false);
    }

    /** The owner went silent. A read is sent again; a write may have happened, so its client has to be told. */
    void forwardLost(Lane lane) {
        Request request = wrap(lane.requests.element());
        if (request.isWrite()) {
            replies.error(request.correlationId, Failures.outcomeUnknown(), lane.requests.element().caller);
            release(lane.requests.remove());
        }
        synchronized (services.maps().shardOf(lane.partition).shard()) {
            routing.awaitChange(lane.partition, lane);
        }
    }

    /** The view is shared by the worker, and valid until the next request is wrapped. */
    Request decode(Parked parked) {
        Request request = wrap(parked);
        request.decode();
        return request;
    }

    private Attempt attempt(Request request, @Nullable Caller caller, boolean lastChance) {
        int partition = request.partition;
        if (backlog.hasTooManyReplies()) {
            backlog.awaitFewerReplies(lane(partition));
            return Attempt.STALLED;
        }
        if (backlog.hasUnsentReplies() && services.budget().isTight()) {
            await(Outcome.NEEDS_BUFFER, lane(partition));
            return Attempt.STALLED;
        }
        MapShard shard = services.maps().shardOf(partition);
        int mark = out.position();
        synchronized (shard.shard()) {
            Routing.Route route = routing.route(partition, worker.nowNanos);
            if (route != Routing.Route.SERVE || isFromEarlierLife()) {
                return passOn(route, request, caller) ? Attempt.FINISHED : Attempt.STALLED;
            }
            Outcome outcome = execute(request, shard, lastChance);
            if (outcome == Outcome.NEEDS_ROOM || outcome == Outcome.BACKUP_FULL) {
                out.rewind(mark);
                awaitRoom(outcome, request, shard.refusedBytes());
                return Attempt.STALLED;
            }
            if (outcome != Outcome.APPLIED && outcome != Outcome.SKIPPED) {
                out.rewind(mark);
                if (outcome != Outcome.LOCKED) {
                    await(outcome, lane(partition));
                    return Attempt.STALLED;
                }
                if (caller == null || caller.waitsHere()) {
                    return Attempt.LOCKED_OUT;
                }
                LockPoll.serve(this, request, shard, caller);
                return Attempt.FINISHED;
            }
            if (holdUntilCommit(request, mark, caller)) {
                return Attempt.FINISHED;
            }
        }
        worker.stats.endSample(request.type, request.sampleStartNanos);
        if (caller != null) {
            worker.evictor.settle();
            caller.replied(replies.cut(mark));
        }
        return Attempt.FINISHED;
    }

    /** Tries a request ahead of those for other keys that wait for the disk. If it cannot finish, it joins them. */
    private Attempt pass(Request request) {
        if (!lane(request.partition).letsPass(request.keyHash())
                || isBehindWaiter(request)
                || backlog.hasTooManyReplies()
                || services.budget().isTight()) {
            return Attempt.STALLED;
        }
        MapShard shard = services.maps().shardOf(request.partition);
        int mark = out.position();
        synchronized (shard.shard()) {
            if (routing.route(request.partition, worker.nowNanos) != Routing.Route.SERVE || isFromEarlierLife()) {
                return Attempt.STALLED;
            }
            Outcome outcome = execute(request, shard, false);
            if (outcome != Outcome.APPLIED && outcome != Outcome.SKIPPED) {
                out.rewind(mark);
                return Attempt.STALLED;
            }
            if (!holdUntilCommit(request, mark, null)) {
                worker.stats.endSample(request.type, request.sampleStartNanos);
            }
            return Attempt.FINISHED;
        }
    }

    /** Returns false if the reply after the mark may leave now. Called under the lock. */
    private boolean holdUntilCommit(Request request, int mark, @Nullable Caller caller) {
        if (routing.isCommitted(request.partition)) {
            return false;
        }
        routing.awaitCommit(request.partition, new HeldReply(this, request, replies.cut(mark), caller));
        return true;
    }

    private void fetchMissing(Request request, Parked parked) {
        parked.keyHash = request.keyHash();
        if (missing != null) {
            lane(request.partition).fetch(parked, missing);
            missing = null;
        }
    }

    /** Leaves a reply, which may be an error, in the outbox; or says what the request waits for. */
    private Outcome execute(Request request, MapShard shard, boolean lastChance) {
        int mark = out.position();
        shard.shard().enteredFrom(worker.node);
        try {
            checkProtection(request);
            KeyCall call = KeyCall.of(request.type);
            Outcome outcome = call != null
                    ? keyCalls.execute(call, request, request.map(), shard)
                    : EventCalls.serves(request.type)
                            ? eventCalls.execute(request)
                            : partitionCalls.execute(request, shard);
            if (outcome == Outcome.BACKUP_FULL
                    && (lastChance || !services.maps().headroom().canEvict())) {
                throw Failures.outOfMemory("a member that keeps a backup of this entry");
            }
            if (outcome == Outcome.NEEDS_ROOM
                    && lastChance
                    && !services.maps().store().spillFor(shard.refusedBytes())) {
                throw Failures.outOfMemory(services.maps().store().disk());
            }
            return outcome;
        } catch (OnDisk onDisk) {
            missing = onDisk;
            return Outcome.NEEDS_DISK;
        } catch (RuntimeException failure) {
            services.claims().releaseIfProcessor(request);
            out.rewind(mark);
            replies.error(request.correlationId, Failures.toError(failure), null);
            return Outcome.SKIPPED;
        } finally {
            worker.evictor.collect(shard);
        }
    }

    private void checkProtection(Request request) {
        int minimum = request.minimumMembers();
        if (routing.memberCount() < minimum) {
            throw new RequestException(
                    ErrorCode.SPLIT_BRAIN_PROTECTION,
                    "Split brain protection: map '" + request.map().name() + "' needs " + minimum
                            + " members, and this cluster has " + routing.memberCount());
        }
    }

    private void awaitRoom(Outcome need, Request request, int bytes) {
        Lane lane = lane(request.partition);
        Worker.RoomWaiter waiter = lastChance -> post(() -> drain(lane, lastChance));
        if (need == Outcome.NEEDS_ROOM) {
            worker.roomWaiters.add(bytes, waiter);
        } else {
            worker.roomWaiters.addForBackups(
                    lane.partition, request.map().settings().totalBackups(), bytes, waiter);
        }
    }

    private void await(Outcome need, Lane lane) {
        switch (need) {
            case NEEDS_WINDOW -> routing.awaitChange(lane.partition, lane);
            case NEEDS_BUFFER -> worker.after(BUDGET_RETRY_MILLIS, lane);
            case NEEDS_DISK -> {} // The read begins once the request is parked.
            default -> throw new IllegalArgumentException(need.name());
        }
    }

    /** Handles a request whose partition is not served here now. Returns true if it is finished. Called under the lock. */
    private boolean passOn(Routing.Route route, Request request, @Nullable Caller caller) {
        if (route == Routing.Route.WAIT) {
            routing.awaitChange(request.partition, lane(request.partition));
            return false;
        }
        // If part of it was applied here, it can be neither sent on nor called unexecuted. And if this member was
        // dropped meanwhile, its client has long gone on elsewhere, and it would overwrite what was written there.
        if (request.progress > 0 || isFromEarlierLife()) {
            long correlationId = request.correlationId;
            post(() -> replies.error(correlationId, Failures.outcomeUnknown(), caller));
            return true;
        }
        if (caller != null && caller.takeBack()) {
            return true;
        }
        MessageReader message = request.message;
        Lane lane = lane(request.partition);
        Runnable forward = () -> routing.forward(request.partition, Envelope.wrap(message, request.client), lane);
        if (!services.budget().tryHeapCopy(message.length(), forward)) {
            await(Outcome.NEEDS_BUFFER, lane);
        }
        return false;
    }

    private boolean isFromEarlierLife() {
        return client != null && life != services.membership().life();
    }

    private boolean isBehindWaiter(Request request) {
        return lockWaits != null && lockWaits.hasLineFor(request);
    }

    /** Its client may have repeated a lock elsewhere and unlocked since, and would never know that it held it again. */
    private boolean isAbandoned(Parked parked, Request request) {
        return closed
                && (parked.waiter != null
                        || request.type == MessageType.MAP_LOCK
                        || request.type == MessageType.MAP_TRY_LOCK);
    }

    private LockWaits lockWaits() {
        if (lockWaits == null) {
            lockWaits = new LockWaits(this);
        }
        return lockWaits;
    }

    private void release(Parked parked) {
        if (parked.waiter == null) {
            parked.bytes.release();
        } else {
            lockWaits().end(parked.waiter);
        }
    }

    private Parked park(Request request) {
        MessageReader message = request.message;
        Buffer copy =
                services.budget().copyOfRequest(message.buffer(), message.start(), message.start() + message.length());
        Parked parked = new Parked(copy.chargeTo(backlog.requests), client, null);
        parked.sampleStartNanos = request.sampleStartNanos;
        parked.progress = request.progress;
        parked.behindProcessor = request.behindProcessor;
        worker.stats.countParked();
        return parked;
    }

    private Request wrap(Parked parked) {
        Request request = worker.parkedRequest;
        request.wrap(parked.bytes.bytes, parked.bytes.start, parked.bytes.end);
        request.sampleStartNanos = parked.sampleStartNanos;
        request.progress = parked.progress;
        request.caller = parked.caller;
        request.setClient(parked.client);
        return request;
    }

    private boolean isWaiting(int partition) {
        return partition < lanes.length && lanes[partition] != null;
    }

    private Lane lane(int partition) {
        if (lanes.length == 0) {
            lanes = new Lane[services.maps().store().partitionCount()];
        }
        Lane lane = lanes[partition];
        if (lane == null) {
            lane = new Lane(this, services, partition);
            lanes[partition] = lane;
        }
        return lane;
    }
}
