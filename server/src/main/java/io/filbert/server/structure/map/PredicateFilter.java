package io.filbert.server.structure.map;

import io.filbert.query.Query;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.event.EntryFilter;
import io.filbert.server.security.RareWarning;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A listener's predicate, tested on the member that its client listens to. */
record PredicateFilter(MapServices services, Session session, String map, Query query, int bytes)
        implements EntryFilter {
    /** A larger entry is not read on a worker. */
    private static final int MAX_QUICK_BYTES = 64 << 10;

    private static final RareWarning FAILURES = new RareWarning(LoggerFactory.getLogger(PredicateFilter.class));

    @Override
    public boolean hasNaturalTypes() {
        return services.catalog().hasNaturalEventTypes();
    }

    @Override
    public boolean isReady() {
        return services.userClasses().hasRoomForCopies();
    }

    @Override
    public void test(byte[] key, byte[] last, byte @Nullable [] earlier, Consumer<Optional<Match>> then) {
        long copiedBytes = (long) key.length + last.length + (earlier == null ? 0 : earlier.length);
        services.userClasses().countCopies(copiedBytes);
        Consumer<Optional<Match>> end = verdict -> {
            services.userClasses().countCopies(-copiedBytes);
            then.accept(verdict);
        };
        SideWork.run(
                services,
                session,
                copiedBytes > MAX_QUICK_BYTES,
                () -> Optional.of(new Match(query.matches(key, last), earlier != null && query.matches(key, earlier))),
                end,
                error -> {
                    String problem = MapBlocks.quote(map + ": " + error.getMessage());
                    FAILURES.warn("Dropping an event, because its listener's predicate has failed on map " + problem);
                    end.accept(Optional.empty());
                });
    }
}
