package io.filbert.cluster.control;

import io.filbert.catalog.CatalogUpdate;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.ControlMessage.Propose;
import io.filbert.cluster.wire.Mailbox;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Answers the coordinator's requests for a promise, and its proposals, for the {@link Acceptor}. Control thread only. */
record Voter(
        Context context,
        Mailbox mailbox,
        Acceptor acceptor,
        Lease lease,
        DataPlane data,
        CatalogReplica catalog,
        Merger merger,
        StatusReporter reporter,
        StateKeeper keeper) {

    /** Returns false if the promise has to be saved first, and this called again then. */
    boolean onPrepare(UUID node, long term, OnSplit onSplit, long nowNanos) {
        if (term > acceptor.promisedTerm() && acceptor.retract()) {
            catalog.retract();
        }
        if (!acceptor.promise(node, term)) {
            reporter.send();
            return true;
        }
        if (!keeper.isSaved()) {
            return false;
        }
        mailbox.send(
                node,
                new Promise(
                        context.self,
                        reporter.statusFor(node),
                        acceptor.accepted(),
                        acceptor.quorum(),
                        acceptor.highestVersion(),
                        onSplit == OnSplit.BOTH_SIDES,
                        lease.isInDoubt(nowNanos),
                        merger.isActive(),
                        data.heldBytes(),
                        context.settings.offer(),
                        catalog.snapshot(),
                        context.store.largestEntryBytes(),
                        acceptor.isRestarted(),
                        data.storedCopies()));
        return true;
    }

    /** Says why a new process would fail as a backup in the proposed cluster, or returns null. */
    @Nullable
    String objectionTo(Propose propose) {
        // The level may have risen since the coordinator last heard from this process.
        int level = propose.table().level();
        if (!context.self.release().speaks(level)) {
            return "it is at wire level " + level + ", and this member runs " + context.self.release();
        }
        CatalogUpdate snapshot = propose.catalog();
        return snapshot == null || acceptor.hasVoted()
                ? null
                : context.settings.offer().shortfallFor(snapshot, propose.largestEntryBytes());
    }

    /** Accepts the table unless it is a repeat, and returns whether it is the first with its members. */
    boolean accept(Propose propose, long nowNanos) {
        PartitionTable table = propose.table();
        if (!acceptor.accept(table, propose.quorum())) {
            return false;
        }
        catalog.accept(propose.catalog());
        if (table.version() != table.membersVersion()) {
            return false;
        }
        context.ports.links().watch(table.term(), table.members());
        data.meet(table.members());
        lease.refresh(nowNanos);
        return true;
    }
}
