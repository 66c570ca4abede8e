package io.filbert.server.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.cluster.port.Routing;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.ResultMemory;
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
    private final Consumer<Findings> onEnd;
    final long startNanos = System.nanoTime();

    // Guarded by this.
    private final Deque<Deque<PartitionCursor>> byShard = new ArrayDeque<>();
    private final Findings findings;
    private final List<ResultMemory.Share> shares = new ArrayList<>(1);
    private long foundBytes;
    private boolean recruited;

    /** The walkers at work, and the commits that are awaited. */
    private int open = 1;

    private QueryTurn(
            Session session,
            QueryPlan plan,
            long correlationId,
            List<PartitionCursor> places,
            Findings findings,
            Consumer<Findings> onEnd) {
        this.findings = findings;
        this.session = session;
        this.plan = plan;
        this.correlationId = correlationId;
        this.onEnd = onEnd;
        Store store = session.services.maps().store();
        List<Deque<PartitionCursor>> groups = new ArrayList<>();
        store.shards().forEach(shard -> groups.add(new ArrayDeque<>()));
        places.forEach(
                place -> groups.get(store.shardOf(place.partition()).number()).add(place));
        groups.stream().filter(group -> !group.isEmpty()).forEach(byShard::add);
    }

    /** {@code onEnd} is called on the session's worker, and possibly before this returns. */
    static void start(
            Session session,
            QueryPlan plan,
            long correlationId,
            List<PartitionCursor> places,
            Consumer<Findings> onEnd) {
        Findings findings = new Findings();
        List<PartitionCursor> left = QuickPass.run(session.worker, plan, places, findings);
        if (left.isEmpty()) {
            onEnd.accept(findings);
        } else {
            QueryTurn turn = new QueryTurn(session, plan, correlationId, left, findings, onEnd);
            session.dispatcher.post(new QueryWalker(turn, session)::start);
        }
    }

    synchronized @Nullable Deque<PartitionCursor> takeShard() {
        return byShard.poll();
    }

    /** For what a walker gathers. It is held until the turn ends, since the partial result is kept that long. */
    synchronized ResultMemory.Share newShare() {
        ResultMemory.Share share = session.services.budget().results().newShare();
        shares.add(share);
        return share;
    }

    synchronized boolean hasEnough() {
        return findings.error != null
                || foundBytes
                        >= (plan.isForIterator() || session.services.budget().isTight() ? 1 : ENOUGH_BYTES)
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

    synchronized void handBack(Collection<PartitionCursor> places) {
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
            private boolean ended;

            @Override
            public void committed() {
                end(routing.memberCount() >= minimumMembers);
            }

            @Override
            public void abandoned() {
                end(false);
            }

            @Override
            public void cutOff() {
                end(false);
            }

            private void end(boolean stands) {
                if (!ended) {
                    ended = true;
                    if (!stands) {
                        fail(Failures.outcomeUnknown(routing));
                    }
                    endOne();
                }
            }
        });
    }

    /** Says that a walker has ended, or a commit has come. */
    synchronized void endOne() {
        if (--open == 0) {
            shares.forEach(ResultMemory.Share::release);
            byShard.forEach(findings.unfinished::addAll);
            if (findings.bytes() > session.worker.outbox.maxReplyBytes()) {
                fail(session.worker.outbox.resultTooLarge());
            }
            session.dispatcher.post(() -> onEnd.accept(findings));
        }
    }
}
