package io.filbert.persistence;

import io.filbert.cluster.port.ReplicaMark;
import org.jspecify.annotations.Nullable;

/** How far the log has got with one partition. Guarded by the partition's lock. */
final class PartitionLog {
    final int id;
    final Lane lane;

    /** The number of the last section that anybody may wait for, and of the last such section that is done. */
    long ticket;

    long doneTicket;

    /** What the next effect will stand for. */
    long nextPosition;

    /** What the last effect or mark stood for. A section ends with it, rather than each record having its own. */
    long position;

    /** The mark and the position that a reader of the log would have by now. */
    ReplicaMark mark = ReplicaMark.NONE;

    long writtenPosition;

    /** Why the mark is suspect, if it is. */
    @Nullable
    String damage;

    /** Whether the mark is still the one that a crash has left, which no clean stop can vouch for. */
    boolean survivedCrash;

    /** Whether it has changed without an effect since its last complete copy began. */
    boolean outdated;

    /** Whether a full disk has kept a touch out of the log. The syncing thread takes it back without the lock. */
    volatile boolean lacksTouches;

    PartitionLog(int id, Lane lane) {
        this.id = id;
        this.lane = lane;
    }

    boolean isSuspect() {
        return mark.position() == ReplicaMark.SUSPECT;
    }

    /** The last mark with the last position. Only another mark ends a suspicion. */
    ReplicaMark current() {
        return isSuspect() ? mark : new ReplicaMark(mark.epoch(), position, mark.index());
    }

    void setMark(ReplicaMark newMark) {
        mark = newMark;
        nextPosition = newMark.position();
        position = nextPosition;
        writtenPosition = nextPosition;
    }
}
