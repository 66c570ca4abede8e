package io.filbert.cluster.table;

import io.filbert.wire.Shared;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The members that hold one partition, by replica index: the owner at 0, then the backups. Replica i holds the maps
 * with at least i backups, so a gap is not closed by shifting the others up: they would first have to copy. Immutable.
 *
 * @param slots null for a gap, but never the last
 */
@Shared
public record ReplicaList(List<@Nullable ClusterMember> slots) {
    /** An owner and six backups. */
    public static final int MAX_LENGTH = 7;

    public static final ReplicaList NONE = new ReplicaList(List.of());

    public ReplicaList {
        int length = slots.size();
        while (length > 0 && slots.get(length - 1) == null) {
            length--;
        }
        if (length > MAX_LENGTH) {
            throw new IllegalArgumentException(length + " replicas");
        }
        slots = Collections.unmodifiableList(new ArrayList<>(slots.subList(0, length)));
    }

    /** One more than the highest index in use. */
    public int length() {
        return slots.size();
    }

    public @Nullable ClusterMember get(int index) {
        return index < slots.size() ? slots.get(index) : null;
    }

    public ClusterMember owner() {
        return Objects.requireNonNull(get(0));
    }

    /** The member's index, or -1. */
    public int indexOf(ClusterMember member) {
        return slots.indexOf(member);
    }

    /** The lowest backup total of the maps that the member holds; {@link #MAX_LENGTH} if it holds none. */
    public int heldFrom(ClusterMember member) {
        int index = indexOf(member);
        return index < 0 ? MAX_LENGTH : index;
    }

    /** The members in order, without the gaps. */
    public List<ClusterMember> members() {
        List<ClusterMember> present = new ArrayList<>(slots.size());
        for (ClusterMember member : slots) {
            if (member != null) {
                present.add(member);
            }
        }
        return present;
    }

    /** The members of the target that lack some of the maps that they would hold there. */
    public List<ClusterMember> learnersFor(ReplicaList target) {
        List<ClusterMember> learners = target.members();
        learners.removeIf(member -> heldFrom(member) <= target.indexOf(member));
        return learners;
    }

    public ReplicaList with(int index, @Nullable ClusterMember member) {
        List<@Nullable ClusterMember> changed = new ArrayList<>(slots);
        changed.addAll(Collections.nCopies(Math.max(0, index + 1 - slots.size()), null));
        changed.set(index, member);
        return new ReplicaList(changed);
    }

    /** If there is no owner, the first backup becomes it and leaves a gap. */
    public ReplicaList withOwner() {
        if (slots.isEmpty() || get(0) != null) {
            return this;
        }
        ClusterMember promoted = members().get(0);
        return without(promoted).with(0, promoted);
    }

    /** The same replicas, as they are now: one that has restarted has another node, and maybe another address. */
    public ReplicaList refreshedFrom(List<ClusterMember> members) {
        ReplicaList fresh = this;
        for (ClusterMember member : members) {
            int index = indexOf(member);
            fresh = index < 0 ? fresh : fresh.with(index, member);
        }
        return fresh;
    }

    public ReplicaList without(ClusterMember member) {
        int index = indexOf(member);
        return index < 0 ? this : with(index, null);
    }
}
