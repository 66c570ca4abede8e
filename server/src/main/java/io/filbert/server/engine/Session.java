package io.filbert.server.engine;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.FramingException;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.executor.Handoff;
import io.filbert.server.engine.executor.OperationExecutor;
import io.filbert.server.engine.executor.ReplySink;
import io.filbert.server.security.Access;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The member's side of one connection: takes its messages, and gives each to its {@link Operation}. Confined to the
 * connection's worker.
 */
public final class Session implements Consumer<Request> {
    private static final int MAX_REFUSALS = 3;

    public final Worker worker;
    public final Engine engine;
    public final Backlog backlog;
    public final OperationExecutor executor;
    public final InetAddress remote;

    private final Runnable disconnect;

    /** At most one for each other socket. */
    private final List<Handoff> handoffs = new ArrayList<>(0);

    /** Null without security. */
    @Nullable
    Guard guard;

    public long authenticatedNanos;

    private @Nullable Listeners listeners;
    private final Map<Class<?>, Object> states = new HashMap<>(0);
    private final List<Runnable> closers = new ArrayList<>(0);
    /** The request whose {@link Operation.OnConnection} handler is running. */
    private @Nullable Request running;

    private int refusals;
    private boolean authenticated;
    private volatile boolean closed;

    /** {@code disconnect} closes the connection, and may be called from any thread. */
    public Session(Worker worker, Backlog backlog, ReplySink sink, InetAddress remote, Runnable disconnect) {
        this.worker = worker;
        this.backlog = backlog;
        this.remote = remote;
        this.disconnect = disconnect;
        engine = worker.engine;
        executor = new OperationExecutor(worker, backlog, sink);
    }

    public boolean isAuthenticated() {
        return authenticated;
    }

    /** Whether the member can answer this client yet. It cannot before it has joined a cluster. */
    public boolean canBegin() {
        return authenticated || engine.membership().hasJoined();
    }

    /**
     * Takes a whole message, whose bytes must stay in place until {@link #executeBatch}.
     *
     * @return true if that call is due now
     * @throws FramingException if the connection has to be closed
     */
    public boolean receive(ByteBuffer buffer, int from, int to) {
        if (refusals >= MAX_REFUSALS) {
            throw new FramingException("more after " + MAX_REFUSALS + " refused attempts to authenticate");
        }
        if (authenticated) {
            return (guard != null && isDenied(guard, buffer, from, to)) || worker.batch.add(buffer, from, to);
        }
        Request request = worker.parkedRequest;
        request.wrap(buffer, from, to);
        if (request.type != MessageType.CLIENT_AUTHENTICATION
                && request.type != MessageType.CLIENT_AUTHENTICATION_CUSTOM) {
            throw new FramingException("a request before authentication");
        }
        accept(request);
        return true;
    }

    /** Answers a request with an error. */
    public void refuse(long correlationId, RequestException reason) {
        executor.replies.error(correlationId, reason, null);
        executor.replies.flushIfLarge();
    }

    public void executeBatch() {
        worker.batch.run(this);
    }

    /** Sends what the requests so far have produced. */
    public void flush() {
        for (int i = 0; i < handoffs.size(); i++) {
            handoffs.get(i).flush();
        }
        executor.replies.flush();
    }

    /** Requests that were read before still run, unless they need their client; their replies are discarded. */
    public void close() {
        closed = true;
        executor.close();
        handoffs.forEach(Handoff::close);
        engine.membership().remove(this);
        if (listeners != null) {
            listeners.close();
        }
        closers.forEach(Failures::guard);
    }

    /** Runs a task on this connection's worker when the connection closes. */
    public void whenClosed(Runnable task) {
        closers.add(task);
    }

    @Override
    public void accept(Request request) {
        worker.stats.countRequest(request.type);
        if (!request.isInPartition()) {
            executeOnConnection(request);
            return;
        }
        Worker enterer = request.error == null ? entererOf(request.partition) : worker;
        if (enterer == worker) {
            executor.accept(request);
        } else {
            handoffTo(enterer).add(request.message);
        }
    }

