package io.filbert.cluster.replication;

import io.filbert.cluster.table.ClusterMember;

/** What this member knows about another process of its table. */
public final class Peer {
    public volatile ClusterMember member;

    /** The peer's credit, from its latest acknowledgement or ping. */
    volatile long freeBytes = Long.MAX_VALUE;

    /** What the peer asks the owners of its backups to evict, from the same messages. */
    volatile long shortBytes;

    /** What all owners together may have on its way to the peer, from the same messages. */
    volatile long allowanceBytes;

    /** Rises when messages to the peer may have been lost. Pings carry it, since only the sender can know. */
    public volatile long lastReset;

    /** The latest {@code lastReset} in the peer's pings. Control thread only. */
    long lastResetHeard;

    // When the peer began to work out the figures above, by its own clock. Guarded by this.
    private boolean heardOfRoom;
    private long roomNanos;

    Peer(ClusterMember member) {
        this.member = member;
    }

    /** Pings and each link's acknowledgements overtake each other, and older figures would offer room that is spent. */
    synchronized void onRoom(long sentNanos, long free, long wanted, long allowance) {
        if (!heardOfRoom || sentNanos - roomNanos >= 0) {
            heardOfRoom = true;
            roomNanos = sentNanos;
            freeBytes = free;
            shortBytes = wanted;
            allowanceBytes = allowance;
        }
    }
}
