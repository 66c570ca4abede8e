package io.filbert.server.request;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.ClusterView;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Walks a map for a client's query: gives each member a {@link QueryTurn} on its partitions, passes the findings on, and
 * sends what is unfinished to whoever owns it then. Each partition is in one turn at a time and goes on from its cursor,
 * so it counts exactly once. A turn changes nothing, so one that is lost is simply repeated. Turns pass the lanes by,
 * and hold up no other request. Confined to the connection's worker.
 *
 * <pre>
 * PARTITION_QUERY: | places, as in {@link Findings} | the client's request, as one frame |
 * </pre>
 */
public final class QueryCall {
    private static final long RETRY_MILLIS = 10;

    /** What becomes of the findings. */
    interface Sink {
        /** Takes the rows and partial results out, and runs {@code resume} once it is ready for more. */
        void take(Findings findings, Runnable resume);

        /** Whether the rest of the walk would be of no use. */
        boolean isSatisfied();

        /** Takes an error message over. */
        void fail(Buffer error);

        /** Called once, after every {@code resume}. */
        void end();
    }

    private final Session session;
    private final Services services;
    private final QueryPlan plan;
    private final byte[] request;
    private final long correlationId;
    private final Sink sink;

    /** The groups of places that are being walked, waited for, or taken by the sink. */
    private int open;

    QueryCall(Session session, QueryPlan plan, byte[] request, long correlationId, Sink sink) {
        this.session = session;
        this.plan = plan;
        this.request = request;
        this.correlationId = correlationId;
        this.sink = sink;
        services = session.services;
    }

    public static boolean isTurn(Buffer forwarded) {
        return forwarded.length() >= Frames.REQUEST_HEADER_BYTES
                && forwarded.bytes.getInt(forwarded.start + Frames.TYPE_OFFSET) == MessageType.PARTITION_QUERY.id();
    }

    /** Runs the turn that another member asks for, and releases its message. */
    public static void serveTurn(Worker worker, Buffer forwarded, Consumer<byte[]> answer) {
        Session session = worker.ownSession();
        MessageReader message = new MessageReader().wrapRequest(forwarded.bytes, forwarded.start, forwarded.end);
        long correlationId = message.correlationId();
        Consumer<Findings> onEnd = findings -> send(worker, findings, answer);
        Consumer<RequestException> onFailure = error ->
                onEnd.accept(Findings.ofError(Failures.toReply(worker.services.budget(), correlationId, error)));
        try {
            List<PartitionCursor> places = new ArrayList<>();
            Findings.readPlaces(message, worker.services.maps().store().partitionCount(), places);
            message.nextBytes();
            Request request = new Request(worker.services.maps());
            request.wrap(message.buffer(), message.frameOffset(), message.frameOffset() + message.frameLength());
            QueryMessage query = requireNonNull(QueryMessage.read(request, worker.services.maps()));
            Consumer<QueryPlan> then = plan -> QueryTurn.start(session, plan, correlationId, places, onEnd);
            QueryPlan.compile(session, request, query, then, onFailure);
        } catch (RuntimeException failure) {
            onFailure.accept(Failures.toError(failure));
        } finally {
            forwarded.release();
        }
    }

    void start(long cursor) {
        open = 1;
        int[] partitions = plan.partitions();
        if (partitions == null) {
            begin(session.worker.firstPlaces.of(view(), services.maps().store()));
        } else {
            distribute(IntStream.of(partitions)
                    .mapToObj(partition -> new PartitionCursor(partition, cursor))
                    .toList());
        }
    }

    private static void send(Worker worker, Findings findings, Consumer<byte[]> answer) {
        int bytes = findings.error != null ? 0 : (int) findings.bytes();
        if (worker.services.budget().tryHeapCopy(bytes, () -> answer.accept(findings.encode()))) {
            findings.release();
        } else {
            worker.after(RETRY_MILLIS, () -> send(worker, findings, answer));
        }
    }

