package io.filbert.server;

import io.filbert.cluster.port.Routing;
import io.filbert.map.Maps;
import io.filbert.map.eviction.DiskAdmission;
import io.filbert.memory.ImageException;
import io.filbert.memory.Topology;
import io.filbert.object.ObjectStore;
import io.filbert.object.Ownership;
import io.filbert.protocol.HostPort;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.cluster.Clustering;
import io.filbert.server.cluster.Departure;
import io.filbert.server.cluster.LevelUpgrade;
import io.filbert.server.cluster.Recovery;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.http.Health;
import io.filbert.server.http.HttpGuard;
import io.filbert.server.http.HttpPage;
import io.filbert.server.http.HttpService;
import io.filbert.server.image.WarmRestart;
import io.filbert.server.inquiry.Inquiries;
import io.filbert.server.metrics.MemberMetrics;
import io.filbert.server.metrics.MetricsPage;
import io.filbert.server.metrics.StatusReport;
import io.filbert.server.net.Port;
import io.filbert.server.net.Workers;
import io.filbert.server.peer.SeedWait;
import io.filbert.server.persistence.Persistence;
import io.filbert.server.security.Tls;
import io.filbert.server.security.Users;
import io.filbert.server.sizing.BufferPools;
import io.filbert.server.structure.Structures;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.structure.map.store.MapStores;
import io.filbert.server.tier.Capacities;
import io.filbert.server.tier.Movers;
import io.filbert.server.usercode.UserClasses;
import io.filbert.store.alloc.Tier;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A running member: builds the parts in order, and takes them down in reverse. */
public final class Member implements AutoCloseable {
    private static final long USER_CODE_WAIT_SECONDS = 2;

    private final MemberConfig config;
    private final Deque<Runnable> closers;
    private final MemberMemory memory;
    private final Workers workers;
    private final Engine engine;
    private final Inquiries inquiries;
    private final Port port;
    private final Clustering clustering;
    private final @Nullable Persistence persistence;
    private final @Nullable WarmRestart warm;

    /** A process of its own ends with the member. In an application, a thread can come back from user code much later. */
    private CompletableFuture<?> userCodeEnded = CompletableFuture.completedFuture(true);

