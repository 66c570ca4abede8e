package io.filbert.server.structure.map.store;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.object.ObjectDirectory;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.engine.Worker;
import io.filbert.server.security.RareWarning;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.StoreHost;
import io.filbert.store.Shard;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The maps of this member that have a database behind them, and the work that they need in the background. That runs on one
 * worker, the <em>stores' worker</em>, and calls no database there. Thread-safe.
 */
public final class MapStores {

    private static final Logger LOG = LoggerFactory.getLogger(MapStores.class);
    private static final long TICK_MILLIS = 50;
    private static final long STOP_POLL_MILLIS = 20;
    private static final long REOPEN_MILLIS = 10_000;

    /** How long a member that stops waits for calls whose writes are safe without it. */
    private static final Duration MAX_CALL_WAIT = Duration.ofSeconds(10);

    public final StoreCalls calls;

    final Engine engine;
    final ShardAccess shards;

    /** Null without user code. */
    final @Nullable StoreHost host;

    final int threadsPerMap;
    final int queueCapacity;
    final WriteQueues queues;
    final Handovers handovers;
    final Steps steps = new Steps(this);

    private final Map<ObjectName, Backing> backings = new ConcurrentSkipListMap<>();
    private final RareWarning warnings = new RareWarning(LOG);

    /** Those that have come before the first tick. */
    private final Queue<Runnable> early = new ConcurrentLinkedQueue<>();

    private volatile @Nullable Worker worker;
    private volatile boolean isStopped;

    /** Confined to the worker. */
    private final Set<Backing> opening = new HashSet<>();

    /** {@code directory} is that of IMap's maps. */
    public MapStores(
            Engine engine,
            Maps iMaps,
            ObjectDirectory<MapSettings> directory,
            @Nullable StoreHost host,
            UserCodeConfig config) {
        this.engine = engine;
        this.host = host;
        shards = new ShardAccess(engine);
        threadsPerMap = config.threads();
        queueCapacity = config.writeBehindCapacity();
        handovers = new Handovers(this);
        queues = new WriteQueues(engine.objects(), directory, host == null ? partition -> {} : handovers::ownerChanged);
        calls = new StoreCalls(this, iMaps);
    }

    /**
     * Gives one structure's maps their databases, before there is a map. Only IMap's may have a write delay.
     *
     * @param configs by a map's name; null for one that has none
     * @param opener called on a thread for user code
     */
    public void attach(
            Maps maps,
            Function<String, @Nullable MapStoreConfig> configs,
            BiFunction<String, MapStoreConfig, BackingStore> opener) {
        maps.observeWith(map -> follow(map, configs.apply(map.name()), opener));
    }

    public List<Operation> operations() {
        return Stream.concat(calls.operations().stream(), Stream.of(handovers.operation()))
                .toList();
    }

    public void start(Upkeep upkeep) {
        if (host != null) {
            upkeep.inMember(TICK_MILLIS, this::tick);
            upkeep.inEachShard(Visits.SWEEP_MILLIS, this::sweep);
        }
    }

    /**
     * Called while the workers still run, once the member has handed over what it can. It empties the queues that would
     * otherwise be lost, lets the calls that have begun end, and closes the stores.
     *
     * @param losesMemory whether no other member stays, and no image is kept
     */
    public void stop(boolean losesMemory, Duration maxWait) {
        List<WriteQueue> doomed = queues.all().stream()
                .filter(queue -> losesMemory && !queue.isRecorded(0))
                .toList();
        for (Backing backing : all()) {
            backing.drain.isLast = losesMemory && backing.map.maps().isIMap() && !backing.map.isRecorded(0);
        }
        // A write that was admitted before that has ended once its lock is free.
        engine.store().shards().forEach(shard -> shards.enter(shard, () -> true));
        LongSupplier left =
                () -> doomed.stream().mapToLong(WriteQueue::ownedEntries).sum();
        if (host != null && left.getAsLong() > 0) {
            LOG.info("Storing {} writes that wait, for up to {} s", left.getAsLong(), maxWait.toSeconds());
            await(() -> left.getAsLong() == 0, maxWait);
        }
        if (left.getAsLong() > 0) {
            LOG.error("Stopping with {} writes that no map store has taken", left.getAsLong());
        }
        await(() -> !handovers.hasCallsLeft() && all().stream().noneMatch(this::isCalling), MAX_CALL_WAIT);
        isStopped = true;
        AtomicInteger open = new AtomicInteger();
        for (Backing backing : all()) {
            open.incrementAndGet();
            backing.close(open::decrementAndGet);
        }
        await(() -> open.get() == 0, MAX_CALL_WAIT);
    }

