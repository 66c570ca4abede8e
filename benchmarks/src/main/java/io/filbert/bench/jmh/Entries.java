package io.filbert.bench.jmh;

/**
 * A table under test, for one thread. It has a reusable key, a value to store and room for a value that is read, each
 * in the form that suits it best. Each call writes the entry's number into the key, so all have to hash and compare it.
 */
interface Entries extends AutoCloseable {
    int KEY_BYTES = 16;

    /** Copies the whole value out, and returns its first eight bytes. The entry must be present. */
    long get(long number);

    /** A {@link #get} that fails unless it finds the entry's own value. */
    default void check(long number) {
        if (get(number) != number) {
            throw new IllegalStateException("wrong value for entry " + number);
        }
    }

    /** Copies in a value that begins with the number. */
    void put(long number);

    @Override
    void close();
}
