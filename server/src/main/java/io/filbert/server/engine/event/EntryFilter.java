package io.filbert.server.engine.event;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The predicate of an entry listener. */
public interface EntryFilter {
    /** Which of an entry's values match. */
    record Match(boolean last, boolean earlier) {}

    /** Whether an update by which an entry enters or leaves the predicate is called an addition or a removal. */
    boolean hasNaturalTypes();

    /** What it counts as against the bound on listeners' keys and predicates. */
    int bytes();

    /** Whether there is room for the copies that {@link #test} is given. */
    boolean isReady();

    /**
     * Gives the verdict on an entry to {@code then}, on the connection's worker and possibly before this returns. It is
     * empty if the predicate has failed.
     *
     * @param earlier the value before an update, if that matters
     */
    void test(byte[] key, byte[] last, byte @Nullable [] earlier, Consumer<Optional<Match>> then);
}
