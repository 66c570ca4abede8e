package io.filbert.server.inquiry;

import static java.util.Objects.requireNonNull;

import io.filbert.server.buffer.Backlog;
import io.filbert.server.engine.ClientProfile;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.RequestObserver;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.executor.RefusalLog;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import io.filbert.server.security.Access;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Which clients are connected, which of them are busy, slow to read or get errors, and which were not let in. */
record Clients(Engine engine, Team team) implements Topic<Clients.Part> {
    private static final Route ROUTE = new Route("/clients.json", false, 1, 100, 1000);

    /** Those that need attention come first. */
    private static final Comparator<Use> BY_INTEREST = Comparator.comparing(Use::slowToRead)
            .thenComparing(use -> use.newErrors > 0)
            .thenComparingLong(Use::requests)
            .thenComparingLong(Use::errors)
            .reversed();

    record Who(String name, String type, String version, List<String> labels, String address) {
        static Who of(ClientProfile client) {
            return new Who(
                    client.name(),
                    client.type(),
                    client.version(),
                    client.labels(),
                    client.remote().getHostAddress());
        }

        JsonObject toJson() {
            return new JsonObject()
                    .with("name", name)
                    .with("type", type)
                    .with("version", version)
                    .with("labels", labels)
                    .with("address", address);
        }
    }

    /**
     * Of one connection, or of several together.
     *
     * @param requests like {@code newErrors}, while it was watched
     * @param slowToRead whether it had a backlog of replies both before and after that
     * @param lastErrorGist quotes no key or value
     */
    record Use(
            long ageMillis,
            long requests,
            long unsentBytes,
            boolean slowToRead,
            long errors,
            long newErrors,
            String lastError,
            String lastErrorGist) {
        Use plus(Use other) {
            boolean isLater = other.newErrors > newErrors || lastError.isEmpty();
            return new Use(
                    Math.max(ageMillis, other.ageMillis),
                    requests + other.requests,
                    unsentBytes + other.unsentBytes,
                    slowToRead || other.slowToRead,
                    errors + other.errors,
                    newErrors + other.newErrors,
                    isLater ? other.lastError : lastError,
                    isLater ? other.lastErrorGist : lastErrorGist);
        }
    }

    record Connection(UUID client, Who who, String user, Use use) {}

    record TurnedAway(Who who, String reason, long count, long agoMillis) {}

    /** {@code connections} has those that need attention most, out of {@code connectionCount}. */
    record Part(List<Connection> connections, int connectionCount, List<TurnedAway> turnedAway) {}

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public Class<Part> answerType() {
        return Part.class;
    }

    @Override
    public CompletableFuture<Part> answer(Question question) {
        return team.watch(question.millis(), Counter::new, Counter::end).thenApply(byWorker -> {
            long nowNanos = engine.nanoTime();
            return new Part(
                    byWorker.stream()
                            .flatMap(List::stream)
                            .sorted(Comparator.comparing(Connection::use, BY_INTEREST))
                            .limit(ROUTE.maxLimit())
                            .toList(),
                    byWorker.stream().mapToInt(List::size).sum(),
                    engine.membership().turnedAway.recent(nowNanos).stream()
                            .map(line -> new TurnedAway(
                                    Who.of(line.kind().client()),
                                    line.kind().reason(),
                                    line.count(),
                                    TimeUnit.NANOSECONDS.toMillis(nowNanos - line.lastNanos())))
                            .toList());
        });
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        Map<UUID, Connection> clients = new LinkedHashMap<>();
        Map<UUID, List<String>> members = new HashMap<>();
        List<Map.Entry<String, TurnedAway>> turnedAway = new ArrayList<>();
        round.answers().forEach((member, part) -> {
            for (Connection connection : part.connections) {
                clients.merge(
                        connection.client,
                        connection,
                        (one, other) -> new Connection(one.client, one.who, one.user, one.use.plus(other.use)));
                members.computeIfAbsent(connection.client, absent -> new ArrayList<>())
                        .add(member);
            }
            part.turnedAway.forEach(each -> turnedAway.add(Map.entry(member, each)));
        });
        Question question = round.question();
        return new JsonObject()
                .with("seconds", question.millis() / 1000)
                .with(
                        "connectionCount",
                        round.answers().values().stream()
                                .mapToInt(Part::connectionCount)
                                .sum())
                .with(
                        "clients",
                        clients.values().stream()
                                .sorted(Comparator.comparing(Connection::use, BY_INTEREST))
                                .limit(question.limit())
                                .map(client ->
                                        toJson(client, requireNonNull(members.get(client.client)), question, viewer))
                                .toList())
                .with(
                        "turnedAway",
                        turnedAway.stream()
                                .sorted(Comparator.comparingLong(each -> each.getValue().agoMillis))
                                .limit(question.limit())
                                .map(each -> each.getValue()
                                        .who
                                        .toJson()
                                        .with("member", each.getKey())
                                        .with("reason", each.getValue().reason)
                                        .with("count", each.getValue().count)
                                        .with("agoMillis", each.getValue().agoMillis))
                                .toList());
    }

