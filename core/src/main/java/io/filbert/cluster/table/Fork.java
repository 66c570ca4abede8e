package io.filbert.cluster.table;

import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says that a side has gone on without a quorum, as it may where both sides of a split serve. It has no majority until each
 * of its rivals has joined it, is known to be dead, or has been given up by an operator.
 *
 * @param after the {@code membersVersion} of the last table that it had with a majority
 * @param rivals the members that it has left out, and that may have gone on with one. Never empty
 */
public record Fork(int after, List<ClusterMember> rivals) {
    public boolean hasRival(UUID node) {
        return rivals.stream().anyMatch(rival -> rival.node().equals(node));
    }

    /** Null if no rival is left. */
    public @Nullable Fork without(Predicate<ClusterMember> isSettled) {
        List<ClusterMember> left = rivals.stream().filter(isSettled.negate()).toList();
        return left.isEmpty() ? null : new Fork(after, left);
    }
}
