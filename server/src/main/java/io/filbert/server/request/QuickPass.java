package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.query.Probe;
import io.filbert.server.buffer.Outbox;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.List;

/**
 * The first slice of a {@link QueryTurn} on a map with indexes, which for most lookups is all of it. It enters the shards
 * directly, since a request for each step would cost more than the step. It waits for nothing: whatever is not served,
 * committed, in memory and readable in place is left to the walkers, and so are errors.
 */
final class QuickPass {
    private static final int MAX_BYTES = 128 << 10;

    private final Worker worker;
    private final Routing routing;
    private final Outbox out;
    private final QueryPlan plan;
    private final GridMap map;
    private final QueryStep step;
    private final long startNanos = System.nanoTime();
    private final int mark;
    private final List<PartitionCursor> left = new ArrayList<>(0);
    private boolean stopped;

    private QuickPass(Worker worker, QueryPlan plan) {
        this.worker = worker;
        this.plan = plan;
        routing = worker.services.routing();
        out = worker.outbox;
        map = plan.message.gridMap();
        step = new QueryStep(worker, plan, null);
        mark = out.position();
    }

    /** Adds the rows that it finds, and returns the places that are left. */
    static List<PartitionCursor> run(Worker worker, QueryPlan plan, List<PartitionCursor> places, Findings findings) {
        GridMap map = plan.message.gridMap();
        boolean applies = map.hasIndexes()
                && !map.isRetired()
                && !plan.accumulates()
                && !plan.isForIterator()
                && worker.services.routing().memberCount() >= map.settings().minMembersToRead();
        return applies ? new QuickPass(worker, plan).run(places, findings) : places;
    }

    private List<PartitionCursor> run(List<PartitionCursor> places, Findings findings) {
        Maps maps = worker.services.maps();
        int[] partitions = new int[places.size()];
        int next = 0;
        while (next < places.size() && !stopped) {
            MapShard shard = maps.shardOf(places.get(next).partition());
            synchronized (shard.shard()) {
                shard.shard().enteredFrom(worker.node);
                int count = 0;
                for (; next < places.size() && maps.shardOf(places.get(next).partition()) == shard; next++) {
                    PartitionCursor place = places.get(next);
                    if (place.cursor() == Shard.START && isReady(place.partition())) {
                        partitions[count++] = place.partition();
                    } else {
                        left.add(place);
                    }
                }
                Probe probe = plan.query.probe(shard, map);
                probe.prefetch(worker.candidates);
                count = probe.narrow(partitions, count);
                for (int i = 0; i < count; i++) {
                    walk(probe, partitions[i]);
                }
            }
        }
        left.addAll(places.subList(next, places.size()));
        if (out.position() > mark) {
            findings.rows.add(out.cut(mark));
        }
        return left;
    }

    private boolean isReady(int partition) {
        return routing.route(partition, startNanos) == Routing.Route.SERVE && routing.isCommitted(partition);
    }

    private void walk(Probe probe, int partition) {
        long cursor = stopped ? Shard.START : tryStep(probe, partition);
        if (cursor != Shard.END) {
            left.add(new PartitionCursor(partition, cursor));
        }
        stopped = cursor != Shard.END
                || out.position() - mark > MAX_BYTES
                || System.nanoTime() - startNanos > QueryWalker.SLICE_NANOS;
    }

    private long tryStep(Probe probe, int partition) {
        int before = out.position();
        boolean whole;
        long cursor = Shard.START;
        try {
            cursor = step.take(probe, partition, out);
            whole = !step.wasOutOfBuffer() && !step.hasUndecided();
        } catch (RuntimeException metAgainByWalker) {
            whole = false;
        }
        if (!whole) {
            step.dropUndecided();
            out.rewind(before);
        }
        return whole ? cursor : Shard.START;
    }
}
