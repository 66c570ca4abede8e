package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Calls;
import io.filbert.cluster.port.Events;
import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.Ports;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Routing.Admission;
import io.filbert.cluster.port.Routing.CommitWaiter;
import io.filbert.cluster.port.Routing.ForwardCallback;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.map.eviction.Eviction;
import io.filbert.object.CatalogDirectory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** One simulated process: the real cluster logic, with the request path that a server puts around it. */
final class SimMember implements Calls, Events {
    private record Deferred(int lane, Runnable action) {}

    static final int CONTROL_LANE = -1;
    static final int CLIENT_LANE = -2;
    static final int VIEW_LANE = -3;
    private static final long TICK_NANOS = 100 * Scheduler.MILLIS;

    final int number;
    final UUID node;
    final SimStore store;
    final Cluster cluster;
    final CatalogDirectory<MapSettings> directory;

    /** Stands in for {@link #store} in a world with real maps, and is otherwise null. */
    final SimCache cache;

    final Set<ByteBuffer> schemas = new HashSet<>();
    final Map<Integer, Integer> lostBackupCounts = new TreeMap<>();
    private final World world;
    private final long clockOffsetNanos;
    final double clockRate;
    private final List<Deferred> deferred = new ArrayList<>();
    private long lastPostNanos;
    private ClusterView lastView;
    private int migrationsOpen;

    boolean alive = true;
    boolean paused;
    boolean leaving;
    int drops;
    String refusal;

    SimMember(World world, int number, Settings settings) {
        this.world = world;
        this.number = number;
        this.node = new UUID(0, number);
        this.store = new SimStore(this, world);
        this.clockOffsetNanos = world.clock.random.nextLong() / 4;
        this.clockRate = 0.97 + 0.06 * world.clock.random.nextDouble();
        String machine = "machine" + number % world.machineCount;
        ClusterMember self = new ClusterMember(
                new UUID(1, number), node, machine, number, machine, "", Map.of("n", "" + number), world.release);
        Links links = world.network.linksOf(this);
        cache = world.cacheClients == null ? null : new SimCache(this, world);
        Replicas replicas = cache == null ? store : cache;
        Calls calls = cache == null ? this : cache;
        cluster = new Cluster(
                settings, self, new Ports(replicas, links, calls, this, this::post, this::nanos, world.clock.random));
        directory = new CatalogDirectory<>(
                Maps.TYPE,
                cluster.catalog(),
                block -> MapSettings.of(block.syncBackups(), 0, Eviction.NONE),
                cluster::request);
        cluster.prefer(world.onSplit);
        later(world.clock.upTo(TICK_NANOS), this::tick);
    }

    long nanos() {
        return clockOffsetNanos + (long) (world.clock.now() * clockRate);
    }