    private Member(
            MemberConfig config,
            UnaryOperator<Routing> wrapRouting,
            long bufferBytes,
            SeedWait seedWait,
            boolean acceptsDamage,
            KillSwitch killSwitch,
            @Nullable String unfitImage,
            Deque<Runnable> closers) {
        this.config = config;
        this.closers = closers;
        Tls tls =
                config.network().tls() == null ? null : new Tls(config.network().tls());
        if (tls != null) {
            closers.push(tls::close);
        }
        Users users = new Users(config.security());
        warm = config.memory().warmRestart() == null ? null : WarmRestart.open(config, unfitImage);
        if (warm != null) {
            closers.push(warm::close);
            killSwitch.add(() -> warm.forbidSeal("the member was killed, or has failed"));
        }
        memory = MemberMemory.open(config, warm);
        closers.push(afterUserCode(memory::close));
        if (warm != null) {
            closers.push(() -> warm.seal(memory.geometry()));
        }
        persistence = config.persistence() == null ? null : Persistence.open(config.persistence(), memory.store());
        if (persistence != null) {
            closers.push(persistence::close);
            killSwitch.add(persistence::abandon);
            if (warm != null) {
                warm.follow(persistence);
            }
        }
        workers = new Workers(config.workers().placement());
        closers.push(workers::close);
        killSwitch.add(workers::cutOff);
        if (persistence != null) {
            closers.push(persistence::detach);
        }
        BufferBudget budget = new BufferBudget(config.memoryBudget(), bufferBytes);
        closers.addLast(afterUserCode(forgiving(() -> BufferPools.free(budget.allocator()))));
        MemberPorts ports = MemberPorts.bind(config, tls, workers, budget, seedWait);
        port = ports.client();
        closers.push(forgiving(port::close));
        closers.push(ports::closeGroup);
        config.cautions(port.address().getAddress()).forEach(LoggerFactory.getLogger(Member.class)::warn);
        clustering = new Clustering(
                config, port.address(), ports.group(), tls, memory.store(), persistence, warm, workers, budget);
        closers.pop(); // The group is now the clustering's to close.
        closers.push(clustering::close);

        Routing routing = wrapRouting.apply(clustering.cluster());
        LongSupplier clock = steadyClock(warm == null ? System.currentTimeMillis() : warm.startMillis());
        EventHub events = new EventHub(
                memory.store().partitionCount(),
                clustering.cluster()::self,
                routing,
                clustering.eventLinks(),
                budget,
                System::nanoTime);
        ObjectStore objects = new ObjectStore(
                memory.store(), clock, clustering.backupFeed(routing).andThen(events.emitter()));
        if (persistence != null) {
            persistence.journal().attach(objects);
        }
        engine = new Engine(new Engine.Parts(
                config.clusterName(),
                objects,
                routing,
                clustering.cluster().catalog(),
                clustering.cluster()::request,
                users,
                config.maxConnections(),
                events,
                budget,
                System::nanoTime));
        UserClasses userClasses = new UserClasses(config, engine.schemas());
        if (config.application() != null) {
            userCodeEnded = userClasses.ended();
            closers.push(this::awaitUserCode);
        }
        closers.push(forgiving(userClasses::close));
        inquiries = new Inquiries(engine, config, clustering::health);
        List<Structure> structures =
                new ArrayList<>(Structures.all(engine, config, userClasses, clustering.controlThread()));
        structures.add(inquiries);
        engine.install(structures);
        Ownership ownership = new ShardAccess(engine);
        Maps maps = engine.structure(MapStructure.class).services.maps();
        Capacities capacities = new Capacities(maps, ownership, memory.setAside());
        Map<Tier, Long> tiersToShrink = memory.tiersToShrink(config);
        clustering.restore(engine, () -> capacities.requireRoomIn(tiersToShrink));

        workers.start(engine, memory.stayAtHome(), Topology.detect().cpuNodes().size() > 1);
        closers.push(new Movers(
                memory.store(),
                new DiskAdmission(maps, ownership),
                config.workers().count())::close);
        closers.push(capacities::close);
        inquiries.startOn(workers.all());
        closers.push(inquiries::close);
        MemberMetrics figures =
                new MemberMetrics(config, memory, workers.all(), engine, clustering.cluster(), persistence);
        MetricsPage metrics = new MetricsPage(figures);
        closers.push(forgiving(metrics::close));
        Recovery recovery = new Recovery(clustering, seedWait, config.persistence());
        LevelUpgrade upgrade = new LevelUpgrade(clustering);
        Departure departure = new Departure(
                clustering, config.gracefulShutdownMaxWait(), warm == null ? () -> {} : warm::discardAtStop);
        StatusReport status = new StatusReport(
                config.clusterName(),
                figures,
                engine.operations(),
                clustering.cluster(),
                clustering.pendingSettings(),
                clustering::health,
                recovery::describe);
        HttpService http = new HttpService(
                clustering::health,
                HttpPage.all(
                        metrics,
                        status,
                        HttpPage.json(capacities::report, capacities::change),
                        HttpPage.json(() -> recovery.describe().toBytes(), recovery::acceptLoss),
                        HttpPage.json(() -> upgrade.describe().toBytes(), upgrade::raise),
                        HttpPage.json(() -> departure.describe().toBytes(), departure::begin)),
                inquiries.routes(),
                new HttpGuard(users, tls != null));
        closers.push(forgiving(http::close));

        port.open(channel -> http.install(channel.pipeline()), clustering::acceptPeer);
        clustering.recover(acceptsDamage, seedWait::isAbandoned);
        clustering.join(seedWait::isAbandoned);
        if (warm != null) {
            warm.joined();
            capacities.shrinkTo(tiersToShrink);
        }
        killSwitch.add(clustering::onKilled);
        closers.push(unless(killSwitch, clustering::logWhatIsLost));
        MapStores stores = engine.structure(MapStructure.class).services.stores();
        closers.push(forgiving(() -> stores.stop(
                clustering.cluster().isLast() && warm == null && !killSwitch.isPulled(),
                config.gracefulShutdownMaxWait())));
        if (config.gracefulShutdown()) {
            closers.push(unless(killSwitch, () -> clustering.leave(config.gracefulShutdownMaxWait(), false)));
        } else if (clustering.cluster().self().hasImageOnly()) {
            closers.push(unless(killSwitch, clustering::announceStop));
        }
    }

    /**
     * Starts a member and returns once it has joined or founded a cluster. It serves until it is closed.
     *
     * @param seedWait lets the caller end a wait for seeds that do not answer
     * @param acceptsDamage whether to serve partitions from a damaged log if nobody else has them
     * @throws StartupException if it cannot; so does the memory's, the log's or the configuration's own exception
     */
    public static Member start(MemberConfig config, SeedWait seedWait, boolean acceptsDamage) {
        return start(config, seedWait, acceptsDamage, new KillSwitch());
    }

    /** For a member in an application, which cannot be stopped by halting the JVM. */
    public static Member start(MemberConfig config, SeedWait seedWait, boolean acceptsDamage, KillSwitch killSwitch) {
        while (true) {
            try {
                return start(
                        config,
                        UnaryOperator.identity(),
                        config.memoryBudget().bufferBytes(),
                        seedWait,
                        acceptsDamage,
                        killSwitch);
            } catch (StartupException e) {
                if (!seedWait.shouldStartOver()) {
                    throw e;
                }
                LoggerFactory.getLogger(Member.class)
                        .info("Starting over, as the seeds' names now call for another address");
            }
        }
    }

