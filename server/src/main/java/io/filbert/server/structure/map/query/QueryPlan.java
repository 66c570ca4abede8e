package io.filbert.server.structure.map.query;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.query.Queries;
import io.filbert.query.Query;
import io.filbert.query.result.Accumulator;
import io.filbert.query.result.Projection;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.SideWork;
import io.filbert.server.structure.map.query.QueryMessage.Output;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A compiled query. Each member that takes part compiles the client's own request. Thread-safe. */
public final class QueryPlan {
    /** A longer request is not compiled on a worker. */
    public static final int MAX_QUICK_BYTES = 16 << 10;

    final QueryMessage message;
    final Query query;
    final @Nullable Projection projection;

    /** The rows after which a step ends. */
    final int rowsPerStep;

    final MapServices services;

    private final Queries queries;

    /** Throws {@link RequestException}, and may need user code. */
    private QueryPlan(QueryMessage message, MapServices services, int rowsPerStep) {
        this.services = services;
        this.message = message;
        queries = services.queries();
        this.rowsPerStep = rowsPerStep;
        byte[] predicate = message.predicate();
        query = message.output() == Output.TARGETS && predicate != null
                ? queries.filter(message.map(), predicate)
                : queries.query(message.map(), predicate);
        projection = message.output() == Output.PROJECTIONS
                ? queries.projection(message.map(), requireNonNull(message.code()))
                : null;
    }

    /** Compiles a request that has been read. One of the two consumers is called, on the session's worker. */
    static void compile(
            MapServices services,
            Session session,
            Request request,
            QueryMessage message,
            Consumer<QueryPlan> then,
            Consumer<RequestException> onFailure) {
        // The entries to be changed come from many partitions in turn, since one partition takes one at a time.
        int rows = request.type == MessageType.MAP_FETCH_WITH_QUERY
                ? Math.max(1, Math.min(request.message.fixedInt(0), 4096))
                : message.output() == Output.TARGETS ? 64 : 4096;
        Supplier<QueryPlan> compiler = () -> {
            QueryPlan plan = new QueryPlan(message, services, rows);
            if (plan.accumulates()) {
                plan.newAccumulator();
            }
            return plan;
        };
        SideWork.run(services, session, request.message.length() > MAX_QUICK_BYTES, compiler, then, onFailure);
    }

    boolean accumulates() {
        return message.output() == Output.AGGREGATE || message.output() == Output.PAGE;
    }

    /** May need user code. */
    Accumulator newAccumulator() {
        QueryMessage.Page page = message.page();
        return page == null
                ? queries.aggregation(message.map(), requireNonNull(message.code()))
                : queries.paging(
                        message.map(),
                        message.predicate(),
                        message.code(),
                        page.iterationType(),
                        page.number(),
                        page.size(),
                        page.anchors());
    }

    boolean returnsKeys() {
        return message.output() == Output.KEYS
                || message.output() == Output.ENTRIES
                || message.output() == Output.TARGETS;
    }

    boolean returnsValues() {
        return message.output() == Output.VALUES
                || message.output() == Output.ENTRIES
                || (message.output() == Output.TARGETS && message.predicate() != null);
    }

    /** An iterator's caller waits for the first rows. */
    boolean isForIterator() {
        return projection != null && message.partitions() != null;
    }

    /** Null for all. */
    int @Nullable [] partitions() {
        int[] ofMessage = message.partitions();
        int[] ofPredicate = query.partitions();
        if (ofMessage == null || ofPredicate == null) {
            return ofMessage == null ? ofPredicate : ofMessage;
        }
        return IntStream.of(ofMessage)
                .filter(partition -> Arrays.binarySearch(ofPredicate, partition) >= 0)
                .toArray();
    }
}
