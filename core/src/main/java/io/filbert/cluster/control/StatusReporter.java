package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage.Status;
import io.filbert.cluster.wire.Mailbox;
import java.util.UUID;

/** Tells the view's coordinator how this member stands, which is also how it confirms a table. Control thread only. */
final class StatusReporter {
    private final Context context;
    private final Mailbox mailbox;
    private final GroupView group;
    private final Acceptor acceptor;
    private final Lease lease;
    private final Outages outages;
    private final DataPlane data;
    private final Handover handover;
    private final StateKeeper keeper;

    /** An accepted table is waiting for leases to end, or for the disk, before it is confirmed. */
    private boolean confirmationDue;

    StatusReporter(
            Context context,
            Mailbox mailbox,
            GroupView group,
            Acceptor acceptor,
            Lease lease,
            Outages outages,
            DataPlane data,
            Handover handover,
            StateKeeper keeper) {
        this.keeper = keeper;
        this.context = context;
        this.mailbox = mailbox;
        this.group = group;
        this.acceptor = acceptor;
        this.lease = lease;
        this.outages = outages;
        this.data = data;
        this.handover = handover;
    }

    void send() {
        UUID coordinator = group.coordinator();
        if (coordinator != null) {
            mailbox.send(coordinator, statusFor(coordinator));
        }
    }

    void confirmIfDue() {
        if (confirmationDue && canConfirm()) {
            send();
        }
    }

    Status statusFor(UUID coordinator) {
        confirmationDue = !canConfirm();
        if (!confirmationDue && !acceptor.hasPromised(context.self.node(), acceptor.promisedTerm())) {
            acceptor.confirm();
        }
        return new Status(
                context.self.id(),
                acceptor.promisedTerm(),
                acceptor.hasPromised(coordinator, acceptor.promisedTerm()),
                confirmationDue ? 0 : acceptor.versionInTerm(acceptor.accepted()),
                acceptor.versionInTerm(acceptor.committed()),
                handover.isLeaving(),
                outages.deadNodes(),
                outages.acceptsLoss(),
                data.reports(),
                handover.isForGood());
    }

    private boolean canConfirm() {
        PartitionTable accepted = acceptor.accepted();
        return keeper.isSaved()
                && (accepted == null
                        || accepted.version() != accepted.membersVersion()
                        || lease.hasReleased(accepted, outages.deadNodes(), context.nowNanos()));
    }
}
