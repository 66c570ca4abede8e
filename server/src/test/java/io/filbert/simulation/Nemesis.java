package io.filbert.simulation;

import io.filbert.catalog.CatalogRequest;
import io.filbert.cluster.table.Outage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Injects faults, within what the design promises to survive: no more members die between two moments of safety than
 * there are backups. A member that is dropped for a pause or a cut counts as dead. Where only a majority serves, any
 * number of members may be cut off. With persistence, any number may die.
 */
final class Nemesis {
    private static final long MILLIS = Scheduler.MILLIS;
    private static final long SECONDS = Scheduler.SECONDS;

    private final World world;
    private final Scheduler clock;
    private final Scenario scenario;
    private final Set<SimMember> afflicted = new HashSet<>();
    private final Set<Integer> changedMaps = new HashSet<>();
    private boolean active = true;
    private long calmFromNanos;

    // Since the cluster was last safe.
    private int deaths;
    private int stayers;

    private int mostDeaths;

    Nemesis(World world, Scenario scenario) {
        this.world = world;
        this.clock = world.clock;
        this.scenario = scenario;
    }

    /** The most members that were dead at once. */
    int mostDeaths() {
        return switch (scenario) {
            case SPLITS -> 1;
            case SINGLE_RESTARTS, DELAYED_REBALANCING -> mostDeaths;
            default -> scenario.isPersistent() ? Integer.MAX_VALUE : mostDeaths;
        };
    }

    /** Injects faults for a while, then waits until the last has ended. */
    void run(long durationNanos) {
        long endNanos = clock.now() + durationNanos;
        while (clock.now() < endNanos) {
            if (isCalm()) {
                deaths = 0;
                stayers = world.running().size();
                afflicted.clear();
            }
            if (scenario.faults.isEmpty() || clock.chance(0.6)) {
                annoy();
            } else {
                inject(clock.pick(scenario.faults));
            }
            clock.runFor(clock.upTo(clock.chance(0.4) ? 20 * world.latencyNanos : 1500 * MILLIS));
        }
        active = false;
        if (world.restarts != null) {
            world.restarts.interruptsRecovery = false;
        }
        while (clock.now() < calmFromNanos && clock.now() < endNanos + 120 * SECONDS) {
            clock.runFor(calmFromNanos - clock.now());
        }
    }

    private void lastsUntil(long fromNowNanos) {
        calmFromNanos = Math.max(calmFromNanos, clock.now() + fromNowNanos + 500 * MILLIS);
    }

    /** Faults too short to get anybody dropped. */
    private void annoy() {
        if (world.running().isEmpty()) {
            return;
        }
        SimMember one = clock.pick(world.running());
        SimMember other = clock.pick(world.running());
        long nanos = clock.upTo(clock.chance(0.7) ? 300 * MILLIS : 2500 * MILLIS);
        int dice = clock.between(0, world.restarts == null ? 4 : 5);
        if (dice == 5) {
            world.restarts.stall(one.host, nanos);
        } else if (dice == 0 && !one.paused && !afflicted.contains(one)) {
            world.note("pause " + one + " for " + nanos / MILLIS + " ms");
            pause(one, nanos);
        } else if (dice == 1 && one != other) {
            world.note("cut data from " + one + " to " + other + " for " + nanos / MILLIS + " ms");
            world.network.cutData(one, other, nanos);
            lastsUntil(nanos - SECONDS);
        } else if (dice == 2 && one != other) {
            world.note("cut control from " + one + " to " + other + " for " + nanos / MILLIS + " ms");
            world.network.cutControl(one, other, nanos);
        } else if (one != other) {
            world.workload.burst(one, 10);
            clock.after(clock.upTo(2 * world.latencyNanos), () -> world.network.reset(one, other));
        }
    }

    private void pause(SimMember member, long nanos) {
        member.paused = true;
        clock.after(nanos, () -> {
            world.workload.burst(member, 10);
            clock.after(world.latencyNanos + 1, member::resume);
        });
    }

