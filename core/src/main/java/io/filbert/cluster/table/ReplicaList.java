package io.filbert.cluster.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The members that hold one partition, by replica index: the owner at 0, then the backups. Replica i holds the maps
 * with at least i backups, so a gap is not closed by shifting the others up: they would first have to copy. Immutable.
 */
public final class ReplicaList {
    /** An owner and six backups. */
    public static final int MAX_LENGTH = 7;

    public static final ReplicaList NONE = new ReplicaList(new ClusterMember[0]);

    private final @Nullable ClusterMember[] members;

    private ReplicaList(@Nullable ClusterMember[] members) {
        this.members = members;
    }

    /** One more than the highest index in use. */
    public int length() {
        return members.length;
    }

    public @Nullable ClusterMember get(int index) {
        return index < members.length ? members[index] : null;
    }

    public ClusterMember owner() {
        return Objects.requireNonNull(get(0));
    }

    /** The member's index, or -1. */
    public int indexOf(ClusterMember member) {
        for (int i = 0; i < members.length; i++) {
            if (member.equals(members[i])) {
                return i;
            }
        }
        return -1;
    }

    /** The lowest backup total of the maps that the member holds; {@link #MAX_LENGTH} if it holds none. */
    public int heldFrom(ClusterMember member) {
        int index = indexOf(member);
        return index < 0 ? MAX_LENGTH : index;
    }

    /** The members in order, without the gaps. */
    public List<ClusterMember> members() {
        List<ClusterMember> present = new ArrayList<>(members.length);
        for (ClusterMember member : members) {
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
        @Nullable ClusterMember[] changed = Arrays.copyOf(members, Math.max(members.length, index + 1));
        changed[index] = member;
        int length = changed.length;
        while (length > 0 && changed[length - 1] == null) {
            length--;
        }
        return new ReplicaList(length == changed.length ? changed : Arrays.copyOf(changed, length));
    }

    public ReplicaList without(ClusterMember member) {
        int index = indexOf(member);
        return index < 0 ? this : with(index, null);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ReplicaList replicas && Arrays.equals(members, replicas.members);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(members);
    }

    @Override
    public String toString() {
        return Arrays.toString(members);
    }
}