    private void distribute(List<PartitionCursor> places) {
        begin(places.isEmpty() ? List.of() : FirstPlaces.byOwner(places, view()));
    }

    /** Ends one group, and begins those that follow from it. */
    private void begin(Collection<List<PartitionCursor>> groups) {
        if (session.isClosed()) {
            sink.fail(Failures.toReply(services.budget(), correlationId, Failures.outcomeUnknown()));
        }
        if (!groups.isEmpty() && !sink.isSatisfied()) {
            open += groups.size();
            session.worker.wake();
            // The other members get their turns first, to work at the same time.
            List<List<PartitionCursor>> own = new ArrayList<>(1);
            for (List<PartitionCursor> places : groups) {
                if (!passOn(places)) {
                    own.add(places);
                }
            }
            own.forEach(places -> QueryTurn.start(session, plan, correlationId, places, this::take));
        }
        if (--open == 0) {
            sink.end();
        }
    }

    /**
     * Returns false if the turn is this member's. The first place decides that, so even by a view that is out of date,
     * each turn gets on.
     */
    private boolean passOn(List<PartitionCursor> places) {
        int partition = places.get(0).partition();
        Routing routing = services.routing();
        synchronized (services.maps().shardOf(partition).shard()) {
            Routing.Route route = routing.route(partition, session.worker.nowNanos);
            if (route == Routing.Route.SERVE) {
                return false;
            }
            if (route == Routing.Route.REFUSE) {
                Buffer error = Failures.toReply(services.budget(), correlationId, Failures.unreachable(routing));
                session.dispatcher.post(() -> fail(error));
                return true;
            }
            Runnable forward = () -> routing.forward(partition, encode(places), new Forwarded(places));
            if (route == Routing.Route.WAIT || !services.budget().tryHeapCopy(request.length, forward)) {
                retry(places);
            }
            return true;
        }
    }

    private ClusterView view() {
        return services.membership().current().view();
    }

    private void take(Findings findings) {
        Buffer error = findings.error;
        if (error != null) {
            findings.error = null;
            findings.release();
            fail(error);
        } else if (findings.rows.isEmpty() && !findings.unfinished.isEmpty()) {
            // The turn may have found its partitions on the move.
            sink.take(findings, () -> session.worker.after(1, () -> resume(findings.unfinished)));
        } else {
            sink.take(findings, () -> distribute(findings.unfinished));
        }
    }

    private void fail(Buffer error) {
        if (!sink.isSatisfied()) {
            session.dispatcher.replies.noteError(error);
        }
        sink.fail(error);
        distribute(List.of());
    }

    private void retry(List<PartitionCursor> places) {
        session.worker.after(RETRY_MILLIS, () -> resume(places));
    }

    private void resume(List<PartitionCursor> places) {
        session.dispatcher.post(() -> distribute(places));
    }

    private byte[] encode(List<PartitionCursor> places) {
        HeapMessageWriter out = new HeapMessageWriter();
        Findings.writePlaces(
                out.beginRequest(
                        MessageType.PARTITION_QUERY,
                        correlationId,
                        places.get(0).partition()),
                places);
        out.bytes(request).endMessage();
        return Envelope.wrap(new MessageReader().wrapRequest(out.buffer(), 0, out.position()), null);
    }

    private final class Forwarded implements Routing.ForwardCallback {
        private final List<PartitionCursor> places;

        Forwarded(List<PartitionCursor> places) {
            this.places = places;
        }

        @Override
        public void answered(ByteBuffer response) {
            Buffer reply = services.budget().copyOfReply(response, response.position(), response.limit());
            session.dispatcher.post(
                    () -> take(Findings.decode(reply, services.maps().store().partitionCount())));
        }

        @Override
        public void notExecuted() {
            retry(places);
        }

        @Override
        public void unknown() {
            retry(places);
        }
    }
}
