package io.filbert.store.record;

import io.filbert.protocol.Data;
import io.filbert.store.alloc.Bytes;
import java.nio.ByteBuffer;

/** A reusable view of a serialized key that lies in the caller's little-endian buffer, with its partition and hash. */
public final class Key {
    /** When an entry on disk that has the key's fingerprint is taken for the key's without being read. */
    public enum Assumption {
        NONE,
        /** The key is known to have an entry, so it is that one if no other could be. */
        PRESENT,
        /** The entry is to be overwritten or removed, and it has proved unreadable. */
        UNREADABLE
    }

    static final int NOT_SEEN = Integer.MAX_VALUE;

    ByteBuffer buffer = Bytes.NONE;
    int typeCode;
    int bodyOffset;
    int bodyBytes;
    int explicitPartitionHash;
    public int partition;

    /** Where in its index segment the key was last seen, or {@link #NOT_SEEN}. Only a hint. */
    public int seenAt = NOT_SEEN;

    /** See {@link #assume}. */
    public Assumption assumption = Assumption.NONE;

    private long hash;
    private long hashSeed;

    /** Points at a serialized key of at least a header's length. Needs no lock. */
    @SuppressWarnings("ReferenceEquality") // As in Value.
    public Key wrap(KeyHashing store, ByteBuffer buffer, int offset, int length) {
        if (this.buffer != buffer) {
            this.buffer = buffer;
        }
        seenAt = NOT_SEEN;
        typeCode = TypeCodes.ofKey(buffer, offset, length);
        int prefixBytes = TypeCodes.prefixBytes(typeCode);
        bodyOffset = offset + prefixBytes;
        bodyBytes = length - prefixBytes;
        explicitPartitionHash = Data.explicitPartitionHash(buffer, offset);
        partition = Data.partition(buffer, offset, length, store.partitionCount());
        rehash(store.hashSeed());
        return this;
    }

    /** Holds until it is changed again. An entry found that way has its {@link SlotWords}, and is otherwise empty. */
    public void assume(Assumption newAssumption) {
        assumption = newAssumption;
    }

    public int partition() {
        return partition;
    }

    /** The length of the serialized form. */
    public int length() {
        return TypeCodes.prefixBytes(typeCode) + bodyBytes;
    }

    public void copyTo(ByteBuffer target, int offset) {
        target.put(offset, buffer, bodyOffset + bodyBytes - length(), length());
    }

    /** The store can adopt another seed between {@link #wrap} and the shard's lock, so users name the one they mean. */
    public long hash(long seed) {
        if (seed != hashSeed) {
            rehash(seed);
        }
        return hash;
    }

    private void rehash(long seed) {
        hashSeed = seed;
        hash = Bytes.hash(seed, typeCode, buffer, bodyOffset, bodyBytes);
    }
}
