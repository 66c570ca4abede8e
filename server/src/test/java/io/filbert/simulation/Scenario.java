package io.filbert.simulation;

import java.util.List;

/** A family of runs: the cluster's shape and the faults that it meets. Link resets and short stalls are in them all. */
enum Scenario {
    CRASHES(2, 6, 1, 3, Fault.CRASH, Fault.CRASH, Fault.JOIN, Fault.LEAVE),
    PAUSES(2, 5, 1, 2, Fault.LONG_PAUSE, Fault.LONG_PAUSE, Fault.CRASH, Fault.JOIN),
    ONE_WAY_CUTS(2, 5, 1, 2, Fault.LONG_DATA_CUT, Fault.CRASH_BEHIND_CUT, Fault.JOIN, Fault.LEAVE),
    COORDINATOR_DEATHS(
            3, 6, 1, 2, Fault.CRASH_COORDINATOR_IN_MIGRATION, Fault.CRASH_COORDINATOR_IN_MIGRATION, Fault.LEAVE),
    /** Any number of splits at once, after a crash or a pause too. Every map with a synchronous backup is checked. */
    SPLITS(2, 7, 1, 2, Fault.SPLIT, Fault.SPLIT, Fault.SPLIT, Fault.CRASH_IN_CALM, Fault.LONG_PAUSE, Fault.JOIN),
    /** Three or five members whose maps need a majority. */
    PROTECTED_SPLITS(3, 5, 1, 2, Fault.ISOLATE_MINORITY, Fault.ISOLATE_MINORITY, Fault.LONG_PAUSE),
    /** Both sides serve, so only keys that are written once are checked. */
    OPEN_SPLITS(2, 6, 0, 2, Fault.SPLIT),
    /** Each member founds a cluster and serves before it meets the others. */
    SIMULTANEOUS_STARTS(2, 5, 0, 2),
    ROLLING_RESTARTS(1, 4, 0, 1, Fault.LEAVE, Fault.JOIN),
    SHORT_OF_MEMORY(2, 4, 1, 2, Fault.SQUEEZE_MEMORY, Fault.SQUEEZE_MEMORY, Fault.JOIN, Fault.LEAVE),
    DAMAGED_DISKS(2, 4, 1, 2, Fault.DAMAGE_DISK, Fault.DAMAGE_DISK, Fault.JOIN, Fault.LEAVE),
    EVERYTHING(
            3,
            7,
            1,
            3,
            Fault.CRASH,
            Fault.LONG_PAUSE,
            Fault.LONG_DATA_CUT,
            Fault.CRASH_BEHIND_CUT,
            Fault.CRASH_COORDINATOR_IN_MIGRATION,
            Fault.JOIN,
            Fault.LEAVE),
    FIFTY_MEMBERS(
            50, 50, 1, 2, Fault.CRASH, Fault.LONG_PAUSE, Fault.CRASH_COORDINATOR_IN_MIGRATION, Fault.JOIN, Fault.LEAVE),

    // From here on the members have persistence, and each comes back after its end.
    /** No more members are down at once than there are backups, so maps with backups need no disk. */
    SINGLE_RESTARTS(2, 5, 1, 2, Fault.RESTART_ONE, Fault.RESTART_ONE, Fault.RESTART_ONE, Fault.JOIN),
    /** The page cache survives, so maps that are only written lose nothing. */
    KILLS(1, 5, 0, 2, Fault.KILL_ANY, Fault.KILL_ALL, Fault.KILL_ALL_IN_MIGRATION, Fault.JOIN),
    POWER_CUTS(1, 5, 0, 2, Fault.CUT_ANY, Fault.CUT_ALL, Fault.CUT_ALL_IN_MIGRATION, Fault.JOIN),
    CLEAN_STOPS(1, 4, 0, 2, Fault.STOP_ALL, Fault.STOP_ALL, Fault.STOP_ANY, Fault.JOIN),
    WARM_RESTARTS(1, 4, 0, 2, Fault.STOP_ALL, Fault.STOP_ANY, Fault.STOP_ANY, Fault.KILL_ANY, Fault.JOIN),
    /** Nothing is persisted, and yet every map keeps its entries. */
    IMAGES_WITHOUT_LOGS(1, 4, 0, 2, Fault.STOP_ALL, Fault.STOP_ANY, Fault.JOIN),
    DELAYED_REBALANCING(2, 4, 0, 2, Fault.STOP_IN_CALM),
    /** Members go for good, one at a time and with a backup of every map. */
    LOST_MEMBERS(3, 5, 1, 2, Fault.RETIRE, Fault.LOSE_DISK, Fault.LOSE_IN_OUTAGE, Fault.JOIN),
    CHANGING_BACKUPS(2, 4, 1, 2, Fault.CHANGE_BACKUPS, Fault.CUT_ANY, Fault.CUT_ALL, Fault.STOP_ANY),
    /** Members without persistence are replaced one at a time before the faults begin. */
    TURNING_PERSISTENCE_ON(1, 3, 0, 2, Fault.CUT_ALL),
    /** Both sides serve, so only keys that are written once are checked. */
    OPEN_RESTARTS(2, 4, 0, 2, Fault.KILL_ANY, Fault.KILL_ALL, Fault.SPLIT),
    BIT_FLIPS(1, 4, 0, 2, Fault.FLIP_BITS),
    FAILING_DISKS(1, 4, 0, 2, Fault.FILL_DISK, Fault.FILL_DISK, Fault.FAIL_SYNCS, Fault.KILL_ANY, Fault.JOIN),
    RESTARTS_AND_SPLITS(
            2,
            5,
            0,
            2,
            Fault.SPLIT,
            Fault.SPLIT,
            Fault.LONG_PAUSE,
            Fault.LONG_DATA_CUT,
            Fault.CUT_ANY,
            Fault.KILL_ANY,
            Fault.STOP_ANY,
            Fault.CUT_ALL,
            Fault.JOIN);

    enum Fault {
        JOIN,
        LEAVE,
        CRASH,
        /** The first fault since the cluster was safe. With four members or more, the machine may vanish too. */
        CRASH_IN_CALM,
        CRASH_BEHIND_CUT,
        CRASH_COORDINATOR_IN_MIGRATION,
        LONG_PAUSE,
        LONG_DATA_CUT,
        ISOLATE_MINORITY,
        SPLIT,
        DAMAGE_DISK,
        SQUEEZE_MEMORY,
        /** A kill or a power cut. */
        RESTART_ONE,
        KILL_ANY,
        KILL_ALL,
        KILL_ALL_IN_MIGRATION,
        CUT_ANY,
        CUT_ALL,
        CUT_ALL_IN_MIGRATION,
        STOP_ANY,
        STOP_ALL,
        STOP_IN_CALM,
        /** On one disk, while its member or all members are down. */
        FLIP_BITS,
        RETIRE,
        LOSE_DISK,
        /** All are killed and one never returns, so the operator accepts that. */
        LOSE_IN_OUTAGE,
        CHANGE_BACKUPS,
        FILL_DISK,
        FAIL_SYNCS
    }

    final int minMembers;
    final int maxMembers;
    final int minBackups;
    final int maxBackups;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<Fault> faults;

    Scenario(int minMembers, int maxMembers, int minBackups, int maxBackups, Fault... faults) {
        this.minMembers = minMembers;
        this.maxMembers = maxMembers;
        this.minBackups = minBackups;
        this.maxBackups = maxBackups;
        this.faults = List.of(faults);
    }

    boolean isPersistent() {
        return compareTo(SINGLE_RESTARTS) >= 0;
    }
}
