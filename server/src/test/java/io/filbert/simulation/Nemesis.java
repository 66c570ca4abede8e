package io.filbert.simulation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Injects faults, within what the design promises to survive: no more members die between two moments of safety than
 * there are backups. A member that is dropped for a pause or a cut counts as dead. Where only a majority serves, any
 * number of members may be cut off.
 */
final class Nemesis {
    private static final long MILLIS = Scheduler.MILLIS;
    private static final long SECONDS = Scheduler.SECONDS;

    private final World world;
    private final Scheduler clock;
    private final Scenario scenario;
    private final Set<SimMember> afflicted = new HashSet<>();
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
        return scenario == Scenario.SPLITS ? 1 : mostDeaths;
    }

    /** Injects faults for a while, then waits until the last has ended. */
    void run(long durationNanos) {
        long endNanos = clock.now() + durationNanos;
        while (clock.now() < endNanos) {
            if (clock.now() > calmFromNanos && world.isSafe()) {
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
        clock.runFor(Math.max(0, calmFromNanos - clock.now()));
    }

    private void lastsUntil(long fromNowNanos) {
        calmFromNanos = Math.max(calmFromNanos, clock.now() + fromNowNanos + 500 * MILLIS);
    }

    /** Faults too short to get anybody dropped. */
    private void annoy() {
        SimMember one = clock.pick(world.running());
        SimMember other = clock.pick(world.running());
        long nanos = clock.upTo(clock.chance(0.7) ? 300 * MILLIS : 2500 * MILLIS);
        int dice = clock.between(0, 4);
        if (dice == 0 && !one.paused && !afflicted.contains(one)) {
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
        }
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
        if (world.running().size() <= scenario.maxMembers) {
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
