package io.filbert.server.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.cluster.Routing;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.request.Findings.Place;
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
 * <p>A {@link QueryWalker} takes the partitions of one shard at a time. A query that an index answers ends within its
 * first slice, on the worker where it began. Any other gets a walker on further workers too. Thread-safe.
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
    private final boolean endsAtFirstRow;
    private final Consumer<Findings> onEnd;
    final long startNanos = System.nanoTime();

    // Guarded by this.
    private final Deque<Deque<Place>> byShard = new ArrayDeque<>();
    private final Findings findings = new Findings();
    private long foundBytes;
    private boolean recruited;

    /** The walkers at work, and the commits that are awaited. */
    private int open = 1;

    /** {@code onEnd} is called on the session's worker. */
    QueryTurn(Session session, QueryPlan plan, long correlationId, List<Place> places, Consumer<Findings> onEnd) {
        this.session = session;
        this.plan = plan;
        this.correlationId = correlationId;
        this.onEnd = onEnd;
        // An iterator's caller waits for its batch.
        endsAtFirstRow = plan.projection != null && plan.message.partitions() != null;
        Store store = session.services.maps().store();
        List<Deque<Place>> groups = new ArrayList<>();
        store.shards().forEach(shard -> groups.add(new ArrayDeque<>()));
        places.forEach(
                place -> groups.get(store.shardOf(place.partition).number()).add(place));
        groups.stream().filter(group -> !group.isEmpty()).forEach(byShard::add);
    }

    void start() {
        session.dispatcher.post(new QueryWalker(this, session)::start);
    }

    synchronized @Nullable Deque<Place> takeShard() {
        return byShard.poll();
    }

    synchronized boolean hasEnough() {
        return findings.error != null
                || foundBytes >= (endsAtFirstRow ? 1 : ENOUGH_BYTES)
                || System.nanoTime() - startNanos > ENOUGH_NANOS;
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
            helper.execute(
                    () -> helper.ownSession().dispatcher.post(new QueryWalker(this, helper.ownSession())::start));
        }
    }

    synchronized void addRows(Buffer piece) {
        findings.rows.add(piece.chargeTo(null));
        foundBytes += piece.length() + PIECE_COST_BYTES;
    }

    synchronized void addPartial(byte[] partial) {
        findings.partials.add(partial);
    }

    synchronized void handBack(Collection<Place> places) {
        findings.unfinished.addAll(places);
    }

    synchronized void fail(Buffer error) {
        if (findings.error == null) {
            findings.error = error.chargeTo(null);
        } else {
            error.release();
        }
    }

    void fail(RequestException error) {
        fail(Failures.toReply(session.services.budget(), correlationId, error));
    }

    /** Keeps the findings back until what a partition has shown is committed. Called under its lock. */
    void awaitCommit(Routing routing, int partition, int minimumMembers) {
        synchronized (this) {
            open++;
        }
        routing.awaitCommit(partition, new Routing.CommitWaiter() {
            @Override
            public void committed() {
                if (routing.memberCount() < minimumMembers) {
                    fail(Failures.outcomeUnknown());
                }
                endOne();
            }

            @Override
            public void abandoned() {
                fail(Failures.outcomeUnknown());
                endOne();
            }
        });
    }

    /** Says that a walker has ended, or a commit has come. */
    synchronized void endOne() {
        if (--open == 0) {
            byShard.forEach(findings.unfinished::addAll);
            if (findings.bytes() > Outbox.MAX_REPLY_BYTES) {
                fail(Outbox.resultTooLarge());
            }
            session.dispatcher.post(() -> onEnd.accept(findings));
        }
    }
}
