package io.filbert.server.structure.map;

import io.filbert.catalog.ObjectName;
import io.filbert.map.Maps;
import io.filbert.protocol.RequestException;
import io.filbert.query.Query;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.event.EntryFilter;
import io.filbert.server.security.RareWarning;
import io.filbert.server.structure.map.query.QueryPlan;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A listener's predicate, tested on the member that its client listens to. */
public record PredicateFilter(MapServices services, Session session, ObjectName map, Query query, int bytes)
        implements EntryFilter {
    /** A larger entry is not read on a worker. */
    private static final int MAX_QUICK_BYTES = 64 << 10;

    private static final RareWarning FAILURES = new RareWarning(LoggerFactory.getLogger(PredicateFilter.class));

    /** Gives the filter to {@code add}, or answers the call with an error. */
    public static void compile(
            MapServices services, Call call, ObjectName map, byte[] predicate, Consumer<@Nullable EntryFilter> add) {
        Session session = call.session;
        Consumer<RequestException> onFailure = error -> session.refuse(call.correlationId, error);
        Consumer<Query> then = query -> {
            try {
                if (!session.isClosed()) {
                    add.accept(new PredicateFilter(services, session, map, query, predicate.length));
                }
            } catch (RequestException full) {
                onFailure.accept(full);
            }
        };
        int cost = Backlog.FREE_BYTES + predicate.length;
        session.backlog.requests.accept(cost);
        SideWork.run(
                services,
                session,
                predicate.length > QueryPlan.MAX_QUICK_BYTES,
                () -> services.queries().filter(map.name(), predicate),
                then.andThen(query -> session.backlog.requests.accept(-cost)),
                onFailure.andThen(error -> session.backlog.requests.accept(-cost)));
    }

    @Override
    public boolean hasNaturalTypes() {
        return map.type().equals(Maps.TYPE) && services.catalog().hasNaturalEventTypes();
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
                    String problem = MapBlocks.quote(map.name() + ": " + error.getMessage());
                    FAILURES.warn("Dropping an event, because its listener's predicate has failed on map " + problem);
                    end.accept(Optional.empty());
                });
    }
}
