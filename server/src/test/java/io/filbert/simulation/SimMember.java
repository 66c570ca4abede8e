package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogChanges;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.Calls;
import io.filbert.cluster.port.Events;
import io.filbert.cluster.port.Ports;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.memory.PageHeap;
import io.filbert.object.EffectConsumer;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.persistence.log.Log;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.engine.executor.ForwardedCalls;
import io.filbert.server.engine.replica.BackupFeed;
import io.filbert.server.engine.replica.BackupRoom;
import io.filbert.server.engine.replica.StoredReplicas;
import io.filbert.server.security.Users;
import io.filbert.server.structure.Structures;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.usercode.StoreHost;
import io.filbert.server.usercode.UserClasses;
import io.filbert.store.Store;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledHeapByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** One simulated process: the real cluster logic, engine and structures, wired as a member wires them. */
final class SimMember implements Events {
    private record Deferred(int lane, Runnable action) {}

    static final int CONTROL_LANE = -1;
    static final int CLIENT_LANE = -2;
    static final int VIEW_LANE = -3;
    static final int FIRST_WORKER_LANE = -4;
    private static final long TICK_NANOS = 100 * Scheduler.MILLIS;
    private static final int SHARDS = 2;
    private static final int MAX_CONNECTIONS = 1000;

    /** Network buffers are on the Java heap, like the store's pages. */
    private static final ByteBufAllocator ALLOCATOR = new AbstractByteBufAllocator() {
        @Override
        protected ByteBuf newHeapBuffer(int capacity, int maxCapacity) {
            return new UnpooledHeapByteBuf(this, capacity, maxCapacity);
        }

        @Override
        protected ByteBuf newDirectBuffer(int capacity, int maxCapacity) {
            return newHeapBuffer(capacity, maxCapacity);
        }

        @Override
        public boolean isDirectBufferPooled() {
            return false;
        }
    };

    final int number;
    final UUID node;
    final SimReplicas store;
    final Cluster cluster;
    final Engine engine;
    final SimWorkers workers;

    // Both are null without persistence.
    final SimHost host;
    final SimStorage storage;

    final Set<ByteBuffer> schemas = new HashSet<>();
    final Map<Integer, Integer> lostBackupCounts = new TreeMap<>();
    private final World world;
    private final long clockOffsetNanos;
    final double clockRate;
    private final List<Deferred> deferred = new ArrayList<>();
    private final BackupRoom room;

    /** By client. */
    private final Map<UUID, SimConnection> connections = new LinkedHashMap<>();

    private final List<SimConnection> replaced = new ArrayList<>();
    private Worker currentWorker;
    private long lastPostNanos;
    private ClusterView lastView;
    private int migrationsOpen;

    boolean alive = true;
    boolean paused;
    boolean leaving;
    int drops;
    String refusal;

    SimMember(World world, int number, Settings settings, SimHost host, Log log) {
        this.host = host;
        this.world = world;
        this.number = number;
        this.node = new UUID(0, number);
        this.clockOffsetNanos = world.clock.random.nextLong() / 4;
        this.clockRate = 0.97 + 0.06 * world.clock.random.nextDouble();
        String machine = "machine" + number % world.machineCount;
        ClusterMember self = new ClusterMember(
                new UUID(1, number),
                node,
                machine,
                number,
                machine,
                "",
                Map.of("n", "" + number),
                world.release,
                log == null ? null : log.directoryId(),
                log != null && world.restarts.hasImagesOnly);
        SimImage image = host == null ? null : host.image;
        Store entries = newStore(image == null ? new SimHeap() : image.heap, settings.partitionCount());
        room = new BackupRoom(entries, log != null);
        StoredReplicas replicas = new StoredReplicas(entries, this::engine, room, this::workerFor, this::onRoom);
        storage = log == null ? null : new SimStorage(this, world, log, entries);
        if (self.hasLog()) {
            replicas.persistWith(storage.journal);
        }
        store = new SimReplicas(this, world, entries, replicas);
        cluster = new Cluster(
                settings,
                self,
                new Ports(
                        store,
                        world.network.linksOf(this),
                        forwardedCalls(),
                        this,
                        this::post,
                        this::nanos,
                        world.clock.random,
                        self.hasImageOnly() ? storage.withoutLog : storage));
        cluster.prefer(world.onSplit);
        engine = newEngine(entries, world.config);
        workers = new SimWorkers(this, world, engine);
        later(world.clock.upTo(TICK_NANOS), this::tick);
    }

