package io.filbert.store.record;

/** What a {@link Key} needs to find its partition and its hash. */
public interface KeyHashing {
    int partitionCount();

    /** Can change only while the store is empty. */
    long hashSeed();
}
