package io.filbert.cluster;

/** What this member knows about another process of its table. */
final class Peer {
    volatile ClusterMember member;

    /** The peer's credit, from its latest acknowledgement or ping. */
    volatile long freeBytes = Long.MAX_VALUE;

    /** What the peer asks the owners of its backups to evict, from the same messages. */
    volatile long shortBytes;

    /** Rises when messages to the peer may have been lost. Pings carry it, since only the sender can know. */
    volatile long lastReset;

    /** The latest {@code lastReset} in the peer's pings. Control thread only. */
    long lastResetHeard;

    Peer(ClusterMember member) {
        this.member = member;
    }
}
