package io.filbert.client.serialization;

/** A key that chooses its partition: keys with equal partition keys lie together. */
public interface PartitionAware<T> {
    /** Returns what decides the partition in place of this key. */
    T getPartitionKey();
}
