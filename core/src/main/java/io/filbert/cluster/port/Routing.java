package io.filbert.cluster.port;

import io.filbert.catalog.Protection;
import io.filbert.catalog.Replication;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.Standing;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a keyed request asks of the cluster. Every method is called under the partition's lock.
 *
 * <p>A request makes these calls without releasing the lock: {@link #route}; for a write {@link #admit}, the change
 * itself, and {@link #append} if {@link #hasReceivers}; then {@link #isCommitted}, or else {@link #awaitCommit}. Every
 * change on an owner needs {@link Route#SERVE} in the same hold of the lock.
 *
 * <p>Callbacks run under the partition's lock, on any thread. They must only hand work over.
 */
public interface Routing {
    /** Where a keyed request goes. */
    enum Route {
        SERVE,
        /** Park it and call {@link #awaitChange}. */
        WAIT,
        FORWARD,
        /** It has waited long enough for missing members. {@link #outage} says which. */
        REFUSE
    }

    /** Whether a write may be applied. */
    enum Admission {
        GO,
        /** Park it and call {@link #awaitChange}. */
        WAIT,
        /** A backup has no room for it. */
        NO_ROOM
    }

    /** A held reply. It is either committed or abandoned, in the order of registration within a partition. */
    interface CommitWaiter {
        /**
         * Check split-brain protection again here, and treat a refusal as {@link #abandoned}: a side that goes on commits
         * what is pending by dropping the backups that it cannot reach.
         */
        void committed();

        /** The member was dropped, and what the request did or saw may or may not survive. */
        void abandoned();

        /** The member has begun to refuse calls, and it may be long until it knows more. Either end still follows. */
        default void cutOff() {}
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

    /** Routes a request. {@code nowNanos} is a reading of the clock taken at any time after the request arrived. */
    Route route(int partition, long nowNanos);

    /**
     * Asks whether a write may be applied. Nothing need follow a {@code GO}.
     *
     * @param bytes about the room that the write takes on a backup; 0 for a removal, which is never refused
     */
    Admission admit(int partition, int bytes, Replication replication);

    /**
     * The most that one of a partition's first backups asks its owners to evict, or lacks for a write of so many bytes.
     * Call it after {@link Route#SERVE}.
     */
    long backupShortBytes(int partition, int totalBackups, int writeBytes);

    /** Whether anybody needs the effects of a map that is so replicated. If not, skip {@link #append}. */
    boolean hasReceivers(int partition, Replication replication);

    /** Replicates an effect that has been applied here. The array is kept and must not change. Never refuses. */
    void append(int partition, byte[] effect, Replication replication);

    /** Whether everything that the partition has applied is committed, so that a reply may leave at once. */
    boolean isCommitted(int partition);

    /** Waits for everything that the partition has applied so far. Call it only if {@link #isCommitted} is false. */
    void awaitCommit(int partition, CommitWaiter waiter);

    /** Runs the callback once, when a parked request is worth another try: at the latest on the next tick. */
    void awaitChange(int partition, Runnable callback);

    /** Sends a request to the owner, after {@link Route#FORWARD}. The array is kept and must not change. */
    void forward(int partition, byte[] request, ForwardCallback callback);

    /** What is not served for want of members, if anything. */
    @Nullable
    Outage outage();

    /** The size to check a map's split-brain protection against, after {@link Route#SERVE}. One field read. */
    int memberCount();

    /** That of the table under which {@link Route#SERVE} was answered, or of a later one. */
    Standing standing();

    /** Whether an object that needs so many members, or {@link Protection#MAJORITY}, may be served. */
    default boolean meets(int minimumMembers) {
        return memberCount() >= minimumMembers
                || (minimumMembers == Protection.MAJORITY && standing().hasMajority());
    }
}