    private void inject(Scenario.Fault fault) {
        List<SimMember> healthy = world.running().stream()
                .filter(m -> !m.paused && !m.leaving && !afflicted.contains(m))
                .toList();
        if (healthy.isEmpty()) {
            return;
        }
        SimMember victim = clock.pick(healthy);
        switch (fault) {
            case JOIN -> join();
            case LEAVE -> leave(victim);
            case CRASH -> crash(victim);
            case CRASH_IN_CALM -> crashInCalm(victim);
            case CRASH_BEHIND_CUT -> crashBehindCut(victim);
            case CRASH_COORDINATOR_IN_MIGRATION -> crashCoordinatorInMigration();
            case LONG_PAUSE -> longPause(victim);
            case LONG_DATA_CUT -> longDataCut(victim, clock.pick(healthy));
            case ISOLATE_MINORITY -> isolateMinority(healthy);
            case SPLIT -> split(healthy);
            case DAMAGE_DISK -> victim.store.damage.spoilSome();
            case SQUEEZE_MEMORY -> squeezeMemory(victim);
            case RESTART_ONE -> restartOne(victim);
            case KILL_ANY, CUT_ANY -> restart(victim, fault == Scenario.Fault.CUT_ANY);
            case KILL_ALL, CUT_ALL -> restartAll(fault == Scenario.Fault.CUT_ALL);
            case KILL_ALL_IN_MIGRATION, CUT_ALL_IN_MIGRATION ->
                restartAllInMigration(victim, fault == Scenario.Fault.CUT_ALL_IN_MIGRATION);
            case STOP_ANY -> world.restarts.stop(victim.host);
            case STOP_ALL -> stopAll();
            case STOP_IN_CALM -> stopInCalm(victim);
            case FLIP_BITS -> flipBits(victim);
            case RETIRE, LOSE_DISK, LOSE_IN_OUTAGE -> lose(victim, fault);
            case CHANGE_BACKUPS -> changeBackups(clock.between(1, world.maps.size() - 1));
            case FILL_DISK -> fillDisk(victim);
            case FAIL_SYNCS -> failSyncs(victim);
        }
    }

    private void restartOne(SimMember member) {
        if (mayDie(1)) {
            countDeath(member);
            restart(member, clock.chance(0.5));
        }
    }

    private void restart(SimMember member, boolean losesPower) {
        afflicted.add(member);
        world.workload.burst(member, 10);
        world.restarts.crash(member.host, losesPower);
        lastsUntil(SECONDS);
    }

    /** Some disks are behind by then. The cluster gets a while to come back, which is not always enough. */
    private void restartAll(boolean losesPower) {
        for (SimMember member : world.running()) {
            if (clock.chance(0.6)) {
                world.restarts.stall(member.host, SECONDS);
            }
            world.workload.burst(member, 10);
        }
        clock.runFor(clock.upTo(clock.chance(0.5) ? 5 * world.latencyNanos : 800 * MILLIS));
        world.restarts.crashAll(losesPower);
        lastsUntil(SECONDS);
        clock.runFor(clock.upTo(8 * SECONDS));
    }

    private void restartAllInMigration(SimMember member, boolean losesPower) {
        boolean[] migrates = {false};
        world.onMigration = () -> migrates[0] = true;
        if (world.restarts.hosts.size() <= scenario.maxMembers) {
            join();
        } else {
            world.restarts.stop(member.host);
        }
        clock.runUntil(() -> migrates[0], 5 * SECONDS);
        if (clock.chance(0.5)) {
            world.restarts.hosts.get(world.restarts.hosts.size() - 1).logStallEndNanos = clock.now() + 2 * SECONDS;
        }
        restartAll(losesPower);
    }

    private void stopAll() {
        world.restarts.stopAll();
        lastsUntil(SECONDS);
        clock.runFor(clock.upTo(8 * SECONDS));
    }

    private void stopInCalm(SimMember member) {
        if (world.isSafe()) {
            world.restarts.stop(member.host);
        }
    }

    /** After a crash, damage to the last frames cannot be told from a torn tail. So only a backup makes up for that. */
    private void flipBits(SimMember member) {
        if (!isCalm()) {
            return;
        }
        Restarts restarts = world.restarts;
        restarts.damageWhenDown(member.host);
        int dice = clock.between(restarts.expectsRefusal ? 3 : 0, 4);
        switch (dice) {
            case 0 -> restart(member, clock.chance(0.5));
            case 1, 2 -> restartAll(dice == 1);
            case 3 -> restarts.stop(member.host);
            default -> stopAll();
        }
    }

    private void lose(SimMember member, Scenario.Fault how) {
        Restarts restarts = world.restarts;
        if (!isCalm() || restarts.hosts.size() < 3) {
            return;
        }
        world.note("lose " + member + " by " + how);
        restarts.hosts.remove(member.host);
        if (how == Scenario.Fault.RETIRE) {
            restarts.stop(member.host);
        } else if (how == Scenario.Fault.LOSE_DISK) {
            restarts.end(member.host, false);
            join();
        } else {
            restarts.end(member.host, false);
            restartAll(false);
            for (int i = 0; i < 200 && !world.isSafe(); i++) {
                world.withAnyMember(any -> acceptLoss(any, member));
                clock.runFor(500 * MILLIS);
            }
        }
        world.settle();
    }

