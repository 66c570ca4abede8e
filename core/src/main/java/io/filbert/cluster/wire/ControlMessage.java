package io.filbert.cluster.wire;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.CatalogUpdate;
import io.filbert.catalog.MemberOffer;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.wire.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What control threads say to each other. Any message may be lost or repeated, so senders repeat until answered. */
public sealed interface ControlMessage {
    /** From a coordinator that starts a term. */
    @Tag(1)
    record Prepare(long term, int highestVersion) implements ControlMessage {}

    /**
     * The answer to {@link Prepare}: the member refuses lower terms from now on.
     *
     * @param quorum whose votes a successor of the accepted table needs
     * @param bothSides its file says that both sides of a split serve
     * @param inDoubt it may have been dropped without knowing
     * @param merging it has lost a merge and is giving its entries away
     * @param catalog a snapshot, as of the accepted table
     * @param restarted it has its tables from its disk, and has put none in force since
     */
    @Tag(2)
    record Promise(
            ClusterMember member,
            Status status,
            @Nullable PartitionTable accepted,
            Quorum quorum,
            int highestVersion,
            boolean bothSides,
            boolean inDoubt,
            boolean merging,
            long heldBytes,
            MemberOffer offer,
            CatalogUpdate catalog,
            long largestEntryBytes,
            boolean restarted,
            List<StoredCopy> copies)
            implements ControlMessage {}

    /** To a member whose side may not go on without the members named. */
    @Tag(3)
    record NoQuorum(long term, List<ClusterMember> missing) implements ControlMessage {}

    /**
     * A table to accept. The first of a term carries the quorum that it had to meet, which still binds its members until
     * it is committed, and a snapshot of the catalog. A later one may carry an update.
     *
     * @param largestEntryBytes in the first of a term, the largest of those that were promised
     */
    @Tag(4)
    record Propose(
            PartitionTable table, Quorum quorum, @Nullable CatalogUpdate catalog, long largestEntryBytes)
            implements ControlMessage {}

    /** Every member of that table has accepted it. */
    @Tag(5)
    record Commit(long term, int version) implements ControlMessage {}

    /** To a member of the view that a committed table leaves out: offer your entries to this table's owners. */
    @Tag(6)
    record Merge(PartitionTable winner) implements ControlMessage {}

    /**
     * All that a member has to tell its view's coordinator. Sent on each change and with each round of pings.
     *
     * @param promisedToReceiver false if another coordinator holds the promise for that term
     * @param acceptedVersion 0 unless a table of the promised term is accepted and the leases it ends are over
     * @param committedVersion 0 unless a table of the promised term is in force
     * @param deadNodes see {@code Cluster.onDeath}
     * @param acceptsLoss an operator has given up on the missing members
     * @param forGood it is leaving, and will not come back with its entries
     */
    @Tag(7)
    record Status(
            UUID id,
            long promisedTerm,
            boolean promisedToReceiver,
            int acceptedVersion,
            int committedVersion,
            boolean leaving,
            List<UUID> deadNodes,
            boolean acceptsLoss,
            List<ReplicaReport> reports,
            boolean forGood)
            implements ControlMessage {}

    /**
     * Asks for a lease.
     *
     * @param version of the table under which the sender would serve
     * @param retired the sender will never serve again, so nobody need wait for its lease
     * @param lastReset rises whenever the sender may have lost peer messages to the receiver
     */
    @Tag(8)
    record Ping(
            UUID id,
            int version,
            long sentNanos,
            boolean retired,
            long freeBytes,
            long shortBytes,
            long allowanceBytes,
            long lastReset)
            implements ControlMessage {}

    /** Grants a lease to the member {@code to}, or tells it that it has been dropped. */
    @Tag(9)
    record Pong(UUID id, UUID to, long sentNanos, boolean granted) implements ControlMessage {}

    /** To the coordinator. */
    @Tag(10)
    record CatalogQuestion(long call, CatalogRequest request) implements ControlMessage {}

    /** The answer to {@link CatalogQuestion}: every member has the outcome in force. */
    @Tag(11)
    record CatalogReply(long call, CatalogAnswer answer) implements ControlMessage {}

    /** How a merge offer ended; {@code APPLIED} also means committed. */
    @Tag(12)
    record OfferResult(long offer, Replicas.Result result) implements ControlMessage {}

    /** To the coordinator, from an operator. It is ignored unless every member speaks that wire level. */
    @Tag(13)
    record RaiseLevel(int level) implements ControlMessage {}

    /** To a restarted member that cannot take part with the directory that it has. */
    @Tag(14)
    record Refuse(long term, Reason reason) implements ControlMessage {
        public enum Reason {
            OTHER_CLUSTER,
            COPIED,
            DAMAGED
        }
    }
}
