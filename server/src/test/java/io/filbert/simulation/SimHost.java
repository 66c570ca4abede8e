package io.filbert.simulation;

import io.filbert.persistence.sim.SimDisk;
import java.util.List;

/** What outlives the processes of a member with persistence: its disk, and how the next one is started. */
final class SimHost {
    private static final int SECTOR_BYTES = 128;

    final int number;
    SimDisk disk;

    /** The longest that the disk usually takes. */
    final long latencyNanos;

    /** The latest process, which may have ended. It is null until one has opened the log. */
    SimMember member;

    /** Whether any process has been part of the cluster, so that the next one founds none. */
    boolean joined;

    boolean acceptsDamage;

    /** Null unless the last process has sealed one. */
    SimImage image;

    /** Whether the disk has been full or has failed, which excuses a process that stops. */
    boolean hasFaultyDisk;

    /** Whether a crash at a chosen I/O is a power cut. */
    boolean losesPower;

    // The disk holds the log's writes, or the state's, back until then.
    long logStallEndNanos;
    long stateStallEndNanos;

    SimHost(Scheduler clock, int number) {
        this.number = number;
        disk = new SimDisk(clock.random.nextLong(), SECTOR_BYTES);
        latencyNanos = clock.pick(List.of(1L, 5L, 40L)) * Scheduler.MILLIS;
    }

    boolean isUp() {
        return member != null && member.alive;
    }

    @Override
    public String toString() {
        return "host " + number;
    }
}
