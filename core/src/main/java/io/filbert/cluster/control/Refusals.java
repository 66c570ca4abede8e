package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.wire.ControlMessage.Refuse;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells an operator why the cluster has turned a member's stored data away, and what to do about it. */
final class Refusals {
    private Refusals() {}

    /** Completes "Cannot join". {@code damage} is what the member has found wrong with its data. */
    static String explain(Context context, Refuse refusal, @Nullable String damage) {
        boolean hasLog = context.self.hasLog();
        String directory = (hasLog ? "the persistence directory " : "the image in ")
                + Objects.requireNonNull(context.ports.storage()).directory();
        return switch (refusal.reason()) {
            case OTHER_CLUSTER ->
                "these members: " + directory + " belongs to another cluster, and is left as it is."
                        + " If it is the wrong directory, "
                        + (hasLog ? "give this member another base-dir." : "run 'filbert discard-image'.")
                        + " If it is the right one, they have founded a cluster without its data:"
                        + " stop them, start this member, and then start them with empty directories";
            case COPIED ->
                "the cluster: " + directory + " is a copy of another member's. "
                        + (hasLog ? "Give this member an empty base-dir" : "Run 'filbert discard-image'");
            case DAMAGED ->
                "the cluster: " + damage + ", and no other member has a whole copy of all its partitions. "
                        + (hasLog
                                ? "Put an undamaged directory back, or run 'filbert start --accept-damage' to serve what can be read"
                                : "To start without its entries, run 'filbert discard-image'");
        };
    }
}