    /** As an operator would, who waits until no other member is missing. */
    private static void acceptLoss(SimMember member, SimMember lost) {
        Outage outage = member.cluster.outage();
        if (outage != null && outage.missing().equals(List.of(lost.cluster.self()))) {
            member.run(SimMember.CONTROL_LANE, member.cluster::acceptLoss);
        }
    }

    private void changeBackups(int map) {
        if (changedMaps.add(map)) {
            World.MapKind kind = new World.MapKind(
                    clock.between(0, 2),
                    clock.between(0, 1),
                    world.maps.get(map).durability());
            world.note("change map " + map + " to " + kind);
            world.maps = new ArrayList<>(world.maps);
            world.maps.set(map, kind);
            addBlock(new CatalogRequest.AddBlock(World.nameOf(map), kind.toSettings()), new boolean[1]);
        }
    }

    /** Asks until a member has answered. */
    private void addBlock(CatalogRequest request, boolean[] added) {
        if (!added[0]) {
            lastsUntil(2 * SECONDS);
            world.withAnyMember(
                    member -> member.cluster.request(request, answer -> added[0] |= answer.refusal() == null));
            clock.after(SECONDS, () -> addBlock(request, added));
        }
    }

    private boolean isCalm() {
        return clock.now() > calmFromNanos && world.isSafe();
    }

    private void fillDisk(SimMember member) {
        long nanos = clock.upTo(12 * SECONDS);
        world.restarts.fill(member.host, nanos);
        lastsUntil(nanos);
    }

    private void failSyncs(SimMember member) {
        world.restarts.failSyncs(member.host);
        lastsUntil(4 * SECONDS);
    }

    private boolean mayDie(int count) {
        return deaths + count <= Math.min(world.backupCount(), stayers - 1);
    }

    /** Members that come back must not be able to give each other a lease: that would be a split. */
    private boolean mayVanish(int count) {
        return mayDie(count) && 2 * (deaths + count) <= stayers;
    }

    private void countDeath(SimMember member) {
        afflicted.add(member);
        mostDeaths = Math.max(mostDeaths, ++deaths);
    }

    private void join() {
        if (world.restarts != null) {
            // Without a running member it would found a cluster of its own.
            if (world.restarts.hosts.size() <= scenario.maxMembers && world.views.hasJoinedMember()) {
                world.start();
            }
        } else if (world.running().size() <= scenario.maxMembers) {
            SimMember joiner = world.start();
            if (scenario == Scenario.SHORT_OF_MEMORY) {
                squeezeMemory(joiner);
            }
        }
    }

    private void leave(SimMember member) {
        if (stayers - deaths >= 2 && (deaths == 0 || 2 * deaths < stayers)) {
            stayers--;
            world.leave(member);
        }
    }

    private void crash(SimMember member) {
        if (mayDie(1) && member.alive && !member.leaving && !afflicted.contains(member)) {
            countDeath(member);
            world.workload.burst(member, 10);
            long delayNanos = clock.upTo(3 * world.latencyNanos);
            clock.after(delayNanos, () -> world.kill(member, clock.upTo(2 * SECONDS)));
            lastsUntil(delayNanos);
            if (clock.chance(0.6)) {
                clock.after(clock.upTo(3 * SECONDS), () -> {
                    if (active) {
                        join();
                    }
                });
            }
        }
    }

    private void crashInCalm(SimMember member) {
        if (!afflicted.isEmpty() || !world.isSafe()) {
            return;
        }
        if (stayers >= 4 && clock.chance(0.5)) {
            countDeath(member);
            world.vanish(member, clock.upTo(10 * SECONDS));
        } else {
            crash(member);
        }
    }

    /** The member dies with writes that reached some of its backups, or none, and that may still arrive. */
    private void crashBehindCut(SimMember member) {
        if (mayDie(1)) {
            for (SimMember other : world.running()) {
                if (other != member && clock.chance(0.7)) {
                    world.network.cutData(member, other, clock.upTo(5 * SECONDS));
                }
            }
            world.workload.burst(member, 20);
            clock.runFor(clock.upTo(500 * MILLIS));
            crash(member);
            lastsUntil(4 * SECONDS);
        }
    }

    private void crashCoordinatorInMigration() {
        if (mayDie(1)) {
            join();
            world.onMigration = () -> {
                world.onMigration = () -> {};
                clock.after(clock.upTo(20 * world.latencyNanos), () -> {
                    if (active) {
                        world.views.coordinator().ifPresent(this::crash);
                    }
                });
            };
        }
    }