    Collection<Backing> all() {
        return backings.values();
    }

    @Nullable
    Backing find(ObjectName name) {
        return backings.get(name);
    }

    Worker worker() {
        return requireNonNull(worker);
    }

    /** Runs a task on the stores' worker. */
    void execute(Runnable task) {
        Worker known = worker;
        if (known == null) {
            early.add(task);
        } else {
            known.execute(() -> Failures.guard(task));
        }
    }

    boolean enter(int partition, BooleanSupplier step) {
        return shards.enter(engine.store().shardOf(partition), step);
    }

    void warn(String what, RequestException failure) {
        warnings.warn(MapBlocks.quote(what + ": " + failure.getMessage()));
    }

    private synchronized void follow(
            GridMap map, @Nullable MapStoreConfig config, BiFunction<String, MapStoreConfig, BackingStore> opener) {
        Backing backing = backings.get(map.objectName());
        if (backing == null && config != null) {
            backing = new Backing(this, map, config, opener);
            backings.put(backing.name, backing);
        }
        if (backing != null) {
            backing.map = map;
            backing.config = config == null || config.equals(backing.config) ? backing.config : config;
        }
        map.backed = config == null ? null : backing;
    }

    private boolean tick(Worker own) {
        if (!engine.membership().hasJoined()) {
            return false;
        }
        worker = own;
        for (Runnable task; (task = early.poll()) != null; ) {
            Failures.guard(task);
        }
        handovers.tick();
        for (WriteQueue queue : queues.all()) {
            Backing backing = find(Maps.TYPE.named(queue.name()));
            if (backing != null) {
                backing.drain.tick(queue);
            } else if (queue.stirred && queue.ownedEntries() > 0) {
                warnings.warn(
                        MapBlocks.quote("Writes of map '" + queue.name() + "' wait until it has a map-store again"));
            }
        }
        all().forEach(this::tick);
        return false;
    }

    private void tick(Backing backing) {
        if (forgetIfUnused(backing)) {
            backing.close(() -> {});
        } else if (backing.map.backed != null && !isStopped) {
            if (backing.map.maps().isIMap()) {
                backing.initialLoad.tick();
            }
            // What kind of store it is shows only once it is open.
            if (backing.used && !backing.isOpen() && opening.add(backing)) {
                backing.runInBackground(
                        store -> {}, failure -> worker().after(REOPEN_MILLIS, () -> opening.remove(backing)));
            }
        }
    }

    private synchronized boolean forgetIfUnused(Backing backing) {
        return (backing.map.isRetired() || backing.map.backed == null)
                && backing.visits.isEmpty()
                && backing.drain.isIdle()
                && backing.drain.queuedKeys.get() == 0
                && backings.remove(backing.name, backing);
    }

    private boolean sweep(Shard shard, IntPredicate serves) {
        queues.trim(shard);
        for (Backing backing : all()) {
            for (int partition = 0;
                    !backing.visits.isEmpty() && partition < engine.store().partitionCount();
                    partition++) {
                if (engine.store().shardOf(partition) == shard && !backing.visits.isEmpty(partition)) {
                    backing.visits.sweep(partition, serves.test(partition));
                }
            }
        }
        return false;
    }

    private boolean isCalling(Backing backing) {
        return backing.drain.isCalling()
                || IntStream.range(0, engine.store().partitionCount())
                        .anyMatch(partition -> enter(partition, () -> backing.visits.isStoring(partition)));
    }

    private void await(BooleanSupplier condition, Duration maxWait) {
        long startNanos = engine.nanoTime();
        while (!condition.getAsBoolean() && engine.nanoTime() - startNanos < maxWait.toNanos()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(STOP_POLL_MILLIS));
        }
    }
}
