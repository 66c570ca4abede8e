package io.filbert.server.cluster;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.MemberOffer;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.Ports;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Outage;
import io.filbert.object.EffectConsumer;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HostPort;
import io.filbert.server.StartupException;
import io.filbert.server.ThisRelease;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.catalog.MemberOffers;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.config.ClusterConfig.GroupType;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Seed;
import io.filbert.server.discovery.PeerFile;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.event.EventLinks;
import io.filbert.server.engine.executor.ForwardedCalls;
import io.filbert.server.engine.replica.BackupFeed;
import io.filbert.server.engine.replica.BackupRoom;
import io.filbert.server.engine.replica.StoredReplicas;
import io.filbert.server.http.Health;
import io.filbert.server.image.WarmRestart;
import io.filbert.server.net.Workers;
import io.filbert.server.peer.Group;
import io.filbert.server.peer.SeedWait;
import io.filbert.server.persistence.Persistence;
import io.filbert.server.security.Tls;
import io.filbert.store.Store;
import io.filbert.store.disk.DiskTier;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's part in its cluster, from joining to leaving. A member that seeks no peers runs the same logic as a
 * cluster of one, without JGroups.
 */
public final class Clustering implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clustering.class);

    /** After the handover, calls that were forwarded here or from here get this long to end. */
    private static final Duration LINGER = Duration.ofMillis(200);

    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    private final ControlThread control = new ControlThread();
    private final BackupRoom room;
    private final @Nullable Persistence persistence;
    private final @Nullable WarmRestart warm;
    private final @Nullable PeerNetwork network;
    private final @Nullable PeerFile peerFile;
    private final @Nullable SeedWait seedWait;
    private final PendingSettings pending;
    private final ClusterEvents events;
    private final Cluster cluster;

    /** Completed when the member has joined, or with the reason why it cannot. */
    private final CompletableFuture<Optional<String>> joined = new CompletableFuture<>();

    /** See {@link #awaitEnd}. */
    private final CompletableFuture<Optional<String>> ended = new CompletableFuture<>();

    private final CompletableFuture<Boolean> killed = new CompletableFuture<>();

    /** Set by {@link #restore}: the engine needs the cluster to be built, and the cluster uses it only once it runs. */
    private @Nullable Engine engine;

    private volatile boolean leaving;

    /** {@code group} is null for a member that seeks no peers. */
    public Clustering(
            MemberConfig config,
            InetSocketAddress address,
            @Nullable Group group,
            @Nullable Tls tls,
            Store store,
            @Nullable Persistence persistence,
            @Nullable WarmRestart warm,
            Workers workers,
            BufferBudget budget) {
        this.persistence = persistence;
        this.warm = warm;
        room = new BackupRoom(store, persistence != null);
        if (persistence != null) {
            persistence.wakeWriterThrough(workers::atLull);
        }
        network = group == null
                ? null
                : new PeerNetwork(config, group, tls, workers, budget, this::cluster, this::engine);
        peerFile = group == null ? null : openPeerFile(config, address, group);
        seedWait = group == null ? null : group.seedWait();
        MemberOffer offer = MemberOffers.of(config);
        pending = new PendingSettings(offer.configuration());
        events = new ClusterEvents(this::engine, this::cluster, pending, this::onMembers, this::refuse);
        StoredReplicas replicas = new StoredReplicas(
                store,
                this::engine,
                room,
                workers::forPartition,
                () -> cluster().onRoom());
        if (persistence != null) {
            replicas.persistWith(persistence.journal());
        }
        Settings settings = Settings.of(
                        store.partitionCount(),
                        offer,
                        config.cluster().maxNoHeartbeat().toNanos())
                .withWindowBytes(budget.shares().windowBytes())
                .withRebalanceDelayNanos(config.rebalanceDelay().toNanos());
        cluster = new Cluster(
                settings,
                describeSelf(
                        config,
                        address,
                        group,
                        persistence != null ? persistence.directoryId() : warm != null ? warm.directoryId() : null),
                new Ports(
                        replicas,
                        network == null ? new NoLinks() : network,
                        new ForwardedCalls(workers::current),
                        events,
                        control,
                        System::nanoTime,
                        new SecureRandom(),
                        persistence != null ? persistence.journal() : warm != null ? warm.storage() : null));
        DiskTier disk = store.disk();
        if (disk != null) {
            disk.repairWith(damage -> cluster().repair(damage.partition(), replicas.repairs.entryOf(damage)));
        }
        cluster.prefer(config.cluster().onSplit());
    }

    public Cluster cluster() {
        return cluster;
    }

    public Executor controlThread() {
        return control;
    }

    /** Where the shards' effects go to be replicated and persisted. */
    public EffectConsumer backupFeed(Routing routing) {
        EffectConsumer backups = new BackupFeed(routing, room);
        return persistence == null
                ? backups
                : backups.andThen(persistence.journal().feed());
    }

    public EventLinks eventLinks() {
        return network == null ? EventLinks.NONE : network;
    }

    public PendingSettings pendingSettings() {
        return pending;
    }

    /** Takes a connection that has turned out to be another member's. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    public void acceptPeer(Channel channel) {
        if (network == null) {
            channel.close();
        } else {
            network.accept(channel);
        }
    }

    /**
     * Takes up the votes and the catalog of the member's last run, and its image. It comes before any thread uses the store.
     *
     * @param requireRoom see {@link WarmRestart#restore}
     */
    public void restore(Engine memberEngine, Runnable requireRoom) {
        engine = memberEngine;
        Consumer<byte @Nullable []> restore = state -> control.call(() -> cluster.restore(state));
        if (warm != null) {
            warm.restore(memberEngine.objects(), restore, requireRoom);
        } else if (persistence != null) {
            restore.accept(persistence.loadState());
        }
    }

    /**
     * Replays the log, unless an image has made that needless. It comes before {@link #join}.
     *
     * @param abandoned whether the member has been told to stop
     */
    public void recover(boolean acceptsDamage, BooleanSupplier abandoned) {
        Restored attached = warm == null ? null : warm.resume(cluster, acceptsDamage, abandoned);
        Restored restored = attached != null || persistence == null
                ? attached
                : persistence.recover(cluster, acceptsDamage, abandoned);
        if (restored != null) {
            control.call(() -> {
                if (cluster.resume(restored) && seedWait != null) {
                    seedWait.onRestart();
                }
            });
        }
    }

    /** Finds the cluster or founds it, and returns once this member is part of it. */
    public void join(BooleanSupplier abandoned) {
        Engine memberEngine = engine();
        memberEngine.eviction().setReserve(() -> room.isKept(cluster.memberCount()) ? room.reserveBytes() : 0);
        control.repeat(Cluster.TICK_MILLIS, () -> {
            room.maintain(cluster.memberCount());
            cluster.tick();
            events.afterTick();
            memberEngine.events().tick();
            if (!joined.isDone()
                    && abandoned.getAsBoolean()
                    && cluster.self().isPersistent()
                    && !cluster.isBeingTakenIn()) {
                cluster.stop();
                joined.complete(Optional.of("stopped while waiting for its members"));
            }
        });
        if (network == null) {
            control.execute(() -> cluster.onView(List.of(cluster.self().node())));
        } else {
            network.connect(control, this::refuse);
        }
        joined.join().ifPresent(reason -> {
            throw new StartupException(
                    reason.startsWith("Cannot join") ? reason : "Cannot join the cluster: " + reason);
        });
    }

    /** Waits until the member has left for good, or the cluster refuses it after all. Returns the reason for a refusal. */
    public Optional<String> awaitEnd() {
        return ended.join();
    }

    /** Like {@link #awaitEnd}, for a caller that does not wait. */
    public CompletionStage<Optional<String>> end() {
        return ended.minimalCompletionStage();
    }

    void endAfter(Duration linger) {
        ended.completeOnTimeout(Optional.empty(), linger.toMillis(), TimeUnit.MILLISECONDS);
    }

    public Health health() {
        ClusterStats stats = cluster.stats();
        Health.NodeState state = leaving
                ? Health.NodeState.PASSIVE
                : joined.isDone() ? Health.NodeState.ACTIVE : Health.NodeState.STARTING;
        return new Health(state, stats.ready() && !leaving, stats.safe(), stats.members(), stats.migrationQueueSize());
    }

    /** Hands this member's partitions to the others, for at most so long. */
    public void leave(Duration maxWait, boolean forGood) {
        leaving = true;
        if (network == null) {
            return;
        }
        Outage outage = cluster.outage();
        if (outage != null && outage.minority()) {
            LOG.warn("Waiting up to {} s for the others, as this member may hold the only copies", maxWait.toSeconds());
        }
        CompletableFuture<Boolean> handedOver = new CompletableFuture<>();
        CompletableFuture<Boolean> over = handedOver.applyToEither(killed, ended -> ended);
        Runnable done = () -> handedOver.complete(true);
        control.execute(forGood ? () -> cluster.leaveForGood(done) : () -> cluster.leave(done));
        if (!ControlThread.await(over, maxWait)) {
            LOG.error("Leaving after {} s with partitions that no other member has taken", maxWait.toSeconds());
            return;
        }
        // Peers with a log or an image keep the cluster while they are stopped. Should this member lose its directory,
        // it waits for them.
        if (peerFile != null
                && cluster.view() != null
                && (forGood || !cluster.self().isPersistent())) {
            peerFile.leave(cluster.isLast());
        }
        if (cluster.memberCount() > 1) {
            ControlThread.await(new CompletableFuture<>(), LINGER);
        }
    }

    /** Ends a wait in {@link #leave}. */
    public void onKilled() {
        killed.complete(false);
    }

    /** Tells the others to expect this member back, and does not wait for them to take anything over. */
    public void announceStop() {
        leaving = true;
        if (network != null) {
            CompletableFuture<Boolean> heard = new CompletableFuture<>();
            control.execute(() -> cluster.announceStop(() -> heard.complete(true)));
            ControlThread.await(heard, STOP_WAIT);
        }
    }

    /** Called last thing before the member stops. */
    public void logWhatIsLost() {
        if (!cluster.isLast() || warm != null) {
            return;
        }
        long entries = ownedEntries(object -> !object.isRecorded(0));
        if (persistence != null) {
            LOG.info(
                    "No other member stays. Entries kept in {}: {}. Entries that are not persisted and go with this member: {}",
                    persistence.directory(),
                    ownedEntries(object -> object.isRecorded(0)),
                    entries);
            return;
        }
        // An application may still have SLF4J 1.7, which lacks atLevel.
        if (entries == 0) {
            LOG.info("No other member stays, so 0 entries go with this one");
        } else {
            LOG.warn(
                    "No other member stays, so {} {} with this one",
                    entries,
                    entries == 1 ? "entry goes" : "entries go");
        }
    }

    @Override
    public void close() {
        try {
            if (network != null) {
                CompletableFuture<Boolean> stopped =
                        CompletableFuture.runAsync(cluster::stop, control).thenApply(done -> true);
                if (ControlThread.await(stopped, STOP_WAIT)) {
                    network.sayGoodbye();
                }
                network.close();
            }
        } finally {
            control.close();
        }
        if (warm != null && !control.hasEnded()) {
            warm.forbidSeal("a thread that uses the entries has not ended");
        } else if (warm != null && cluster.hasCopiesFromLog()) {
            warm.forbidSeal("the member has not served since it lost its last one");
        }
        if (peerFile != null) {
            peerFile.close();
        }
    }

    private static PeerFile openPeerFile(MemberConfig config, InetSocketAddress address, Group group) {
        PeerFile file = new PeerFile(
                PeerFile.directory(System.getenv()),
                config.clusterName(),
                address,
                config.network().describeJoin());
        group.seedWait().include(file.atStart());
        return file;
    }

    private void onMembers(List<ClusterMember> members) {
        if (peerFile != null) {
            peerFile.remember(members.stream()
                    .filter(member -> !member.host().equals(cluster.self().host()))
                    .filter(member -> !member.host().matches("localhost|127\\..*|[0:]+1"))
                    .map(member -> new Seed(member.host(), member.port(), 1))
                    .toList());
        }
        joined.complete(Optional.empty());
    }

    private long ownedEntries(Predicate<StoredObject> counted) {
        return engine().objects().all().stream()
                .filter(counted)
                .mapToLong(StoredObject::ownedEntries)
                .sum();
    }

    private Engine engine() {
        return requireNonNull(engine);
    }

    private void refuse(String reason) {
        if (!joined.complete(Optional.of(reason))) {
            ended.complete(Optional.of(reason));
        }
    }

    private static ClusterMember describeSelf(
            MemberConfig config, InetSocketAddress bound, @Nullable Group group, @Nullable UUID directory) {
        HostPort advertised = config.network().publicAddress();
        String host = advertised == null ? bound.getAddress().getHostAddress() : advertised.host();
        int port = advertised == null ? bound.getPort() : advertised.portOr(bound.getPort());
        Map<String, String> attributes = new LinkedHashMap<>(group == null ? Map.of() : group.attributes());
        attributes.putAll(config.cluster().attributes());
        return new ClusterMember(
                UUID.randomUUID(),
                group == null ? UUID.randomUUID() : group.node(),
                host,
                port,
                attributes.getOrDefault(GroupType.NODE_AWARE.attribute, host),
                attributes.getOrDefault(config.cluster().groupType().attribute, ""),
                attributes,
                ThisRelease.get(),
                directory,
                directory != null && config.persistence() == null);
    }

    /** The links of a member that will never have a peer. */
    private static final class NoLinks implements Links {
        @Override
        public boolean send(ClusterMember to, int partition, byte[] header, int headerBytes, byte[] body, int bytes) {
            return false;
        }

        @Override
        public void sendControl(UUID node, byte[] message) {}
    }
}