    private static Store newStore(PageHeap heap, int partitionCount) {
        int[] homes = new int[SHARDS];
        Arrays.fill(homes, PageHeap.ANY_NODE);
        return new Store(heap, heap, null, null, partitionCount, homes, 0);
    }

    private Engine newEngine(Store entries, SimConfig config) {
        Routing routing = new SimRouting(this, world);
        BufferBudget budget = new BufferBudget(config.memory(), config.memory().bufferBytes(), ALLOCATOR);
        EventHub events = new EventHub(
                entries.partitionCount(),
                cluster::self,
                routing,
                world.network.eventLinksOf(this),
                budget,
                this::nanos);
        // Members' clocks differ by up to an hour.
        long startMillis = host != null && host.image != null
                ? host.image.nowMillis(world.clock) - (nanos() - clockOffsetNanos) / Scheduler.MILLIS
                : world.startMillis != 0 ? world.startMillis : 1_800_000_000_000L + world.clock.upTo(3_600_000);
        EffectConsumer backups = new BackupFeed(routing, room);
        EffectConsumer copies = !cluster.self().hasLog() ? backups : backups.andThen(storage.journal.feed());
        ObjectStore objects = new ObjectStore(
                entries,
                () -> startMillis + (nanos() - clockOffsetNanos) / Scheduler.MILLIS,
                new SimEffects(this, world, copies.andThen(events.emitter())));
        if (cluster.self().hasLog()) {
            storage.journal.attach(objects);
        }
        Engine built = new Engine(new Engine.Parts(
                config.member().clusterName(),
                objects,
                routing,
                cluster.catalog(),
                cluster::request,
                new Users(config.member().security()),
                MAX_CONNECTIONS,
                events,
                budget,
                this::nanos));
        built.install(Structures.all(
                built, config.member(), new UserClasses(config.member(), built.schemas(), stores()), this::post));
        built.eviction().setReserve(() -> room.isKept(cluster.memberCount()) ? room.reserveBytes() : 0);
        return built;
    }

    /** As with real links, all of a partition's calls come in on one worker. */
    private Calls forwardedCalls() {
        Calls real = new ForwardedCalls(() -> currentWorker);
        return (sender, partition, request, reply) -> {
            currentWorker = workerFor(partition);
            real.execute(sender, partition, request, reply);
        };
    }

    private StoreHost stores() {
        SimDatabase database = world.cacheClients == null ? null : world.cacheClients.database;
        return database == null ? null : database.hostFor(this);
    }

    private Engine engine() {
        return engine;
    }

    private Worker workerFor(int partition) {
        return workers.of(partition);
    }

    private void onRoom() {
        cluster.onRoom();
    }

    Maps maps() {
        return engine.structure(MapStructure.class).services.maps();
    }

    GridMap map(String name) {
        return maps().get(new NameKey().set(name));
    }

    long nanos() {
        return clockOffsetNanos + (long) (world.clock.now() * clockRate);
    }

    private void tick() {
        room.maintain(cluster.memberCount());
        cluster.tick();
        engine.events().tick();
        if (world.sabotage == Sabotage.GO_ON_WITHOUT_ALL
                && cluster.outage() != null
                && cluster.outage().restart()) {
            cluster.acceptLoss();
        }
        long lagBytes = cluster.stats().replicationLagBytes();
        if (lagBytes < 0 || lagBytes > 3 * world.settings.windowBytes() + 4096) {
            throw new AssertionError(this + " has " + lagBytes + " bytes in its window");
        }
        later(TICK_NANOS, this::tick);
    }

