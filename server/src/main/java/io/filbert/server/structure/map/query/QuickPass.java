package io.filbert.server.structure.map.query;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.query.Probe;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.store.Prefetcher;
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
    private final Outbox out;
    private final QueryPlan plan;
    private final GridMap map;
    private final QueryStep step;
    private final long startNanos;
    private final int mark;
    private final List<Place> left = new ArrayList<>(0);
    private int next;
    private boolean stopped;

    private QuickPass(Worker worker, QueryPlan plan) {
        this.worker = worker;
        this.plan = plan;
        startNanos = worker.engine.nanoTime();
        out = worker.outbox;
        map = plan.message.gridMap();
        step = new QueryStep(worker, plan, null);
        mark = out.position();
    }

    /** Adds the rows that it finds, and returns the places that are left. */
    static List<Place> run(Worker worker, QueryPlan plan, List<Place> places, TurnResult result) {
        GridMap map = plan.message.gridMap();
        boolean applies = map.hasIndexes()
                && !map.isRetired()
                && !plan.accumulates()
                && !plan.isForIterator()
                && worker.shards.mayRead(map);
        return applies ? new QuickPass(worker, plan).run(places, result) : places;
    }

    private List<Place> run(List<Place> places, TurnResult result) {
        int[] partitions = new int[places.size()];
        while (next < places.size() && !stopped) {
            MapShard shard = plan.services.maps().shardOf(places.get(next).partition());
            stopped = worker.shards.enter(shard.shard(), () -> pass(shard, places, partitions));
        }
        left.addAll(places.subList(next, places.size()));
        if (out.position() > mark) {
            result.rows.add(out.cut(mark));
        }
        return left;
    }

    /** Takes the next places as far as they lie in this shard. Returns whether the slice is over. */
    private boolean pass(MapShard shard, List<Place> places, int[] partitions) {
        int count = 0;
        for (;
                next < places.size()
                        && plan.services.maps().shardOf(places.get(next).partition()) == shard;
                next++) {
            Place place = places.get(next);
            if (place.cursor() == Shard.START && isReady(place.partition())) {
                partitions[count++] = place.partition();
            } else {
                left.add(place);
            }
        }
        Probe probe = plan.query.probe(shard, map);
        probe.prefetch(
                worker.state(Prefetcher.class, () -> new Prefetcher(worker.engine.store(), Probe.MAX_PREFETCHED)));
        count = probe.narrow(partitions, count);
        for (int i = 0; i < count; i++) {
            walk(probe, partitions[i]);
        }
        return stopped;
    }

    private boolean isReady(int partition) {
        return worker.shards.serves(partition) && worker.shards.isCommitted(partition);
    }

    private void walk(Probe probe, int partition) {
        long cursor = stopped ? Shard.START : tryStep(probe, partition);
        if (cursor != Shard.END) {
            left.add(new Place(partition, cursor));
        }
        stopped = cursor != Shard.END
                || out.position() - mark > MAX_BYTES
                || worker.engine.nanoTime() - startNanos > QueryWalker.SLICE_NANOS;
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
