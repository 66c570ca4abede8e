package io.filbert.server.structure.map.query;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.ResultMemory;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's work on a query, until it has walked the partitions that it was given or has enough to report. It hands
 * back those that it does not own, so it needs no part in migrations: a cursor means the same on every member.
 *
 * <p>What a {@link QuickPass} leaves is taken by a {@link QueryWalker}, the partitions of one shard at a time. If that
 * needs more than one slice, further workers get a walker too. Thread-safe.
 */
final class QueryTurn {
    /** The walkers end their steps once they have found this much, or the turn has taken this long. */
    private static final int ENOUGH_BYTES = 1 << 20;

    private static final long ENOUGH_NANOS = MILLISECONDS.toNanos(250);
    private static final int MAX_WALKERS = 8;

    /** Counted for each piece of rows, which bounds their number. */
    private static final int PIECE_COST_BYTES = 512;

    final QueryPlan plan;
    final long correlationId;
    private final Session session;
    private final Consumer<TurnResult> onEnd;
    private final long startNanos;

    // Guarded by this.
    private final Deque<Deque<Place>> byShard = new ArrayDeque<>();
    private final TurnResult result;
    private final List<ResultMemory.Share> shares = new ArrayList<>(1);
    private long foundBytes;
    private boolean recruited;

    /** The walkers at work, and the commits that are awaited. */
    private int open = 1;

    private QueryTurn(
            Session session,
            QueryPlan plan,
            long correlationId,
            List<Place> places,
            TurnResult result,
            Consumer<TurnResult> onEnd) {
        this.result = result;
        this.session = session;
        this.plan = plan;
        this.correlationId = correlationId;
        this.onEnd = onEnd;
        startNanos = session.engine.nanoTime();
        Store store = session.engine.store();
        List<Deque<Place>> groups = new ArrayList<>();
        store.shards().forEach(shard -> groups.add(new ArrayDeque<>()));
        places.forEach(
                place -> groups.get(store.shardOf(place.partition()).number()).add(place));
        groups.stream().filter(group -> !group.isEmpty()).forEach(byShard::add);
    }

    /** {@code onEnd} is called on the session's worker, and possibly before this returns. */
    static void start(
            Session session, QueryPlan plan, long correlationId, List<Place> places, Consumer<TurnResult> onEnd) {
        TurnResult result = new TurnResult();
        List<Place> left = QuickPass.run(session.worker, plan, places, result);
        if (left.isEmpty()) {
            onEnd.accept(result);
        } else {
            QueryTurn turn = new QueryTurn(session, plan, correlationId, left, result, onEnd);
            session.post(new QueryWalker(turn, session)::start);
        }
    }

    synchronized @Nullable Deque<Place> takeShard() {
        return byShard.poll();
    }

    /** For what a walker gathers. It is held until the turn ends, since the partial result is kept that long. */
    synchronized ResultMemory.Share newShare() {
        ResultMemory.Share share = session.engine.budget().results().newShare();
        shares.add(share);
        return share;
    }

    synchronized boolean hasEnough() {
        return result.error != null
                || foundBytes
                        >= (plan.isForIterator() || session.engine.budget().isTight() ? 1 : ENOUGH_BYTES)
                || session.engine.nanoTime() - startNanos > ENOUGH_NANOS;
    }

    /** Has other workers help, the first time that it is called. */
    synchronized void recruit() {
        if (recruited) {
            return;
        }
        recruited = true;
        List<Worker> team = session.worker.team();
        int self = team.indexOf(session.worker);
        int helpers = Math.min(byShard.size(), Math.min(team.size(), MAX_WALKERS) - 1);
        for (int i = 1; i <= helpers; i++) {
            Worker helper = team.get((self + i) % team.size());
            open++;
            helper.execute(() -> helper.ownSession().post(new QueryWalker(this, helper.ownSession())::start));
        }
    }

    synchronized void addRows(Buffer piece) {
        result.rows.add(piece.chargeTo(null));
        foundBytes += piece.length() + PIECE_COST_BYTES;
    }

    synchronized void addPartial(byte[] partial) {
        result.partials.add(partial);
    }

    synchronized void handBack(Collection<Place> places) {
        result.unfinished.addAll(places);
    }

    synchronized void fail(Buffer error) {
        if (result.error == null) {
            result.error = error.chargeTo(null);
        } else {
            error.release();
        }
    }

    void fail(RequestException error) {
        fail(Failures.toReply(session.engine.budget(), correlationId, error));
    }

    /** Keeps the result back until what a partition has shown is committed. Called under its lock. */
    void awaitCommit(int partition, int minimumMembers) {
        synchronized (this) {
            open++;
        }
        session.worker.shards.awaitCommit(partition, minimumMembers, error -> {
            if (error != null) {
                fail(error);
            }
            endOne();
        });
    }

    /** Says that a walker has ended, or a commit has come. */
    synchronized void endOne() {
        if (--open == 0) {
            shares.forEach(ResultMemory.Share::release);
            byShard.forEach(result.unfinished::addAll);
            if (result.bytes() > session.worker.outbox.maxReplyBytes()) {
                fail(session.worker.outbox.resultTooLarge());
            }
            session.post(() -> onEnd.accept(result));
        }
    }
}
