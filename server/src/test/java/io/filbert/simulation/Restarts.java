package io.filbert.simulation;

import io.filbert.catalog.Durability;
import io.filbert.persistence.log.Log;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.persistence.sim.SimDisk;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The hosts of a cluster with persistence, and the faults of their processes and disks. It starts each process again some
 * time after its end, at a new address, as a supervisor would. It also records what the maps may have lost.
 */
final class Restarts {
    private static final long MILLIS = Scheduler.MILLIS;
    private static final long SECONDS = Scheduler.SECONDS;
    private static final long MAX_LEAVE_NANOS = 20 * SECONDS;

    /** One that is taken out is not started again. */
    final List<SimHost> hosts = new ArrayList<>();

    /** When entries that are only in memory may have been lost. */
    final List<Long> endNanos = new ArrayList<>();

    // How long a host stays down.
    long minDownNanos;
    long maxDownNanos = 4 * SECONDS;

    /** Whether recoveries crash too. */
    boolean interruptsRecovery;

    /** Whether a crash in an I/O of one host cuts the power of all. */
    boolean sharesPower;

    /** Whether a partition may have no whole copy but on a damaged disk, so that an operator has to accept that. */
    boolean expectsRefusal;

    /** Whether most clean stops leave an image beside the log. */
    boolean keepsImages;

    /** Whether all leave one, and there is no log. */
    boolean hasImagesOnly;

    // What has happened.
    int imagesAttached;
    boolean lostPower;
    boolean acceptedDamage;
    int damageFound;
    int overdueLeaves;
    int crashesInRecovery;
    long compactions;

    private int hostCount;
    private final World world;
    private final Scheduler clock;
    private final Set<SimHost> toDamage = new HashSet<>();

    Restarts(World world) {
        this.world = world;
        clock = world.clock;
    }

    SimHost addHost() {
        SimHost host = new SimHost(clock, hostCount++);
        hosts.add(host);
        boot(host, false);
        return host;
    }

    /** Whether the disks alone should have kept every acknowledged write to a map. */
    boolean keeps(World.MapKind map) {
        return hasImagesOnly
                || (!acceptedDamage
                        && (map.durability() == Durability.SYNCED
                                || (map.durability() == Durability.WRITTEN && !lostPower)));
    }

    boolean areAllUp() {
        return hosts.stream().allMatch(SimHost::isUp);
    }

    /** Runs what uses a host's disk, and ends the process if that crashes or fails. */
    void guard(SimHost host, Runnable action) {
        try {
            action.run();
        } catch (SimDisk.Crash crash) {
            world.note(host + " crashes in an I/O");
            end(host, host.losesPower || sharesPower);
            if (sharesPower) {
                hosts.stream().filter(SimHost::isUp).forEach(other -> end(other, true));
            }
        } catch (UncheckedIOException | PersistenceException failure) {
            world.note(host + " stops: " + failure.getMessage());
            if (!host.hasFaultyDisk) {
                throw new AssertionError(host + " has stopped for no reason: " + failure.getMessage(), failure);
            }
            end(host, false);
        }
    }

    /** Kills the process or cuts the power, now or at one of the next I/Os. */
    void crash(SimHost host, boolean losesPower) {
        host.losesPower = losesPower;
        SimMember member = host.member;
        boolean atIo = clock.chance(0.5);
        if (atIo) {
            host.disk.crashAtIo(clock.between(1, 12));
        }
        clock.after(clock.upTo(atIo ? 500 * MILLIS : 3 * world.latencyNanos), () -> {
            if (member.alive) {
                end(host, losesPower);
            }
        });
    }

    /** Ends all processes at one moment, or nearly so. */
    void crashAll(boolean losesPower) {
        world.note(losesPower ? "cut all power" : "kill all");
        boolean atOnce = clock.chance(0.5);
        for (SimHost host : hosts) {
            if (host.isUp() && atOnce) {
                end(host, losesPower);
            } else if (host.isUp()) {
                crash(host, losesPower);
            }
        }
    }

    /** Stops a member as SIGTERM does. */
    void stop(SimHost host) {
        SimMember member = host.member;
        world.note("stop " + member);
        member.leaving = true;
        Runnable exit = () -> {
            member.cluster.stop();
            guard(host, () -> {
                member.storage.close();
                end(host, false);
            });
        };
        Runnable left = () -> member.later(clock.upTo(100 * MILLIS), exit);
        boolean terminates = hasImagesOnly && clock.chance(0.3);
        member.run(
                SimMember.CONTROL_LANE,
                terminates ? () -> member.cluster.announceStop(left) : () -> member.cluster.leave(left));
        member.later(MAX_LEAVE_NANOS, () -> {
            world.note(member + " has waited too long to leave");
            overdueLeaves++;
            exit.run();
        });
    }