    private void post(Runnable task) {
        lastPostNanos = Math.max(lastPostNanos, world.clock.now() + world.clock.upTo(world.latencyNanos / 2));
        world.clock.at(lastPostNanos, () -> run(CONTROL_LANE, task));
    }

    void later(long delayNanos, Runnable action) {
        world.clock.after(delayNanos, () -> run(CONTROL_LANE, action));
    }

    /** Runs something in this process: now, after its pause, or never. Only actions of one lane keep their order. */
    void run(int lane, Runnable action) {
        if (alive && paused) {
            deferred.add(new Deferred(lane, action));
        } else if (alive) {
            action.run();
        }
    }

    void resume() {
        paused = false;
        Map<Integer, Integer> turns = new HashMap<>();
        deferred.forEach(each -> turns.computeIfAbsent(each.lane(), lane -> world.clock.random.nextInt()));
        List<Deferred> due = new ArrayList<>(deferred);
        deferred.clear();
        due.sort(Comparator.comparing(each -> turns.get(each.lane())));
        due.forEach(each -> run(each.lane(), each.action()));
    }

    /** A client's connection to this member, made anew if it has been closed. */
    SimConnection connectionOf(UUID client) {
        SimConnection connection = connections.get(client);
        if (connection == null || connection.isClosed()) {
            if (connection != null) {
                replaced.add(connection);
            }
            connection = new SimConnection(world, this, client);
            connections.put(client, connection);
        }
        return connection;
    }

    void closeDisconnected() {
        replaced.forEach(SimConnection::closeIfDisconnected);
        replaced.clear();
        connections.values().forEach(SimConnection::closeIfDisconnected);
    }

    /** Its clients notice after a while. */
    void end() {
        alive = false;
        world.clock.after(world.clock.upTo(Scheduler.SECONDS), () -> {
            replaced.forEach(SimConnection::abandon);
            connections.values().forEach(SimConnection::abandon);
        });
    }

    @Override
    public void viewChanged(ClusterView view) {
        if (lastView != null
                && (view.partitionTableVersion() <= lastView.partitionTableVersion()
                        || view.memberListVersion() < lastView.memberListVersion()
                        || (view.memberListVersion() == lastView.memberListVersion()
                                && !view.members().equals(lastView.members())))) {
            throw new AssertionError(this + " went from " + lastView + " to " + view);
        }
        if (lastView == null || lastView.memberListVersion() != view.memberListVersion()) {
            world.note(this + " has table " + view.partitionTableVersion() + " with "
                    + view.members().stream().map(ClusterMember::port).toList());
            world.workload.checkSchemas(this);
        }
        lastView = view;
        if (host != null) {
            host.joined = true;
        }
        engine.viewChanged(cluster.self(), view);
    }

    @Override
    public void partitionLost(int partition, int lostBackupCount) {
        lostBackupCounts.merge(partition, lostBackupCount, Math::max);
    }

    @Override
    public void migrationStarted(int partition, ClusterMember oldOwner, ClusterMember newOwner) {
        migrationsOpen++;
        world.onMigration.run();
    }

    @Override
    public void migrationFinished(int partition, ClusterMember oldOwner, ClusterMember newOwner, boolean succeeded) {
        assertThat(--migrationsOpen).isNotNegative();
    }

    @Override
    public void dropped(ClusterMember self) {
        engine.dropped();
        if (lastView != null && lastView.members().contains(self)) {
            world.note(this + " returns");
            return;
        }
        world.note(this + " rejoins");
        if (host == null) {
            assertThat(store.usedBytes()).as("bytes kept by a dropped member").isZero();
        }
        drops++;
    }

    @Override
    public void refused(String reason) {
        refusal = reason;
        if (host != null) {
            world.restarts.onRefused(host, reason);
        }
    }

    @Override
    public void catalogChanged(CatalogChanges changes) {
        changes.schemas()
                .forEach(schema ->
                        assertThat(schemas.add(schema)).as("a schema is new").isTrue());
        engine.catalogChanged(changes);
    }

    @Override
    public String toString() {
        return "member " + number;
    }
}