    /**
     * Runs a request in one partition for a part of this member or for another member, in order with this connection's others. The
     * caller may be called on another worker.
     */
    public void submit(int partition, Buffer request, @Nullable UUID client, Caller caller) {
        Worker enterer = entererOf(partition);
        if (enterer == worker) {
            executor.submit(partition, request, client, caller);
        } else {
            handoffTo(enterer).submit(partition, request, client, caller);
        }
    }

    /** Likewise for this connection's client. The request has been written to the outbox from {@code mark} on. */
    public void submit(int partition, int mark, Caller caller) {
        worker.outbox.endMessage();
        submit(partition, worker.outbox.cutRequest(mark), client(), caller);
    }

    /** Runs a task on this connection's worker, and sends the replies that it writes. Callable from any thread. */
    public void post(Runnable task) {
        executor.post(task);
    }

    /** Begins the response to a request, which the caller ends. */
    public MessageWriter respond(Request request) {
        return worker.outbox.beginResponse(request.type, request.correlationId);
    }

    /** Sends a reply, or a part of one, and releases it. */
    public void send(Buffer reply) {
        executor.replies.deliver(reply, null);
    }

    public Listeners listeners() {
        if (listeners == null) {
            listeners = new Listeners(this);
        }
        return listeners;
    }

    /** What a structure keeps for each connection, made on first use. */
    public <T> T state(Class<T> type, Supplier<T> factory) {
        return type.cast(states.computeIfAbsent(type, absent -> factory.get()));
    }

    public boolean may(ObjectName object, Action action) {
        return guard == null || guard.allows(object, action);
    }

    /** The {@link Request#subject} of the request whose handler is running, if one is. */
    public String subject() {
        return running == null ? "" : running.subject();
    }

    /** Null without security. */
    public @Nullable Access access() {
        return guard == null ? null : guard.access;
    }

    /**
     * Follows a reload of the users. If its user has lost anything, the connection is closed, since only that ends the listeners
     * and waiting calls that were allowed before. A client then connects again by itself. Returns whether it was closed.
     */
    public boolean followUsers() {
        Access before = access();
        if (before == null) {
            return false;
        }
        Access now = engine.parts.users().renew(before, remote);
        guard = new Guard(now != null ? now : new Access(before.account(), List.of(), false));
        boolean loses = now == null || !now.includes(before);
        if (loses) {
            disconnect();
        }
        return loses;
    }

    public void countRefusal() {
        refusals++;
    }

    public void setAuthenticated(UUID client, @Nullable Access access) {
        guard = access == null ? null : new Guard(access);
        if (!authenticated) {
            executor.client = client;
            authenticatedNanos = engine.nanoTime();
        }
        authenticated = true;
    }

    /** The id that the client gave itself, the same on all its connections. */
    public @Nullable UUID client() {
        return executor.client;
    }

    /** Callable from any thread. */
    public boolean isClosed() {
        return closed;
    }

    public void disconnect() {
        disconnect.run();
    }

    /** Answers a request that is denied. This comes before decoding, which creates the object that is named. */
    private boolean isDenied(Guard checker, ByteBuffer buffer, int from, int to) {
        Request request = worker.parkedRequest;
        request.wrap(buffer, from, to);
        try {
            request.operation().need.check(checker, request);
            return false;
        } catch (RuntimeException failure) {
            worker.stats.countRequest(request.type);
            executor.replies.error(request.correlationId, Failures.toError(failure), null);
            executor.replies.flushIfLarge();
            return true;
        }
    }

    private void executeOnConnection(Request request) {
        try {
            running = request;
            requireNonNull(request.operation().onConnection).run(this, request);
        } catch (RuntimeException failure) {
            // Handlers read all their parameters before they write, so the outbox holds no half of a reply.
            executor.replies.error(request.correlationId, Failures.toError(failure), null);
        } finally {
            running = null;
        }
        executor.replies.flushIfLarge();
    }

    private Worker entererOf(int partition) {
        return worker.enterer(engine.store().shardOf(partition));
    }

    private Handoff handoffTo(Worker target) {
        for (int i = 0; i < handoffs.size(); i++) {
            if (handoffs.get(i).leadsTo(target)) {
                return handoffs.get(i);
            }
        }
        Handoff handoff = new Handoff(executor, target, backlog);
        handoffs.add(handoff);
        return handoff;
    }
}
