package io.filbert.cluster;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's cluster logic. Its methods come in three groups: those of {@link Routing}, called under a partition's
 * lock; those called on the control thread without a lock; and those for any thread.
 */
public interface Cluster extends Routing {
    /** Raised with any change to what members send each other, effects included. Only equal versions mix. */
    int WIRE_VERSION = 2;

    /** How often {@link #tick} should be called. */
    long TICK_MILLIS = 25;

    /** Takes the messages of one incoming connection, on one thread at a time and without a lock. */
    interface PeerReader {
        /** Takes one whole message, between position and limit, of a big-endian buffer that is not kept. */
        void onMessage(ByteBuffer message);

        /** Sends the acknowledgements for the messages so far. Call it after each read from the socket. */
        void endOfBatch();
    }

    // On the control thread, without a lock.

    /** Takes the failure detector's view: the nodes, this one included, coordinator first. */
    void onView(List<UUID> nodes);

    /** Takes a message from {@link Links#sendControl}. */
    void onControlMessage(UUID fromNode, byte[] message);

    /** Drives time-outs, pings and repeats. */
    void tick();

    /** Stores a schema on every member, then gives their ids to the callback, on the control thread. */
    void publishSchema(byte[] schema, Consumer<List<UUID>> callback);

    /** Raises the number of backups to keep, for a map that was configured after the start. */
    void raiseBackupCount(int backupCount);

    /**
     * Hands everything over, then runs the callback on the control thread: once this member holds nothing, or no
     * staying member is left. The member can still forward afterwards. The caller sets the deadline.
     */
    void leave(Runnable callback);

    // On any thread, with or without a lock.

    /** Makes the reader for a connection from another process. */
    PeerReader newReader(UUID fromNode);

    /** Says that messages to a process may have been lost, because a connection broke or could not be made. */
    void onLinkReset(UUID node);

    /** Says that the store has made what room it can after {@link Replicas.Result#SHORT_OF_ROOM}. */
    void onRoom();

    /** This member in its present life. */
    ClusterMember self();

    /** The view for clients, or null while this member has not joined. */
    @Nullable
    ClusterView view();

    /** Health and figures. */
    ClusterStats stats();
}
