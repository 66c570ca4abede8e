package io.filbert.server.structure.map.store;

import io.filbert.protocol.RequestException;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.server.usercode.StoreHost;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that give one request's changes to the database, before the map has them. Apart from {@link #call}, it is
 * guarded by the partition's lock.
 */
final class WriteThrough implements StoreHost.Job {

    final List<Change> changes;

    /** Those of the database that they are meant for. */
    final MapStoreConfig config;

    /**
     * What a single key had before, since the database can no longer tell. Null if there are several, or that is not known.
     */
    final @Nullable Row before;

    /** Whether a former owner has made the calls. The changes then have only their keys. */
    final boolean inherited;

    /** Whether it takes the place of calls that may have reached the database. */
    final boolean repeats;

    /** Until when that owner's call counts as running. */
    long inheritedUntilMillis;

    @Nullable
    RequestException failure;

    /** The changes before this one are in the map, unless the database lacks them. */
    int applied;

    boolean begun;
    volatile boolean ended;

    private final Backing backing;
    private final int partition;
    private final Visit visit;
    private final boolean inBatch;
    private int next;

    WriteThrough(Backing backing, int partition, Visit visit, List<Change> changes, @Nullable Row before, Calls calls) {
        this.backing = backing;
        this.partition = partition;
        this.visit = visit;
        this.changes = changes;
        this.before = before;
        config = backing.config;
        inBatch = calls == Calls.IN_BATCH;
        inherited = calls == Calls.INHERITED;
        repeats = visit.store != null && visit.store.mayHaveCalled();
    }

    /** How the changes reach the database. */
    enum Calls {
        ONE_BY_ONE,
        IN_BATCH,
        INHERITED
    }

    /** Whether it has run to its end or its failure, here. Else it has to be made again. */
    boolean isDecided() {
        return !inherited && (failure != null || changes.get(changes.size() - 1).done);
    }

    boolean mayHaveCalled() {
        return begun || inherited || repeats;
    }

    /** The changes that the database may have and the map lacks. */
    Stream<Change> unapplied() {
        return changes.stream().skip(applied).filter(change -> inherited || repeats || change.done);
    }

    @Override
    public boolean mayCall() {
        return backing.stores.enter(partition, () -> {
            boolean may = backing.visits.has(partition, visit) && backing.stores.shards.serves(partition);
            begun |= may;
            return may;
        });
    }

    @Override
    public boolean call() {
        List<Change> part = changes.subList(next, inBatch ? changes.size() : next + 1);
        failure = backing.call(store -> {
            if (inBatch) {
                store.writeAll(part);
            } else {
                store.write(part.get(0));
            }
            part.forEach(change -> change.done = true);
            backing.storedKeys.add(part.size());
        });
        next += part.size();
        return failure == null && next < changes.size();
    }

    @Override
    public void end() {
        backing.stores.shards.enter(partition, () -> {
            ended = true;
            visit.wakeIfReady();
        });
    }
}
