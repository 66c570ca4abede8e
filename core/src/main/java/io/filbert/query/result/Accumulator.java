package io.filbert.query.result;

import io.filbert.store.record.EntryRecord;

/** Gathers a result from entries and from the partial results of others of its kind. One thread at a time uses it. */
public interface Accumulator {
    /** Returns false, with nothing changed, if the entry needs {@code UserCode}. */
    boolean add(EntryRecord entry);

    void add(byte[] key, byte[] value);

    /** About what it holds on the Java heap, if that grows with the entries. */
    default long heapBytes() {
        return 0;
    }

    /** What it has gathered, for {@link #merge} on any member. */
    byte[] partial();

    void merge(byte[] partial);
}
