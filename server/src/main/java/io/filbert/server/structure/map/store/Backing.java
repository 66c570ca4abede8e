package io.filbert.server.structure.map.store;

import io.filbert.catalog.ObjectName;
import io.filbert.map.GridMap;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.StoreHost;
import io.filbert.server.usercode.UserErrors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that this member has for one map with a database behind it. Thread-safe.
 *
 * <p>{@link Reads} and {@link Writes} serve the calls, under the partition's lock. Those that need the database wait among
 * the {@link Visits}. Write-behind goes through a {@link WriteQueue}, which the {@link Drain} empties.
 */
public final class Backing implements GridMap.Backed {

    private static final int DRAIN_THREADS = Drain.MAX_BATCHES + 1;

    public final Visits visits;
    public final Reads reads;
    public final Writes writes;

    final MapStores stores;
    final Engine engine;
    final ObjectName name;
    final Drain drain;
    final InitialLoad initialLoad;

    // Keys that the database has been asked for or given, and its calls that have failed.
    final LongAdder loadedKeys = new LongAdder();
    final LongAdder storedKeys = new LongAdder();
    final LongAdder failedCalls = new LongAdder();

    // These two follow the catalog. The settings stay if the map loses its store, for the writes that still wait.
    volatile GridMap map;
    volatile MapStoreConfig config;

    /** When a call last succeeded. */
    volatile long answeredMillis;

    /** Whether a client has read or written it here. */
    volatile boolean used;

    private final BiFunction<String, MapStoreConfig, BackingStore> opener;
    private final @Nullable Consumer<StoreHost.Job> forCallers;
    private final @Nullable Consumer<StoreHost.Job> forBackground;
    private volatile @Nullable Opened opened;
    private volatile @Nullable WriteQueue queue;

    private record Opened(MapStoreConfig config, BackingStore store, boolean writes, boolean keepsExpiry) {}

    /** The figures of the partitions that this member owns. */
    public record Figures(
            long queuedKeys, long queuedBytes, long oldestMillis, long loadedKeys, long storedKeys, long failedCalls) {}

    Backing(
            MapStores stores,
            GridMap map,
            MapStoreConfig config,
            BiFunction<String, MapStoreConfig, BackingStore> opener) {
        this.stores = stores;
        this.map = map;
        this.config = config;
        this.opener = opener;
        engine = stores.engine;
        name = map.objectName();
        forCallers = stores.host == null ? null : stores.host.newThreads(stores.threadsPerMap);
        forBackground = stores.host == null ? null : stores.host.newThreads(DRAIN_THREADS);
        visits = new Visits(this);
        reads = new Reads(this);
        writes = new Writes(this);
        drain = new Drain(this);
        initialLoad = new InitialLoad(this);
    }

    /** Null for a map without a database. */
    public static @Nullable Backing of(GridMap map) {
        return (Backing) map.backed;
    }

    public Figures figures() {
        return new Figures(
                drain.queuedKeys.get(),
                drain.queuedBytes.get(),
                drain.ageMillis,
                loadedKeys.sum(),
                storedKeys.sum(),
                failedCalls.sum());
    }

    /** Notes a client's call, and refuses it if this member cannot run the store. */
    public void use() {
        if (!used) {
            threads(forCallers);
            used = true;
        }
    }

    /** Whether these are the settings of its database now. Nothing that a former one has said holds for this one. */
    public boolean isFor(MapStoreConfig settings) {
        return config.equals(settings);
    }

    /** Until the store is open, it is taken to. */
    @Override
    public boolean takesWrites() {
        Opened known = current();
        return known == null || known.writes;
    }

    boolean keepsExpiry() {
        Opened known = opened;
        return known != null && known.keepsExpiry;
    }

    boolean isOpen() {
        return current() != null;
    }

    /** Only an IMap has one. */
    WriteQueue queue() {
        WriteQueue known = queue;
        if (known == null || known.isRetired()) {
            known = stores.queues.get(map.nameKey());
            queue = known;
        }
        return known;
    }

    /** Whether a partition has any writes that wait. Called under its lock. */
    boolean hasQueued(int partition) {
        return map.maps().isIMap() && queue().keyspace().size(partition) > 0;
    }

    long nowMillis() {
        return engine.objects().nowMillis();
    }

    void runForCaller(StoreHost.Job job) {
        threads(forCallers).accept(job);
    }

    void runInBackground(StoreHost.Job job) {
        threads(forBackground).accept(job);
    }

    /** Runs a task that belongs to no partition, and then hands its outcome to the stores' worker. */
    void runInBackground(Consumer<BackingStore> task, Consumer<@Nullable RequestException> then) {
        runForCaller(new Once(() -> call(task), failure -> stores.execute(() -> then.accept(failure))));
    }

    /** Makes a call from a job, after opening the store if need be. Returns its failure. */
    @Nullable
    RequestException call(Consumer<BackingStore> call) {
        try {
            call.accept(open());
            answeredMillis = nowMillis();
            return null;
        } catch (Throwable thrown) {
            failedCalls.increment();
            return errorOf(thrown);
        }
    }

    /** Closes the store on one of its threads, and then tells {@code then} there. */
    void close(Runnable then) {
        if (opened == null) {
            then.run();
        } else {
            runInBackground(new Once(this::closeNow, failure -> then.run()));
        }
    }

    /** Null unless the store that is open is that of the settings in force. */
    private @Nullable Opened current() {
        Opened known = opened;
        return known != null && isFor(known.config) ? known : null;
    }

    private BackingStore open() {
        Opened known = current();
        return known != null ? known.store : openAnew();
    }

    private synchronized BackingStore openAnew() {
        MapStoreConfig wanted = config;
        Opened known = opened;
        if (known == null || !known.config.equals(wanted)) {
            closeNow();
            BackingStore store = opener.apply(name.name(), wanted);
            known = new Opened(wanted, store, store.writes(), store.keepsExpiry());
            opened = known;
        }
        return known.store;
    }

    private synchronized @Nullable RequestException closeNow() {
        Opened known = opened;
        opened = null;
        try {
            if (known != null) {
                known.store.close();
            }
        } catch (Throwable thrown) {
            stores.warn("Closing the store of " + name + " has failed", errorOf(thrown));
        }
        return null;
    }

    /** It goes to clients and to the log. */
    private RequestException errorOf(Throwable thrown) {
        RequestException error = UserErrors.toError(thrown);
        String text = String.valueOf(error.getMessage());
        String shown = config.hideSecretsIn(text);
        if (shown.equals(text)) {
            return error;
        }
        return error.code() == ErrorCode.UNDEFINED
                ? new RequestException(thrown.getClass().getName(), shown)
                : new RequestException(error.code(), shown);
    }

    private Consumer<StoreHost.Job> threads(@Nullable Consumer<StoreHost.Job> threads) {
        if (threads == null) {
            throw UserErrors.missing("The store of " + name);
        }
        return threads;
    }

    /** A job of one call. */
    private static final class Once implements StoreHost.Job {

        private final Supplier<@Nullable RequestException> call;
        private final Consumer<@Nullable RequestException> then;
        private @Nullable RequestException failure;

        Once(Supplier<@Nullable RequestException> call, Consumer<@Nullable RequestException> then) {
            this.call = call;
            this.then = then;
        }

        @Override
        public boolean mayCall() {
            return true;
        }

        @Override
        public boolean call() {
            failure = call.get();
            return false;
        }

        @Override
        public void end() {
            then.accept(failure);
        }
    }
}
