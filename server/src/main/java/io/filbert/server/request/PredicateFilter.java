package io.filbert.server.request;

import io.filbert.query.Query;
import io.filbert.server.config.MapBlocks;
import io.filbert.server.event.EntryFilter;
import io.filbert.server.security.RareWarning;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** A listener's predicate, tested on the member that its client listens to. */
record PredicateFilter(Session session, String map, Query query, int bytes) implements EntryFilter {
    /** A larger entry is not read on a worker. */
    private static final int MAX_QUICK_BYTES = 64 << 10;

    private static final RareWarning FAILURES = new RareWarning(LoggerFactory.getLogger(PredicateFilter.class));

    @Override
    public boolean isReady() {
        return session.services.userClasses().hasRoomForCopies();
    }

    @Override
    public void test(byte[] key, byte[] value, Consumer<Optional<Boolean>> then) {
        long copiedBytes = (long) key.length + value.length;
        session.services.userClasses().countCopies(copiedBytes);
        Consumer<Optional<Boolean>> end = verdict -> {
            session.services.userClasses().countCopies(-copiedBytes);
            then.accept(verdict);
        };
        SideWork.run(
                session, copiedBytes > MAX_QUICK_BYTES, () -> Optional.of(query.matches(key, value)), end, error -> {
                    String problem = MapBlocks.quote(map + ": " + error.getMessage());
                    FAILURES.warn("Dropping an event, because its listener's predicate has failed on map " + problem);
                    end.accept(Optional.empty());
                });
    }
}
