package io.filbert.cluster.control;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage.Promise;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a term starts from.
 *
 * @param base the winning side's table; null if the term founds a cluster
 * @param promises those of its members: the oldest first, then those that return or join
 * @param outsiders the members of the view that the term leaves out
 * @param forks the side has no quorum, so another may go on from the same table
 * @param missing the members that might have completed its quorum
 * @param bothSides all the members' files say that both sides of a split serve
 */
record TermStart(
        @Nullable PartitionTable base,
        long term,
        int firstVersion,
        List<Promise> promises,
        List<ClusterMember> outsiders,
        boolean forks,
        List<ClusterMember> missing,
        boolean bothSides) {
    List<ClusterMember> members() {
        return promises.stream().map(Promise::member).toList();
    }
}