    private void tick() {
        cluster.tick();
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

    void request(Operation op, Operation.Ending ending) {
        handle(op, ending, null);
    }

    @Override
    public void execute(ClusterMember sender, int partition, ByteBuffer request, Reply reply) {
        Operation.Ending ending = (outcome, found) -> {
            if (outcome == Operation.Outcome.UNKNOWN) {
                reply.unknown();
            } else {
                reply.answer(ByteBuffer.allocate(4)
                        .putInt(outcome == Operation.Outcome.OK ? found : -1)
                        .array());
            }
        };
        handle(Operation.decode(request), ending, reply);
    }

    private void handle(Operation op, Operation.Ending ending, Reply forwardedBy) {
        int partition = world.partitionOf(op.key);
        Runnable retry = () -> later(world.clock.upTo(world.latencyNanos), () -> handle(op, ending, forwardedBy));
        synchronized (store.lock(partition)) {
            Route route = route(partition);
            if (route == Route.SERVE) {
                serve(partition, op, ending, retry);
            } else if (route == Route.WAIT) {
                cluster.awaitChange(partition, retry);
            } else if (route == Route.REFUSE) {
                ending.end(Operation.Outcome.REFUSED, 0);
            } else if (forwardedBy != null) {
                forwardedBy.notExecuted();
            } else {
                forward(partition, op, ending, retry);
            }
        }
    }

    private Route route(int partition) {
        Route route = cluster.route(partition, world.sabotage == Sabotage.IGNORE_LEASE ? Long.MIN_VALUE : nanos());
        boolean frozen = route == Route.WAIT
                && store.role(partition) == 0
                && cluster.stats().ready();
        return frozen && world.sabotage == Sabotage.IGNORE_FREEZE ? Route.SERVE : route;
    }

    private void serve(int partition, Operation op, Operation.Ending ending, Runnable retry) {
        if (cluster.memberCount() < world.minimumSize) {
            ending.end(Operation.Outcome.REFUSED, 0);
            return;
        }
        if (store.damage.has(op.key)) {
            store.damage.read(op.key, retry);
            return;
        }
        int found = store.get(op.key);
        boolean changes = op.applyTo(found) != found;
        Admission admission = changes ? write(op.key, op.applyTo(found)) : Admission.GO;
        if (admission == Admission.WAIT) {
            cluster.awaitChange(partition, retry);
        } else if (admission == Admission.NO_ROOM) {
            ending.end(Operation.Outcome.REFUSED, 0);
        } else if (cluster.isCommitted(partition)
                || world.sabotage == (changes ? Sabotage.ANSWER_WRITES_EARLY : Sabotage.ANSWER_READS_EARLY)) {
            ending.end(Operation.Outcome.OK, found);
        } else {
            cluster.awaitCommit(partition, new CommitWaiter() {
                private boolean ended;

                @Override
                public void committed() {
                    end(cluster.memberCount() >= world.minimumSize ? Operation.Outcome.OK : Operation.Outcome.UNKNOWN);
                }

                @Override
                public void abandoned() {
                    end(Operation.Outcome.UNKNOWN);
                }

                @Override
                public void cutOff() {
                    end(Operation.Outcome.UNKNOWN);
                }

                private void end(Operation.Outcome outcome) {
                    if (!ended) {
                        ended = true;
                        ending.end(outcome, found);
                    }
                }
            });
        }
    }

    Admission write(int key, int value) {
        int partition = world.partitionOf(key);
        if (value != 0 && !isOpen(world.mapNumberOf(key))) {
            return Admission.WAIT;
        }
        Replication replication = store.replicationOf(key);
        if (SimStore.sizeOf(value) > store.freeBytes()) {
            return Admission.NO_ROOM;
        }
        Admission admission = cluster.admit(partition, SimStore.sizeOf(value), replication);
        if (admission == Admission.GO) {
            store.set(key, value);
            if (cluster.hasReceivers(partition, replication)) {
                cluster.append(partition, SimStore.effect(key, value), replication);
            }
        }
        return admission;
    }

    private boolean isOpen(int map) {
        return cluster.catalog().find(World.nameOf(map)) != null
                || directory.open(World.nameOf(map).name());
    }

    private void forward(int partition, Operation op, Operation.Ending ending, Runnable retry) {
        cluster.forward(partition, op.encode(), new ForwardCallback() {
            @Override
            public void answered(ByteBuffer response) {
                int found = response.getInt();
                ending.end(found < 0 ? Operation.Outcome.REFUSED : Operation.Outcome.OK, found);
            }

            @Override
            public void notExecuted() {
                cluster.awaitChange(partition, retry);
            }

            @Override
            public void unknown() {
                if (op.kind == Operation.Kind.GET || world.sabotage == Sabotage.REPEAT_UNKNOWN_WRITES) {
                    retry.run();
                } else {
                    ending.end(Operation.Outcome.UNKNOWN, 0);
                }
            }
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
        if (lastView != null && lastView.members().contains(self)) {
            world.note(this + " returns");
            return;
        }
        world.note(this + " rejoins");
        assertThat(store.usedBytes()).as("bytes kept by a dropped member").isZero();
        drops++;
    }

    @Override
    public void refused(String reason) {
        refusal = reason;
    }

    @Override
    public void catalogChanged(CatalogChanges changes) {
        changes.schemas()
                .forEach(schema ->
                        assertThat(schemas.add(schema)).as("a schema is new").isTrue());
        store.followCatalog();
        if (cache != null) {
            cache.maps.objects().follow(changes);
        }
    }

    @Override
    public String toString() {
        return "member " + number;
    }
}