    private static JsonObject toJson(Connection client, List<String> members, Question question, Viewer viewer) {
        Use use = client.use;
        return client.who
                .toJson()
                .with("id", client.client.toString())
                .with("user", client.user)
                .with("members", members)
                .with("connectedMillis", use.ageMillis)
                .with("requestsPerSecond", TopKeys.perSecond(use.requests, question))
                .with("unsentBytes", use.unsentBytes)
                .with("slowToRead", use.slowToRead)
                .with("errors", use.errors)
                .with("errorsPerSecond", TopKeys.perSecond(use.newErrors, question))
                .with("lastError", viewer.mayReadAll() ? use.lastError : use.lastErrorGist);
    }

    /** Counts the requests of one worker's connections. Confined to that worker. */
    private static final class Counter implements RequestObserver {
        private final Worker worker;
        private final Map<Session, Tally> tallies = new HashMap<>();

        private static final class Tally {
            long requests;
            long errorsBefore;
            boolean hadBacklog;
        }

        Counter(Worker worker) {
            this.worker = worker;
            for (Session session : worker.engine.membership().sessionsOf(worker)) {
                Tally tally = tallyOf(session);
                tally.errorsBefore = logOf(session).errors().count();
                tally.hadBacklog = hasBacklog(session);
            }
        }

        @Override
        public void see(@Nullable Session session, Request request) {
            if (session != null) {
                tallyOf(session).requests++;
            }
        }

        List<Connection> end() {
            return worker.engine.membership().sessionsOf(worker).stream()
                    .map(this::describe)
                    .toList();
        }

        private Connection describe(Session session) {
            Tally tally = tallyOf(session);
            RefusalLog.Errors errors = logOf(session).errors();
            Access access = session.access();
            return new Connection(
                    requireNonNull(session.client()),
                    Who.of(logOf(session).client),
                    access == null ? "" : access.user(),
                    new Use(
                            TimeUnit.NANOSECONDS.toMillis(worker.engine.nanoTime() - session.authenticatedNanos),
                            tally.requests,
                            session.backlog.replyBytes(),
                            tally.hadBacklog && hasBacklog(session),
                            errors.count(),
                            errors.count() - tally.errorsBefore,
                            errors.lastReason(),
                            errors.lastGist()));
        }

        private Tally tallyOf(Session session) {
            return tallies.computeIfAbsent(session, absent -> new Tally());
        }

        private static RefusalLog logOf(Session session) {
            return requireNonNull(session.executor.replies.refusals);
        }

        private static boolean hasBacklog(Session session) {
            return session.backlog.replyBytes() > Backlog.FREE_BYTES;
        }
    }
}
