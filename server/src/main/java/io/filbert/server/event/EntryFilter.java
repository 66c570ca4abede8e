package io.filbert.server.event;

import java.util.Optional;
import java.util.function.Consumer;

/** The predicate of an entry listener. */
public interface EntryFilter {
    /** What it counts as against the bound on listeners' keys and predicates. */
    int bytes();

    /** Whether there is room for the copies that {@link #test} is given. */
    boolean isReady();

    /**
     * Gives the verdict on an entry to {@code then}, on the connection's worker and possibly before this returns. It is
     * empty if the predicate has failed.
     */
    void test(byte[] key, byte[] value, Consumer<Optional<Boolean>> then);
}
