package io.filbert.cluster;

import io.filbert.cluster.ControlMessage.Commit;
import io.filbert.cluster.ControlMessage.Merge;
import io.filbert.cluster.ControlMessage.Prepare;
import io.filbert.cluster.ControlMessage.Promise;
import io.filbert.cluster.ControlMessage.Propose;
import io.filbert.cluster.ControlMessage.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Decides the tables while this process is first in its view. Control thread only.
 *
 * <p>Every view starts a term. The coordinator gathers a promise from each member of the view, builds on the winning
 * {@link Side}'s table, and then proposes one table at a time. It keeps nothing that a successor needs, so its death
 * needs no special case: an accepted table is found again, and members repeat their reports.
 */
final class Coordinator {
    private final Context context;
    private final Mailbox mailbox;
    private final Map<UUID, Promise> promises = new LinkedHashMap<>();
    private final Map<UUID, Status> statuses = new LinkedHashMap<>();
    private final Set<UUID> unconfirmed = new LinkedHashSet<>();

    /** Empty while another process coordinates. */
    private List<UUID> view = List.of();

    private long term;
    private List<UUID> losers = List.of();

    /** Null until every promise is in. */
    private @Nullable TableEditor editor;

    private @Nullable Propose proposal;
    private @Nullable PartitionTable committed;

    Coordinator(Context context, Mailbox mailbox) {
        this.context = context;
        this.mailbox = mailbox;
    }

    void onView(List<UUID> nodes, long promisedTerm) {
        view = nodes.get(0).equals(context.self.node()) ? nodes : List.of();
        startTermAbove(promisedTerm);
    }

    private void startTermAbove(long seenTerm) {
        term = Math.max(term, seenTerm) + 1;
        promises.clear();
        statuses.clear();
        editor = null;
        proposal = null;
        committed = null;
        mailbox.sendAll(view, new Prepare(term));
    }

    void onPromise(UUID node, Promise promise) {
        if (editor == null && promise.status().promisedTerm() == term && view.contains(node)) {
            promises.put(node, promise);
            statuses.put(node, promise.status());
            if (promises.size() == view.size()) {
                proposeFirstTable();
            }
        }
    }

    private void proposeFirstTable() {
        List<Promise> all = view.stream().map(promises::get).toList();
        List<Side> sides = Side.of(all);
        Side winner = sides.isEmpty() ? null : Side.winner(sides);
        if (winner == null ? all.stream().anyMatch(Promise::inDoubt) : winner.mustWait(view)) {
            promises.clear();
            return;
        }
        List<ClusterMember> survivors = winner == null ? List.of() : winner.members();
        List<ClusterMember> members = new ArrayList<>();
        Set<ByteBuffer> schemas = new LinkedHashSet<>();
        int highestVersion = 0;
        losers = new ArrayList<>();
        for (Promise promise : all) {
            PartitionTable accepted = promise.accepted();
            if (accepted == null || survivors.contains(promise.member())) {
                members.add(promise.member());
            } else {
                losers.add(promise.member().node());
            }
            highestVersion = Math.max(highestVersion, promise.highestVersion());
            schemas.addAll(promise.schemas());
        }
        editor = new TableEditor(context, winner == null ? null : winner.table(), term, highestVersion + 1, members);
        propose(Objects.requireNonNull(editor.next(statuses.values())), List.copyOf(schemas));
    }

    private void propose(PartitionTable table, List<ByteBuffer> schemas) {
        proposal = new Propose(table, schemas);
        unconfirmed.clear();
        unconfirmed.addAll(nodesOf(table));
        mailbox.sendAll(unconfirmed, proposal);
    }

    void onStatus(UUID node, Status status) {
        if (!view.contains(node)) {
            return;
        }
        Promise promise = promises.get(node);
        if (status.promisedTerm() < term) {
            if (editor == null && promise == null) {
                mailbox.send(node, new Prepare(term));
            }
            return;
        }
        boolean reborn = promise != null && !promise.member().id().equals(status.id());
        if (status.promisedTerm() > term || !status.promisedToReceiver() || reborn) {
            startTermAbove(status.promisedTerm());
            return;
        }
        statuses.put(node, status);
        if (proposal != null && status.acceptedVersion() == proposal.table().version()) {
            unconfirmed.remove(node);
            if (unconfirmed.isEmpty()) {
                commit(proposal.table());
            }
        } else if (!status.reports().isEmpty() || status.leaving()) {
            proposeChanges();
        }
    }

    private void commit(PartitionTable table) {
        committed = table;
        proposal = null;
        mailbox.sendAll(nodesOf(table), new Commit(term, table.version()));
        mailbox.sendAll(losers, new Merge(table));
        proposeChanges();
    }

    private void proposeChanges() {
        if (editor != null && proposal == null) {
            PartitionTable next = editor.next(statuses.values());
            if (next != null) {
                propose(next, List.of());
            }
        }
    }

    /** Repeats whatever has not been answered, and retries what was put off. */
    void repeat() {
        if (editor == null) {
            mailbox.sendAll(
                    view.stream().filter(node -> !promises.containsKey(node)).toList(), new Prepare(term));
            return;
        }
        if (committed != null) {
            for (UUID node : nodesOf(committed)) {
                Status status = statuses.get(node);
                if (status != null && status.committedVersion() < committed.version()) {
                    mailbox.send(node, new Commit(term, committed.version()));
                }
            }
            mailbox.sendAll(losers, new Merge(committed));
        }
        if (proposal != null) {
            mailbox.sendAll(unconfirmed, proposal);
        }
        proposeChanges();
    }

    private static List<UUID> nodesOf(PartitionTable table) {
        return table.members().stream().map(ClusterMember::node).toList();
    }
}
