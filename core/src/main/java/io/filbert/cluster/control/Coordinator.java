package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.ControlMessage.Commit;
import io.filbert.cluster.wire.ControlMessage.Merge;
import io.filbert.cluster.wire.ControlMessage.NoQuorum;
import io.filbert.cluster.wire.ControlMessage.Prepare;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.ControlMessage.Propose;
import io.filbert.cluster.wire.ControlMessage.Refuse;
import io.filbert.cluster.wire.ControlMessage.Status;
import io.filbert.cluster.wire.Mailbox;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides the tables while this process is first in its view. Control thread only.
 *
 * <p>Every view starts a term. The coordinator gathers a promise from each member of the view, builds on the table
 * that wins the {@link Election}, and then proposes one table at a time. It keeps nothing that a successor needs, so its death
 * needs no special case: an accepted table is found again, and members repeat their reports.
 */
final class Coordinator {
    private final Context context;
    private final Mailbox mailbox;
    private final Acceptor acceptor;
    private final Map<UUID, Promise> promises = new LinkedHashMap<>();
    private final Map<UUID, Status> statuses = new LinkedHashMap<>();
    private final Set<UUID> unconfirmed = new LinkedHashSet<>();

    /** Empty while another process coordinates. */
    private List<UUID> view = List.of();

    private long term;
    private List<UUID> losers = List.of();
    private List<Side> bystanders = List.of();

    /** Null until every promise is in. */
    private @Nullable TableEditor editor;

    private @Nullable CatalogCoordinator catalog;

    private @Nullable Propose proposal;
    private @Nullable PartitionTable committed;

    Coordinator(Context context, Mailbox mailbox, Acceptor acceptor) {
        this.context = context;
        this.mailbox = mailbox;
        this.acceptor = acceptor;
    }

    void onView(List<UUID> nodes) {
        view = nodes.get(0).equals(context.self.node()) ? nodes : List.of();
        startTermAbove(acceptor.promisedTerm());
    }

    private void startTermAbove(long seenTerm) {
        term = Math.max(term, seenTerm) + 1;
        promises.clear();
        statuses.clear();
        editor = null;
        catalog = null;
        proposal = null;
        committed = null;
        bystanders = List.of();
        mailbox.sendAll(view, prepare());
    }

    private Prepare prepare() {
        return new Prepare(term, acceptor.highestVersion());
    }

    void onPromise(UUID node, Promise promise) {
        acceptor.hearOf(promise.highestVersion());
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
        Election election = new Election(all);
        if (refuses(election.misfits())) {
            return;
        }
        if (election.lacksQuorum() || election.isInDoubt()) {
            if (election.lacksQuorum()) {
                mailbox.sendAll(view, new NoQuorum(term, election.missing()));
            }
            promises.clear();
            return;
        }
        losers = nodesOf(election.losers());
        bystanders = election.bystanders();
        Side winner = election.winner;
        List<Promise> members = election.members();
        boolean forks = winner == null || !winner.hasQuorum();
        TermStart start = new TermStart(
                winner == null ? null : winner.table(),
                term,
                all.stream().mapToInt(Promise::highestVersion).max().orElseThrow() + 1,
                members,
                all.stream()
                        .filter(p -> !members.contains(p))
                        .map(Promise::member)
                        .toList(),
                forks,
                winner == null ? List.of() : winner.missing(),
                members.stream().allMatch(Promise::bothSides));
        catalog = new CatalogCoordinator(mailbox, start.base(), members, election.losers());
        editor = new TableEditor(context, start, catalog.editor, statuses.values());
        if (refuses(editor.damagedHeirs().stream()
                .collect(Collectors.toMap(ClusterMember::node, member -> Refuse.Reason.DAMAGED)))) {
            return;
        }
        PartitionTable first = Objects.requireNonNull(editor.next(statuses.values()));
        propose(new Propose(
                first,
                winner == null || forks ? Quorum.NONE : winner.quorum(),
                catalog.updateFor(first),
                all.stream().mapToLong(Promise::largestEntryBytes).max().orElseThrow()));
    }

