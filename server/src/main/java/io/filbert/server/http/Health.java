package io.filbert.server.http;

/**
 * What the health routes say.
 *
 * @param ready whether clients should be sent here
 * @param safe whether a member could be lost now without losing data that has backups
 * @param migrationQueueSize partitions that are moving or still to move
 */
public record Health(NodeState state, boolean ready, boolean safe, int clusterSize, int migrationQueueSize) {

    /** Hazelcast's names. A member is {@code PASSIVE} while it hands its data over. */
    public enum NodeState {
        STARTING,
        ACTIVE,
        PASSIVE
    }
}
