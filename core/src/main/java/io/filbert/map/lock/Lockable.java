package io.filbert.map.lock;

import static java.util.Objects.requireNonNull;

import io.filbert.object.ReplicaSettings;
import io.filbert.object.StoredObject;
import org.jspecify.annotations.Nullable;

/** An object whose keys can be locked. */
public abstract class Lockable extends StoredObject {
    /** By partition, each guarded by its shard. Made when a key is first locked. */
    private volatile LockTable.@Nullable Group @Nullable [] locks;

    protected Lockable(Identity identity, ReplicaSettings settings) {
        super(identity, settings);
    }

    /** Whether any key has ever been locked on this member. Exact for the partitions whose lock the caller holds. */
    public final boolean usesLocks() {
        return locks != null;
    }

    public final LockTable.@Nullable Group locksIn(int partition) {
        var groups = locks;
        return groups == null ? null : groups[partition];
    }

    public final synchronized void beginUsingLocks() {
        if (locks == null) {
            locks = new LockTable.Group[keyspace().partitionCount()];
        }
    }

    final void setLocks(int partition, LockTable.@Nullable Group group) {
        beginUsingLocks();
        requireNonNull(locks)[partition] = group;
    }
}
