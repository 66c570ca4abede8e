package io.filbert.server.persistence;

import io.filbert.persistence.Replay;

/**
 * Recent figures of a member's persistence. Counts are since the start of the process.
 *
 * @param readBytes how far the recovery's present pass over the log has got, of {@code recoveryBytes}
 * @param loadedEntries those that the recovery has stored, including any that later records replace
 * @param logBytes what the directory's files take
 * @param liveBytes about what a fresh copy of all stored objects would take there
 * @param syncNanos the time of all the syncs together
 * @param compactions the partitions that have been copied into the log
 * @param diskFull whether writes that add data are refused
 */
public record PersistenceStats(
        Replay.Phase phase,
        long readBytes,
        long recoveryBytes,
        long loadedEntries,
        long logBytes,
        long liveBytes,
        long syncs,
        long syncNanos,
        long compactions,
        long compactedBytes,
        boolean diskFull) {}
