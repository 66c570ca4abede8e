package io.filbert.cluster.table;

import java.util.UUID;

/**
 * A replica's request to change a partition's row. It is repeated until the epoch changes, and means nothing after.
 *
 * @param member the one that the report is about
 * @param position for {@link Kind#MOVED}, the sequence number at which the partition is frozen
 */
public record ReplicaReport(int partition, int epoch, Kind kind, UUID member, long position) {
    public enum Kind {
        /** Every replica and learner has everything, and the owner has stopped for the rest of this epoch. */
        MOVED,
        /** A copy lost a message, or it or an inspection stalled. */
        COPY_FAILED,
        /** A learner cannot store what it is sent. */
        NO_ROOM,
        /** A backup has acknowledged nothing for the failure time-out. */
        SILENT
    }
}
