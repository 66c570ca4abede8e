package io.filbert.cluster;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's cluster logic. Its methods come in three groups: those called under a partition's lock, those called on
 * the control thread without a lock, and those for any thread.
 *
 * <p>A keyed request makes these calls without releasing the lock: {@link #route}; for a write {@link #admit}, the
 * change itself, and {@link #append} if {@link #hasReceivers}; then {@link #isCommitted}, or else {@link #awaitCommit}.
 * Every change on an owner, expiry and eviction included, needs {@link Route#SERVE} in the same hold of the lock.
 *
 * <p>Callbacks that belong to a partition run under its lock, on any thread. They must only hand work over: they may
 * not take another shard's lock or call back into the cluster, except to answer a {@link Calls.Reply}.
 */
public interface Cluster {
    /** How often {@link #tick} should be called. */
    long TICK_MILLIS = 25;

    /** Where a keyed request goes. */
    enum Route {
        SERVE,
        /** Park it and call {@link #awaitChange}. */
        WAIT,
        FORWARD
    }

    /** Whether a write may be applied. */
    enum Admission {
        GO,
        /** Park it and call {@link #awaitChange}. */
        WAIT,
        /** A backup has no room for it. */
        NO_ROOM
    }

    /** A held reply. Exactly one method is called, in the order of registration within a partition. */
    interface CommitWaiter {
        void committed();

        /** The member was dropped, and what the request did or saw may or may not survive. */
        void abandoned();
    }

    /** The end of a forwarded call. Exactly one method is called, possibly before {@link #forward} returns. */
    interface ForwardCallback {
        /** The buffer is valid during the call only. */
        void answered(ByteBuffer response);

        /** The request had no effect. Route it again after {@link #awaitChange}, which may be called from here. */
        void notExecuted();

        /** The request may have taken effect, or may yet. Only a read may be sent again. */
        void unknown();
    }

    /** Takes the messages of one incoming connection, on one thread at a time and without a lock. */
    interface PeerReader {
        /** Takes one whole message, between position and limit, of a big-endian buffer that is not kept. */
        void onMessage(ByteBuffer message);

        /** Sends the acknowledgements for the messages so far. Call it after each read from the socket. */
        void endOfBatch();
    }

    // Under the partition's lock.

    /** Routes a request. {@code nowNanos} is a reading of the clock taken at any time after the request arrived. */
    Route route(int partition, long nowNanos);

    /**
     * Asks whether a write may be applied. Nothing need follow a {@code GO}.
     *
     * @param bytes about the room that the write takes on a backup; 0 for a removal, which is never refused
     */
    Admission admit(int partition, int bytes, int syncBackups, int asyncBackups);

    /** Whether anybody needs the effects of a map with this backup total. If not, skip {@link #append}. */
    boolean hasReceivers(int partition, int totalBackups);

    /** Replicates an effect that has been applied here. The array is kept and must not change. Never refuses. */
    void append(int partition, byte[] effect, int syncBackups, int asyncBackups);

    /** Whether everything that the partition has applied is committed, so that a reply may leave at once. */
    boolean isCommitted(int partition);

    /** Waits for everything that the partition has applied so far. Call it only if {@link #isCommitted} is false. */
    void awaitCommit(int partition, CommitWaiter waiter);

    /** Runs the callback once, when a parked request is worth another try: at the latest on the next tick. */
    void awaitChange(int partition, Runnable callback);

    /** Sends a request to the owner, after {@link Route#FORWARD}. The array is kept and must not change. */
    void forward(int partition, byte[] request, ForwardCallback callback);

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

    /** The size to check a map's split-brain protection against, after {@link Route#SERVE}. One field read. */
    int memberCount();

    ClusterStats stats();
}
