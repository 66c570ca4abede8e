package io.filbert.server.structure.map.query;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.object.Outcome;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.query.result.Accumulator;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.buffer.ResultMemory;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.ShardTask;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.server.structure.map.SideWork;
import io.filbert.store.Shard;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in a {@link QueryTurn}. It enters a shard as a request to one partition, and walks its partitions, for a slice of
 * time between two rounds of I/O. Entries that need user code are copied, and decided on another thread before it goes
 * on. One thread at a time uses it.
 *
 * <p>A request ends with the first step that has produced anything. So whatever makes the executor discard its reply
 * and execute it afresh loses no rows of a step whose cursor has moved on.
 */
final class QueryWalker implements ShardTask {
    static final long SLICE_NANOS = 400_000;
    private static final long AWAIT_ROOM_MILLIS = 10;

    private final QueryTurn turn;
    private final QueryPlan plan;
    private final Session session;
    private final ShardAccess shards;
    private final ResultMemory.Share memory;

    private Deque<Place> places = new ArrayDeque<>(0);
    private boolean probed;
    private @Nullable Accumulator accumulator;
    private long sliceEndNanos;

    private QueryStep step;

    QueryWalker(QueryTurn turn, Session session) {
        this.turn = turn;
        this.session = session;
        plan = turn.plan;
        memory = turn.newShare();
        shards = new ShardAccess(session.engine);
        step = new QueryStep(session.worker, plan, null);
    }

    void start() {
        if (!plan.accumulates()) {
            beginSlice();
            return;
        }
        Consumer<Accumulator> then = fresh -> {
            accumulator = fresh;
            step = new QueryStep(session.worker, plan, fresh);
            beginSlice();
        };
        SideWork.run(plan.services, session, false, plan::newAccumulator, then, this::fail);
    }

    @Override
    public Outcome run(Request request, Outbox out) {
        MapShard shard = plan.services.maps().shardOf(request.partition);
        GridMap map = mapOf(request);
        if (!probed && map.hasIndexes()) {
            probe(request, shard);
        }
        probed = true;
        while (!places.isEmpty()) {
            Place place = places.element();
            if (!serves(place, request)) {
                turn.handBack(List.of(places.remove()));
                continue;
            }
            long next = step.take(shard, map, place.partition(), place.cursor(), out);
            if (step.wasOutOfBuffer()) {
                step.dropUndecided();
                return Outcome.NEEDS_BUFFER;
            }
            awaitCommit(place, request);
            places.remove();
            if (next != Shard.END && plan.message.output() == QueryMessage.Output.TARGETS) {
                places.addLast(new Place(place.partition(), next));
            } else if (next != Shard.END) {
                places.addFirst(new Place(place.partition(), next));
            }
            if (step.hasProduced() || session.engine.nanoTime() - sliceEndNanos >= 0) {
                break;
            }
        }
        out.end();
        return Outcome.APPLIED;
    }

    @Override
    public void replied(Buffer reply) {
        if (reply.asResponse().isError()) {
            step.dropUndecided();
            turn.fail(reply);
        } else if (reply.length() > Frames.RESPONSE_HEADER_BYTES + Frames.HEADER_BYTES) {
            reply.start += Frames.RESPONSE_HEADER_BYTES;
            reply.end -= Frames.HEADER_BYTES;
            turn.addRows(reply);
        } else {
            reply.release();
        }
        session.post(step.hasUndecided() ? this::decideElsewhere : this::goOn);
    }

    @Override
    public boolean takeBack() {
        turn.handBack(List.of(places.remove()));
        session.post(this::goOn);
        return true;
    }

    private void beginSlice() {
        sliceEndNanos = session.engine.nanoTime() + SLICE_NANOS;
        enter();
    }

    private void goOn() {
        if (session.engine.nanoTime() - sliceEndNanos < 0) {
            enter();
        } else {
            turn.recruit();
            session.worker.inTurn(() -> session.post(this::beginSlice));
        }
    }

    private void enter() {
        if (accumulator != null && !memory.hold(accumulator.heapBytes())) {
            fail(ResultMemory.exceeded());
            return;
        }
        if (turn.hasEnough() || (places.isEmpty() && !takeShard())) {
            end();
            return;
        }
        if (!plan.services.userClasses().hasRoomForCopies()) {
            session.worker.after(AWAIT_ROOM_MILLIS, () -> session.post(this::beginSlice));
            return;
        }
        Outbox outbox = session.worker.outbox;
        int mark = outbox.position();
        int partition = places.element().partition();
        outbox.beginRequest(MessageType.PARTITION_TASK, turn.correlationId, partition)
                .string(plan.message.map());
        session.submit(partition, mark, this);
    }

    private boolean takeShard() {
        Deque<Place> next = turn.takeShard();
        if (next != null) {
            places = next;
            probed = false;
        }
        return next != null;
    }

    private void end() {
        turn.handBack(places);
        if (accumulator == null) {
            turn.endOne();
            return;
        }
        Consumer<byte[]> then = partial -> {
            turn.addPartial(partial);
            turn.endOne();
        };
        SideWork.run(plan.services, session, false, accumulator::partial, then, this::fail);
    }

    private void fail(RequestException error) {
        step.dropUndecided();
        turn.fail(error);
        turn.endOne();
    }

    /** Drops the partitions in which the indexes have nothing. */
    private void probe(Request request, MapShard shard) {
        int[] partitions = new int[places.size()];
        int count = 0;
        for (Iterator<Place> each = places.iterator(); each.hasNext(); ) {
            Place place = each.next();
            if (serves(place, request)) {
                partitions[count++] = place.partition();
                awaitCommit(place, request);
            } else {
                each.remove();
                turn.handBack(List.of(place));
            }
        }
        BitSet needed = new BitSet();
        for (int i = plan.query.probe(shard, mapOf(request)).narrow(partitions, count); i > 0; i--) {
            needed.set(partitions[i - 1]);
        }
        places.removeIf(place -> !needed.get(place.partition()));
    }

    private boolean serves(Place place, Request request) {
        return place.partition() == request.partition || shards.serves(place.partition());
    }

    /** The executor sees to the request's own partition. */
    private void awaitCommit(Place place, Request request) {
        if (place.partition() != request.partition && !shards.isCommitted(place.partition())) {
            turn.awaitCommit(place.partition(), request.minimumMembers());
        }
    }

    private void decideElsewhere() {
        Consumer<HeapMessageWriter> then = found -> {
            if (found.position() > 0) {
                turn.addRows(session.engine.budget().copyOfReply(found.buffer(), 0, found.position()));
            }
            goOn();
        };
        SideWork.run(plan.services, session, true, step::decide, then, this::fail);
    }
}