    /** The term gets no table. A refused member stops, and the next view goes on without it. */
    private boolean refuses(Map<UUID, Refuse.Reason> reasons) {
        if (reasons.isEmpty()) {
            return false;
        }
        reasons.forEach((node, reason) -> mailbox.send(node, new Refuse(term, reason)));
        promises.clear();
        editor = null;
        catalog = null;
        return true;
    }

    private void propose(Propose next) {
        proposal = next;
        unconfirmed.clear();
        unconfirmed.addAll(nodesOf(next.table()));
        mailbox.sendAll(unconfirmed, next);
    }

    void onStatus(UUID node, Status status) {
        if (!view.contains(node)) {
            return;
        }
        Promise promise = promises.get(node);
        if (status.promisedTerm() < term) {
            if (editor == null && promise == null) {
                mailbox.send(node, prepare());
            }
            return;
        }
        boolean reborn = promise != null && !promise.member().id().equals(status.id());
        if (status.promisedTerm() > term || !status.promisedToReceiver() || reborn || mayNowMerge(node, status)) {
            startTermAbove(status.promisedTerm());
            return;
        }
        statuses.put(node, status);
        answerQuestions();
        if (proposal != null && status.acceptedVersion() == proposal.table().version()) {
            unconfirmed.remove(node);
            if (unconfirmed.isEmpty()) {
                commit(proposal.table());
            }
        } else if (!status.reports().isEmpty() || status.leaving() || status.acceptsLoss()) {
            proposeChanges();
        }
    }

    /** A question that cannot be taken now is asked again. */
    void onQuestion(UUID node, CatalogQuestion question) {
        if (catalog != null && committed != null && nodesOf(committed).contains(node)) {
            catalog.onQuestion(node, question);
            proposeChanges();
            answerQuestions();
        }
    }

    /** The operator's command repeats a request that cannot be taken now. */
    void onRaiseLevel(UUID node, int level) {
        if (editor != null && committed != null && nodesOf(committed).contains(node)) {
            editor.raiseLevel(level);
            proposeChanges();
        }
    }

    private void answerQuestions() {
        if (catalog != null && committed != null && catalog.holdsAnswers()) {
            catalog.answerUpTo(nodesOf(committed).stream()
                    .map(statuses::get)
                    .mapToInt(status -> status == null ? 0 : status.committedVersion())
                    .min()
                    .orElse(0));
        }
    }

    private boolean mayNowMerge(UUID node, Status status) {
        return bystanders.stream()
                .flatMap(side -> side.promises().stream())
                .filter(promise -> promise.member().node().equals(node))
                .anyMatch(promise ->
                        status.acceptsLoss() || !promise.status().deadNodes().containsAll(status.deadNodes()));
    }

    private void commit(PartitionTable table) {
        acceptor.confirm();
        committed = table;
        proposal = null;
        mailbox.sendAll(nodesOf(table), new Commit(term, table.version()));
        mailbox.sendAll(losers, new Merge(table));
        proposeChanges();
    }

    private void proposeChanges() {
        if (editor != null && catalog != null && proposal == null) {
            PartitionTable next = editor.next(statuses.values());
            if (next != null) {
                propose(new Propose(next, Quorum.NONE, catalog.updateFor(next), 0));
            }
        }
    }

    /** Repeats whatever has not been answered, and retries what was put off. */
    void repeat() {
        if (editor == null) {
            mailbox.sendAll(
                    view.stream().filter(node -> !promises.containsKey(node)).toList(), prepare());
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
            bystanders.forEach(side -> mailbox.sendAll(nodesOf(side.promises()), new NoQuorum(term, side.missing())));
        }
        if (proposal != null) {
            mailbox.sendAll(unconfirmed, proposal);
        }
        proposeChanges();
    }

    private static List<UUID> nodesOf(List<Promise> promises) {
        return promises.stream().map(promise -> promise.member().node()).toList();
    }

    private static List<UUID> nodesOf(PartitionTable table) {
        return table.members().stream().map(ClusterMember::node).toList();
    }
}
