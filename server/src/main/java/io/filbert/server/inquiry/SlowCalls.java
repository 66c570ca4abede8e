package io.filbert.server.inquiry;

import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Which recent calls were slow; see {@link SlowCall}. */
record SlowCalls(Engine engine, List<Worker> workers) implements Topic<SlowCalls.Part> {
    private static final Route ROUTE = new Route("/slow.json", false, 0, 30, 1000);
    private static final Comparator<Calls> LATEST_FIRST = Comparator.comparingLong(Calls::agoMillis);

    /** All of one kind. */
    record Calls(
            String operation,
            String object,
            Clients.Who client,
            String waitedFor,
            long count,
            long longestMillis,
            long agoMillis) {}

    record Part(List<Calls> calls) {}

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
        long nowNanos = engine.nanoTime();
        return CompletableFuture.completedFuture(new Part(workers.stream()
                .flatMap(worker -> worker.slowCalls.recent(nowNanos).stream())
                .map(line -> new Calls(
                        line.kind().type().label(),
                        line.kind().object(),
                        Clients.Who.of(line.kind().client()),
                        line.kind().cause().text,
                        line.count(),
                        TimeUnit.NANOSECONDS.toMillis(line.longestNanos()),
                        TimeUnit.NANOSECONDS.toMillis(Math.max(0, nowNanos - line.lastNanos()))))
                .sorted(LATEST_FIRST)
                .limit(question.limit())
                .toList()));
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        return new JsonObject()
                .with(
                        "calls",
                        round.answers().entrySet().stream()
                                .flatMap(answer -> answer.getValue().calls.stream()
                                        .map(calls -> Map.entry(answer.getKey(), calls)))
                                .sorted(Map.Entry.comparingByValue(LATEST_FIRST))
                                .limit(round.question().limit())
                                .map(each -> toJson(each.getKey(), each.getValue()))
                                .toList());
    }

    private static JsonObject toJson(String member, Calls calls) {
        return new JsonObject()
                .with("operation", calls.operation)
                .with("object", calls.object)
                .with("waitedFor", calls.waitedFor)
                .with("count", calls.count)
                .with("longestMillis", calls.longestMillis)
                .with("agoMillis", calls.agoMillis)
                .with("client", calls.client.toJson())
                .with("member", member);
    }
}
