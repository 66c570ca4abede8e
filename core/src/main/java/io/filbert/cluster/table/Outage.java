package io.filbert.cluster.table;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Data that is not served because members are missing that may be alive.
 *
 * @param minority this member serves nothing, as it has no majority. Otherwise only some partitions wait
 * @param partitions how many partitions wait
 * @param missing the members that are waited for
 * @param restart it is the whole cluster that has restarted, and waits for all its members
 */
public record Outage(boolean minority, int partitions, List<ClusterMember> missing, boolean restart) {
    /** Says what waits, for whom, and how to end it. */
    public String describe() {
        String what = restart
                ? "The cluster has restarted, and waits for all its members"
                : minority
                        ? "This member cannot reach a majority of its cluster"
                        : partitions + " partitions have no replica within reach";
        String who = missing.isEmpty()
                ? ""
                : missing.stream()
                        .map(member -> member.host() + ":" + member.port())
                        .collect(Collectors.joining(", ", ". Missing: ", ""));
        return what + who + ". If the missing members are gone for good, run 'filbert recover --accept-loss'";
    }
}