    /** Lets a test stand between the requests and the cluster, and shrink the budget for network buffers. */
    static Member start(
            MemberConfig config,
            UnaryOperator<Routing> wrapRouting,
            long bufferBytes,
            SeedWait seedWait,
            boolean acceptsDamage) {
        return start(config, wrapRouting, bufferBytes, seedWait, acceptsDamage, new KillSwitch());
    }

    private static Member start(
            MemberConfig config,
            UnaryOperator<Routing> wrapRouting,
            long bufferBytes,
            SeedWait seedWait,
            boolean acceptsDamage,
            KillSwitch killSwitch) {
        String unfitImage = null;
        while (true) {
            Deque<Runnable> closers = new ArrayDeque<>();
            try {
                return new Member(
                        config, wrapRouting, bufferBytes, seedWait, acceptsDamage, killSwitch, unfitImage, closers);
            } catch (RuntimeException e) {
                closers.forEach(Runnable::run);
                if (!(e instanceof ImageException) || unfitImage != null) {
                    throw e;
                }
                unfitImage = String.valueOf(e.getMessage());
            } catch (Error e) {
                killSwitch.pull();
                closers.forEach(Runnable::run);
                throw e;
            }
        }
    }

    public InetSocketAddress address() {
        return port.address();
    }

    /** The lines to show at start-up. */
    public String summary() {
        return String.join(
                "\n",
                "Filbert is listening on " + address().getAddress().getHostAddress() + ":"
                        + address().getPort() + ", cluster '" + config.clusterName() + "'",
                "  Memory:  " + memory.describe(config)
                        + (persistence == null ? "" : "; persisted in " + persistence.directory())
                        + (warm == null ? "" : "; warm restart from " + warm.directory()),
                "  Limits:  " + MemoryPlan.describeLimits(config),
                "  Workers: " + config.workers().count() + " on " + workers.transportName() + ", affinity "
                        + config.workers().affinity(),
                "  Peers:   " + config.network().describeJoin(),
                "  Status:  " + (config.network().tls() == null ? "http://" : "https://")
                        + new HostPort(
                                address().getAddress().getHostAddress(),
                                address().getPort()) + "/");
    }

    /** Says where {@code filbert reload} gets the users and permissions. The supplier may throw {@code ConfigException}. */
    public void reloadUsersFrom(Supplier<SecurityConfig> file) {
        inquiries.reloadFrom(file);
    }

    /** See {@link Clustering#awaitEnd}. The caller has to close the member then. */
    public Optional<String> awaitEnd() {
        return clustering.awaitEnd();
    }

    /** Like {@link #awaitEnd}, for a caller that does not wait. */
    public CompletionStage<Optional<String>> end() {
        return clustering.end();
    }

    public Health health() {
        return clustering.health();
    }

    /** Hands the member's data to the others, unless it is configured not to, and stops it. */
    @Override
    public synchronized void close() {
        RuntimeException first = null;
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (RuntimeException e) {
                // In an application's JVM the other steps still have threads and memory to free.
                if (warm != null) {
                    warm.forbidSeal("a step of stopping has failed");
                }
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    Engine engine() {
        return engine;
    }

    private void awaitUserCode() {
        boolean ended = userCodeEnded
                .thenApply(done -> true)
                .completeOnTimeout(false, USER_CODE_WAIT_SECONDS, TimeUnit.SECONDS)
                .join();
        if (!ended && warm != null) {
            warm.forbidSeal("user code has not returned");
        }
    }

    /** For a step that frees memory. A thread that comes back from user code enters its shard, and would crash the JVM. */
    @SuppressWarnings("FutureReturnValueIgnored") // The step logs its failure.
    private Runnable afterUserCode(Runnable step) {
        return () -> {
            if (userCodeEnded.isDone()) {
                step.run();
            } else {
                userCodeEnded.thenRun(forgiving(step));
            }
        };
    }

    /** For a step of closing whose failure must not keep the log from its clean stop, or the image from its seal. */
    private static Runnable forgiving(Runnable step) {
        return () -> {
            try {
                step.run();
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(Member.class).error("A step of stopping failed", e);
            }
        };
    }

    /** For a step of closing that a crash would leave out. */
    private static Runnable unless(KillSwitch killSwitch, Runnable step) {
        return forgiving(() -> {
            if (!killSwitch.isPulled()) {
                step.run();
            }
        });
    }

    /** The time of day at start-up plus the time since, so that setting the system's clock moves no deadline. */
    private static LongSupplier steadyClock(long startMillis) {
        long startNanos = System.nanoTime();
        return () -> startMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }
}