    /** On waking, the member keeps its old view or suspects everybody, until the views are merged. */
    private void longPause(SimMember member) {
        // One that has not joined yet would be a rival founder instead.
        if (mayVanish(1) && member.cluster.view() != null) {
            countDeath(member);
            long detectionNanos = 8 * SECONDS + clock.upTo(2 * SECONDS);
            long pauseNanos = detectionNanos + clock.upTo(clock.chance(0.3) ? 50 * world.latencyNanos : 5 * SECONDS);
            long mergeNanos = pauseNanos + clock.upTo(7 * SECONDS);
            world.note("pause " + member + " for " + pauseNanos / MILLIS + " ms");
            pause(member, pauseNanos);
            clock.after(detectionNanos, () -> world.views.separate(List.of(member), clock.chance(0.5)));
            clock.after(mergeNanos, () -> world.views.merge(List.of(member)));
            lastsUntil(mergeNanos);
        }
    }

    /** The failure detector sees nothing. Each is dropped as the other's backup, which costs a partition one replica. */
    private void longDataCut(SimMember from, SimMember to) {
        if (from != to && mayDie(1)) {
            countDeath(to);
            afflicted.add(from);
            long nanos = 9 * SECONDS + clock.upTo(5 * SECONDS);
            world.note("cut data from " + from + " to " + to + " for " + nanos / MILLIS + " ms");
            world.network.cutData(from, to, nanos);
            lastsUntil(nanos);
        }
    }

    private void isolateMinority(List<SimMember> healthy) {
        int count = clock.between(1, world.backupCount());
        if (mayVanish(count)) {
            List<SimMember> minority = sample(healthy, count);
            minority.forEach(this::countDeath);
            separate(minority);
        }
    }

    /** A member that has not joined yet would found a rival cluster, so each side has one that has. */
    private void split(List<SimMember> unafflicted) {
        List<SimMember> healthy =
                unafflicted.stream().filter(m -> m.cluster.view() != null).toList();
        if (healthy.size() >= 2) {
            List<SimMember> side = sample(healthy, clock.between(1, healthy.size() - 1));
            afflicted.addAll(side);
            separate(side);
        }
    }

    private List<SimMember> sample(List<SimMember> from, int count) {
        List<SimMember> sample = new ArrayList<>(from);
        while (sample.size() > count) {
            sample.remove(clock.pick(sample));
        }
        return sample;
    }

    /** Drops or rejects a side's packets in one direction or both, or only makes the failure detector believe so. */
    private void separate(List<SimMember> side) {
        boolean rejects = clock.chance(0.3);
        long detectionNanos = clock.upTo(rejects || clock.chance(0.3) ? SECONDS : 9 * SECONDS);
        long cutNanos = detectionNanos + clock.upTo(clock.pick(List.of(2, 8, 8, 15)) * SECONDS);
        long mergeNanos = cutNanos + clock.upTo(clock.chance(0.5) ? 0 : 3 * SECONDS);
        boolean outward = clock.chance(0.8);
        boolean inward = clock.chance(0.8);
        world.note("separate " + side + " for " + cutNanos / MILLIS + " ms, out " + outward + ", in " + inward
                + ", rejects " + rejects);
        for (SimMember inside : side) {
            for (SimMember outside : world.running()) {
                if (outward && !side.contains(outside)) {
                    cut(inside, outside, cutNanos, rejects);
                }
                if (inward && !side.contains(outside)) {
                    cut(outside, inside, cutNanos, rejects);
                }
            }
        }
        clock.after(detectionNanos, () -> world.views.separate(side, clock.chance(0.8)));
        clock.after(mergeNanos, () -> world.views.merge(side));
        lastsUntil(mergeNanos);
    }

    private void cut(SimMember from, SimMember to, long nanos, boolean rejects) {
        world.network.cutData(from, to, nanos);
        world.network.cutControl(from, to, nanos);
        if (rejects) {
            world.network.reject(from, to, nanos);
        }
    }

    private void squeezeMemory(SimMember member) {
        long nanos = clock.upTo(8 * SECONDS);
        member.store.capacityBytes = member.store.usedBytes() + clock.upTo(3000);
        member.store.reserveBytes = clock.upTo(2400);
        member.store.allowanceBytes = clock.upTo(3000);
        world.note("squeeze " + member + " for " + nanos / MILLIS + " ms");
        clock.after(nanos, () -> member.store.capacityBytes = SimReplicas.UNSQUEEZED);
        lastsUntil(nanos);
    }
}
