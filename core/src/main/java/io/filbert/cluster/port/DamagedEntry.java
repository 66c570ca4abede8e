package io.filbert.cluster.port;

import java.nio.ByteBuffer;

/**
 * An entry that this member has but cannot read. Every method is called under its partition's lock. One call ends it:
 * {@link #postpone}, or while it {@link #isPresent} a successful {@link #restore}, {@link #lose} or {@link #discard}.
 */
public interface DamagedEntry {
    /** Names it for {@link Replicas#lookUp} on another member. */
    byte[] question();

    int expectedBytes();

    /** Whether the replica with this index holds its map. */
    boolean isHeldBy(int replicaIndex);

    /** False once it has been written, removed or repaired. */
    boolean isPresent();

    /** Returns false if the answer lacks it. The buffer is valid during the call only. */
    boolean restore(ByteBuffer answer);

    /** On an owner: no backup has it. Returns false if that was known already. */
    boolean lose();

    /** On a backup: the owner does not have it. */
    void discard();

    /** There is no telling now. Whatever needs it has to try again. */
    void postpone();

    /** Lets whatever needs it go on without it, while the repair continues. */
    void passOver();
}
