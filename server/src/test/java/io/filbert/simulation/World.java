package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Release;
import io.filbert.map.Maps;
import io.filbert.persistence.log.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A simulated cluster: its members, network, failure detector and clients, and the checks on them at rest. */
final class World {
    static final long FAILURE_TIMEOUT_NANOS = 10 * Scheduler.SECONDS;

    /** A map's backup counts, and what persistence does for it. */
    record MapKind(int sync, int async, Durability durability) {
        MapKind(int sync, int async) {
            this(sync, async, Durability.SYNCED);
        }

        int total() {
            return sync + async;
        }

        ObjectSettings toSettings() {
            return SimConfig.settingsOf(this);
        }
    }

    final Scheduler clock;
    final SimNetwork network;
    final SimViews views;
    final SimWatches watches;
    final Workload workload;
    private final List<SimMember> members = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** What the next member starts with. */
    Settings settings;

    SimConfig config;

    Release release = Release.of("old", 1);

    /** The counts that the checks expect. */
    List<MapKind> maps;

    /** Unless it is 0, the time of day at which the next member starts. */
    long startMillis;

    long latencyNanos = Scheduler.MILLIS;
    int machineCount = Integer.MAX_VALUE;

    /** The split-brain protection of every map. */
    int minimumSize;

    /** What the members that start from now on prefer. */
    OnSplit onSplit = OnSplit.MAJORITY;

    Sabotage sabotage = Sabotage.NONE;
    Runnable onMigration = () -> {};

    /** If set before the first member starts, these clients take the place of the workload. */
    CacheClients cacheClients;

    /** If set before the first member starts, all members have persistence. */
    Restarts restarts;

    World(Scheduler clock, Settings settings, SimConfig config) {
        this.clock = clock;
        this.settings = settings;
        this.config = config;
        this.maps = config.maps();
        this.network = new SimNetwork(this);
        this.views = new SimViews(this);
        this.watches = new SimWatches(this);
        this.workload = new Workload(this);
    }

    /** A world with the settings of a real member. */
    static World standard(long seed, int partitionCount, int backupCount) {
        SimConfig config = SimConfig.of(backupCount, 0);
        return new World(
                new Scheduler(seed), Settings.of(partitionCount, config.offer(), FAILURE_TIMEOUT_NANOS), config);
    }

    int partitionOf(int key) {
        return key % settings.partitionCount();
    }

    static ObjectName nameOf(int map) {
        return Maps.TYPE.named(String.valueOf(map));
    }

    int backupCount() {
        return maps.stream().mapToInt(MapKind::total).max().orElseThrow();
    }

    int mapNumberOf(int key) {
        return key / settings.partitionCount() % maps.size();
    }

    String mapNameOf(int key) {
        return String.valueOf(mapNumberOf(key));
    }

    MapKind mapOf(int key) {
        return maps.get(mapNumberOf(key));
    }

    SimMember memberOn(UUID node) {
        return members.get((int) node.getLeastSignificantBits());
    }

    List<SimMember> running() {
        return members.stream().filter(member -> member.alive).toList();
    }

    void note(String event) {
        notes.add(clock.now() / 1000 + " us: " + event);
    }

    /** The latest events, for the report of a failed run. */
    String story() {
        return String.join("\n", notes.subList(Math.max(0, notes.size() - 150), notes.size()));
    }

    SimMember start() {
        return restarts == null ? start(settings, false) : restarts.addHost().member;
    }

    /** Starts a process, which finds the others unless it is {@code alone}. */
    SimMember start(Settings own, boolean alone) {
        SimMember member = launch(own, null, null);
        views.add(member, alone);
        return member;
    }

    /** Makes a process that is in no view yet. Without persistence it has no host and no log. */
    SimMember launch(Settings own, SimHost host, Log log) {
        SimMember member = new SimMember(this, members.size(), own, host, log);
        members.add(member);
        note("start " + member + (host == null ? "" : " on " + host));
        return member;
    }

    /** Gives an action a running member, as soon as there is one. */
    void withAnyMember(Consumer<SimMember> action) {
        List<SimMember> running = running();
        if (running.isEmpty()) {
            clock.after(100 * Scheduler.MILLIS, () -> withAnyMember(action));
        } else {
            action.accept(clock.pick(running));
        }
    }

    /** Starts some members and waits for them to settle. */
    World grow(int count) {
        for (int i = 0; i < count; i++) {
            start();
        }
        settle();
        return this;
    }

    /** Ends a process, which the failure detector notices after a while. */
    void kill(SimMember member, long detectionNanos) {
        vanish(member, detectionNanos);
        watches.onExit(member);
    }

    /** Ends a process with its machine, so that nobody can tell it from one that is cut off. */
    void vanish(SimMember member, long detectionNanos) {
        note("end " + member);
        member.end();
        network.onExit(member);
        clock.after(detectionNanos, () -> views.remove(member));
    }

    void leave(SimMember member) {
        note("leave " + member);
        member.leaving = true;
        member.run(
                SimMember.CONTROL_LANE,
                () -> member.cluster.leave(
                        () -> member.later(clock.upTo(100 * Scheduler.MILLIS), () -> kill(member, latencyNanos))));
    }

    /** Whether all running members have the same table, of just themselves, and call it safe. */
    boolean isSafe() {
        if (restarts != null && !restarts.areAllUp()) {
            return false;
        }
        List<SimMember> running = running();
        ClusterView first = running.get(0).cluster.view();
        for (SimMember member : running) {
            ClusterView view = member.cluster.view();
            if (member.paused
                    || member.leaving
                    || view == null
                    || !member.cluster.stats().safe()
                    || view.partitionTableVersion() != first.partitionTableVersion()
                    || !view.clusterId().equals(first.clusterId())
                    || view.members().size() != running.size()
                    || !first.members().contains(member.cluster.self())) {
                return false;
            }
        }
        return true;
    }

    void settle() {
        if (!clock.runUntil(this::isSafe, 120 * Scheduler.SECONDS)) {
            throw new AssertionError("The cluster did not settle: "
                    + running().stream()
                            .map(m -> m + " " + m.cluster.stats() + " " + m.cluster.outage() + "\n")
                            .toList());
        }
    }

    /** Checks that each replica holds just what its owner does, of the maps that it should, and nothing is in flight. */
    void checkReplicas() {
        List<SimMember> running = running();
        ClusterView view = running.get(0).cluster.view();
        for (int p = 0; p < settings.partitionCount(); p++) {
            SimMember owner = memberOn(view.owners().get(p).node());
            List<Integer> roles = new ArrayList<>();
            for (SimMember member : running) {
                int role = member.store.role(p);
                Map<Integer, Integer> held = member.store.entries(p);
                Map<Integer, Integer> expected = role < 0 ? new HashMap<>() : owner.store.entries(p);
                expected.keySet().removeIf(key -> mapOf(key).total() < role);
                if (!held.equals(expected)) {
                    throw new AssertionError("Replicas differ: " + member + " is replica " + role + " of " + p
                            + " with " + held + ", not " + expected);
                }
                if (role >= 0) {
                    roles.add(role);
                }
            }
            Collections.sort(roles);
            assertThat(roles)
                    .isEqualTo(IntStream.range(0, Math.min(backupCount() + 1, running.size()))
                            .boxed()
                            .toList());
        }
        for (SimMember member : running) {
            assertThat(member.cluster.stats().replicationLagBytes())
                    .as("window of %s", member)
                    .isZero();
            assertThat(member.engine.store().hashSeed()).isEqualTo(view.hashSeed());
        }
    }
}
