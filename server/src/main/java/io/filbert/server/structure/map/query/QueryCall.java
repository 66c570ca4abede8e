package io.filbert.server.structure.map.query;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.Membership;
import io.filbert.server.engine.call.PartitionWalk;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.server.structure.map.MapServices;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Walks a map for a client's query. Each step of its {@link PartitionWalk} is one member's {@link QueryTurn} on all the
 * partitions that it owns. A turn changes nothing, so one that is lost is simply repeated. Turns pass the lanes by, and hold
 * up no other request. Confined to the connection's worker.
 *
 * <pre>
 * PARTITION_QUERY: | places, as in {@link TurnResult} | the client's request, as one frame |
 * </pre>
 */
public final class QueryCall implements PartitionWalk.Step {
    private static final long RETRY_MILLIS = 10;

    /** What becomes of the turns' results. */
    public interface Sink {
        /** The call that gets the first error. */
        Call call();

        /** Takes the rows and partial results out, and runs {@code resume} once it is ready for more. */
        void take(TurnResult result, Runnable resume);

        /** Whether the rest of the walk would be of no use, although nothing has failed. */
        default boolean isSatisfied() {
            return false;
        }

        /** Called once, after every {@code resume}. */
        void end();
    }

    private final Session session;
    private final QueryPlan plan;
    private final byte[] request;
    private final Sink sink;
    private final Call call;

    QueryCall(QueryPlan plan, byte[] request, Sink sink) {
        this.plan = plan;
        this.request = request;
        this.sink = sink;
        call = sink.call();
        session = call.session;
    }

    /** Runs the turn that another member asks for. */
    static void serveTurn(MapServices services, Worker worker, Request turn, Consumer<byte[]> answer) {
        Session session = worker.ownSession();
        MessageReader message = turn.message;
        long correlationId = turn.correlationId;
        Consumer<TurnResult> onEnd = result -> send(worker, result, answer);
        Consumer<RequestException> onFailure =
                error -> onEnd.accept(TurnResult.ofError(Failures.toReply(services.budget(), correlationId, error)));
        try {
            List<Place> places = new ArrayList<>();
            TurnResult.readPlaces(message, services.maps().store().partitionCount(), places);
            message.nextBytes();
            Request request = new Request(worker.engine);
            request.wrap(message.buffer(), message.frameOffset(), message.frameOffset() + message.frameLength());
            Consumer<QueryPlan> then = plan -> QueryTurn.start(session, plan, correlationId, places, onEnd);
            QueryPlan.compile(services, session, request, QueryMessage.read(request, services.maps()), then, onFailure);
        } catch (RuntimeException failure) {
            onFailure.accept(Failures.toError(failure));
        }
    }

    void start(long cursor) {
        int[] partitions = plan.partitions();
        new PartitionWalk(Integer.MAX_VALUE, this, this::isOver, call.timed(plan.message.map(), sink::end))
                .start(
                        partitions == null
                                ? session.worker
                                        .state(FirstPlaces.class, FirstPlaces::new)
                                        .of(members(), session.engine.store())
                                : FirstPlaces.byOwner(
                                        IntStream.of(partitions)
                                                .mapToObj(partition -> new Place(partition, cursor))
                                                .toList(),
                                        members()));
    }

    /** The first place decides whose turn it is, so even by a view that is out of date, each turn gets on. */
    @Override
    public void take(List<Place> places, Consumer<Collection<List<Place>>> then) {
        Consumer<List<Place>> goOn = left -> then.accept(FirstPlaces.byOwner(left, members()));
        session.worker.wake();
        if (session.worker.shards.askOwner(places.get(0).partition(), new RemoteTurn(places, goOn))) {
            QueryTurn.start(session, plan, call.correlationId, places, result -> pass(result, goOn));
        }
    }

    private static void send(Worker worker, TurnResult result, Consumer<byte[]> answer) {
        int bytes = result.error != null ? 0 : (int) result.bytes();
        if (worker.engine.budget().tryHeapCopy(bytes, () -> answer.accept(result.encode()))) {
            result.release();
        } else {
            worker.after(RETRY_MILLIS, () -> send(worker, result, answer));
        }
    }

    private boolean isOver() {
        if (session.isClosed() && !call.hasFailed()) {
            call.fail(Failures.toReply(session.engine.budget(), call.correlationId, Failures.outcomeUnknown()));
        }
        return call.hasFailed() || sink.isSatisfied();
    }

    private Membership.Snapshot members() {
        return session.engine.membership().current();
    }

    private void pass(TurnResult result, Consumer<List<Place>> goOn) {
        Buffer error = result.error;
        if (error != null) {
            if (!call.hasFailed()) {
                call.fail(RequestException.read(error.asResponse()));
            }
            result.release();
            goOn.accept(List.of());
        } else if (result.rows.isEmpty() && !result.unfinished.isEmpty()) {
            // The turn may have found its partitions on the move.
            sink.take(result, () -> session.worker.after(1, () -> session.post(() -> goOn.accept(result.unfinished))));
        } else {
            sink.take(result, () -> goOn.accept(result.unfinished));
        }
    }

    private final class RemoteTurn implements ShardAccess.OwnerCall {
        private final List<Place> places;
        private final Consumer<List<Place>> goOn;

        RemoteTurn(List<Place> places, Consumer<List<Place>> goOn) {
            this.places = places;
            this.goOn = goOn;
        }

        @Override
        public void write(MessageWriter out) {
            out.beginRequest(
                    MessageType.PARTITION_QUERY,
                    call.correlationId,
                    places.get(0).partition());
            TurnResult.writePlaces(out, places);
            out.bytes(request);
        }

        @Override
        public int bytes() {
            return request.length;
        }

        @Override
        public void answered(ByteBuffer response) {
            Buffer reply = session.engine.budget().copyOfReply(response, response.position(), response.limit());
            session.post(
                    () -> pass(TurnResult.decode(reply, session.engine.store().partitionCount()), goOn));
        }

        @Override
        public void again() {
            session.post(() -> goOn.accept(places));
        }

        @Override
        public void refused(RequestException error) {
            session.post(() -> {
                call.fail(error);
                goOn.accept(List.of());
            });
        }
    }
}
