package io.filbert.cluster.control;

import io.filbert.cluster.table.PartitionTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The processes that the failure detector lists, coordinator first. Control thread only. */
final class GroupView {
    /** Processes whose wire levels do not fit this one's. They are treated as outside the view. */
    private final Set<UUID> strangers = new HashSet<>();

    /** Coordinators that have not said since their latest view whether they know of a cluster. */
    private final Set<UUID> unheard = new HashSet<>();

    private List<UUID> nodes = List.of();

    List<UUID> nodes() {
        return nodes;
    }

    /** Null before the first view, and after {@link #clear}. */
    @Nullable
    UUID coordinator() {
        return nodes.isEmpty() ? null : nodes.get(0);
    }

    /** Returns whether a coordinator has gone unheard, so that there may be a cluster for all this process knows. */
    boolean set(List<UUID> newNodes) {
        strangers.retainAll(newNodes);
        nodes = newNodes.stream().filter(node -> !strangers.contains(node)).toList();
        boolean wentUnheard = unheard.retainAll(nodes);
        unheard.add(nodes.get(0));
        return wentUnheard;
    }

    void onPrepare(UUID node) {
        unheard.remove(node);
    }

    void exclude(UUID stranger) {
        strangers.add(stranger);
        unheard.remove(stranger);
        nodes = nodes.stream().filter(node -> !node.equals(stranger)).toList();
    }

    /** Leaves this process nobody to report to. */
    void clear() {
        nodes = List.of();
    }

    /** The table in force, if it lists just this view's members and no other term is in the making. */
    @Nullable
    PartitionTable matchingTable(Acceptor acceptor) {
        PartitionTable table = acceptor.committed();
        boolean matches = table != null
                && acceptor.versionInTerm(table) != 0
                && table.members().size() == nodes.size()
                && table.members().stream().allMatch(member -> nodes.contains(member.node()));
        return matches ? table : null;
    }
}
