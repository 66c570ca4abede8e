package io.filbert.cluster.table;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Under which table a member serves, for the structures that promise more than replication does. The parts are as in {@link
 * PartitionTable}.
 */
public record Standing(
        UUID clusterId,
        long branch,
        int membersVersion,
        @Nullable Fork fork) {
    /** Of a member that has not joined yet, and so serves nothing. */
    public static final Standing NONE = new Standing(new UUID(0, 0), 0, 0, null);

    /** At most one side of a split has it, whatever {@code on-split} says. */
    public boolean hasMajority() {
        return fork == null;
    }
}