    void stopAll() {
        for (SimHost host : hosts) {
            SimMember member = host.member;
            clock.after(clock.upTo(300 * MILLIS), () -> {
                if (member != null && member.alive && !member.leaving) {
                    stop(host);
                }
            });
        }
    }

    /** Flips some bits on the disk when its process has ended. */
    void damageWhenDown(SimHost host) {
        toDamage.add(host);
    }

    void stall(SimHost host, long nanos) {
        boolean ofLog = clock.chance(0.7);
        world.note("stall the " + (ofLog ? "log" : "state") + " of " + host + " for " + nanos / MILLIS + " ms");
        if (ofLog) {
            host.logStallEndNanos = clock.now() + nanos;
        } else {
            host.stateStallEndNanos = clock.now() + nanos;
        }
    }

    /** Another program takes nearly all the room for a while. */
    void fill(SimHost host, long nanos) {
        world.note("fill the disk of " + host + " for " + nanos / MILLIS + " ms");
        host.hasFaultyDisk = true;
        host.disk.setCapacity(host.disk.usedBytes() + clock.upTo(clock.pick(List.of(500L, 10_000L, 80_000L))));
        clock.after(nanos, () -> host.disk.setCapacity(Long.MAX_VALUE / 4));
    }

    void failSyncs(SimHost host) {
        world.note("fail the syncs of " + host);
        host.hasFaultyDisk = true;
        host.disk.failSyncs(true);
        clock.after(SECONDS + clock.upTo(3 * SECONDS), () -> host.disk.failSyncs(false));
    }

    /** A refused member exits. */
    void onRefused(SimHost host, String reason) {
        world.note(host + " is refused: " + reason);
        if (!expectsRefusal || !reason.contains("--accept-damage")) {
            throw new AssertionError(host + " is refused: " + reason);
        }
        host.acceptsDamage = true;
        acceptedDamage = true;
        host.member.later(0, () -> end(host, false));
    }

    void end(SimHost host, boolean losesPower) {
        if (losesPower) {
            world.note("cut the power of " + host);
            lostPower = true;
            host.disk.cutPower();
        } else {
            host.disk.kill();
        }
        if (host.isUp()) {
            compactions += host.member.storage.journal.compactions();
            endNanos.add(clock.now());
            if (losesPower) {
                world.vanish(host.member, clock.upTo(clock.chance(0.8) ? 2 * SECONDS : 10 * SECONDS));
            } else {
                world.kill(host.member, clock.upTo(clock.chance(0.5) ? world.latencyNanos : 2 * SECONDS));
            }
        }
        if (toDamage.remove(host)) {
            for (int flips = clock.between(1, 6); flips > 0; flips--) {
                world.note("flip a bit in " + host.disk.flipRandomBit(".log") + " of " + host);
            }
            host.disk.flipRandomBit(clock.pick(List.of("anchor", "state")));
        }
        host.logStallEndNanos = 0;
        host.stateStallEndNanos = 0;
        clock.after(minDownNanos + clock.upTo(clock.chance(0.3) ? 300 * MILLIS : maxDownNanos), () -> restart(host));
    }

    private void restart(SimHost host) {
        if (!hosts.contains(host)) {
            return;
        }
        // As a real one waits for its seeds, rather than found a cluster of its own.
        if (!host.joined && !world.views.hasJoinedMember()) {
            clock.after(SECONDS, () -> restart(host));
            return;
        }
        if (interruptsRecovery && clock.chance(0.3)) {
            host.losesPower = lostPower && clock.chance(0.5);
            host.disk.crashAtIo(clock.between(1, 20));
        }
        boot(host, host.joined && clock.chance(0.3));
        crashesInRecovery += host.isUp() ? 0 : 1;
        host.disk.crashAtIo(Integer.MAX_VALUE);
    }

    /** A process that is {@code alone} finds the others only after a while. */
    private void boot(SimHost host, boolean alone) {
        guard(host, () -> {
            Log log = Log.open(host.disk, world.settings.partitionCount(), SimStorage.SEGMENT_BYTES, clock.random);
            SimMember member = world.launch(world.settings, host, log);
            host.member = member;
            member.store.shortOfRoomChance = clock.chance(0.2) ? 0.02 : 0;
            member.storage.recover();
            world.views.add(member, alone);
            if (alone) {
                clock.after(clock.upTo(3 * SECONDS), () -> world.views.merge(List.of(member)));
            }
        });
    }
}
