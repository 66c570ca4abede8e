package io.filbert.map.lock;

import io.filbert.object.WaitQueue;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A key that is locked, waited for, or both. Guarded by its shard's lock. */
public final class KeyLock {
    final Lockable map;
    final int partition;

    /** In its serialized form. */
    public final byte[] key;

    /** The part of {@link #key} by which it is found. */
    final ByteBuffer id;

    /** Orders locks whose leases end together. */
    final long serial;

    /** Null while nobody holds it. */
    public @Nullable LockState state;

    /** Null while nobody waits. */
    @Nullable
    WaitQueue queue;

    KeyLock(Lockable map, int partition, byte[] key, ByteBuffer id, long serial) {
        this.map = map;
        this.partition = partition;
        this.key = key;
        this.id = id;
        this.serial = serial;
    }

    long leaseEndMillis() {
        return state == null ? LockState.NO_LEASE : state.leaseEndMillis();
    }
}
