package io.filbert.cluster.control;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogEditor;
import io.filbert.catalog.CatalogUpdate;
import io.filbert.catalog.MemberOffer;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.ControlMessage.CatalogReply;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.Mailbox;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's part in replicating the catalog, for one term. It executes the members' requests, and answers each
 * only when every member has the outcome in force. Control thread only.
 */
final class CatalogCoordinator {
    private record Asker(UUID node, long call) {}

    /** {@code version} is that of the first table whose catalog has the request's outcome. */
    private record Held(CatalogAnswer answer, int version) {}

    final CatalogEditor editor;
    private final Mailbox mailbox;

    /** In the order of their versions. */
    private final Map<Asker, Held> held = new LinkedHashMap<>();

    private int proposedVersion;

    /**
     * Goes on from the catalog of the winning table, or from the first member's file if a cluster is being founded.
     *
     * @param members the promises of the term's members
     * @param losers those of the members that are to merge into it
     */
    CatalogCoordinator(Mailbox mailbox, @Nullable PartitionTable base, List<Promise> members, List<Promise> losers) {
        this.mailbox = mailbox;
        Map<String, MemberOffer> offers = new TreeMap<>();
        members.forEach(promise ->
                offers.put(promise.member().host() + ":" + promise.member().port(), promise.offer()));
        Promise source = members.stream()
                .filter(promise -> base == null || hasAccepted(promise, base))
                .findFirst()
                .orElseThrow();
        List<CatalogUpdate> others = losers.stream().map(Promise::catalog).toList();
        editor = new CatalogEditor(
                source.catalog(), offers, others, base == null ? 0 : Placement.oldestBackupsVersion(base.placements()));
        for (Promise loser : losers) {
            PartitionTable own = loser.accepted();
            PartitionTable.Departure departure =
                    base == null ? null : base.departureOf(loser.member().id());
            // One that was only left behind has nothing new, and may have objects that were destroyed since.
            if (own != null && (departure == null || own.term() > departure.term())) {
                // Only a majority confirms objects. One that it has destroyed since would come back as lost.
                boolean wasMinority =
                        own.fork() != null && base != null && own.clusterId().equals(base.clusterId());
                editor.adoptObjects(loser.catalog(), !wasMinority);
            }
        }
    }

    private static boolean hasAccepted(Promise promise, PartitionTable table) {
        PartitionTable accepted = promise.accepted();
        return accepted != null
                && accepted.branch() == table.branch()
                && PartitionTable.BY_BALLOT.compare(accepted, table) == 0;
    }

    /** Called only after the term's first table has been proposed. */
    void onQuestion(UUID node, CatalogQuestion question) {
        held.computeIfAbsent(new Asker(node, question.call()), asker -> {
            CatalogAnswer answer = editor.execute(question.request());
            return new Held(answer, editor.hasUpdate() ? proposedVersion + 1 : proposedVersion);
        });
    }

    /** What the table that is being proposed carries. */
    @Nullable
    CatalogUpdate updateFor(PartitionTable table) {
        proposedVersion = table.version();
        editor.setOldestBackupsVersion(Placement.oldestBackupsVersion(table.placements()));
        return editor.hasUpdate() ? editor.takeUpdate() : null;
    }

    boolean holdsAnswers() {
        return !held.isEmpty();
    }

    /** Says that every member has put this table, or a later one, in force. */
    void answerUpTo(int version) {
        for (Iterator<Map.Entry<Asker, Held>> all = held.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<Asker, Held> next = all.next();
            if (next.getValue().version() > version) {
                return;
            }
            mailbox.send(
                    next.getKey().node(),
                    new CatalogReply(next.getKey().call(), next.getValue().answer()));
            all.remove();
        }
    }
}
