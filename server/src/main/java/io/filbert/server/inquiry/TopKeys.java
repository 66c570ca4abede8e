package io.filbert.server.inquiry;

import io.filbert.catalog.ObjectName;
import io.filbert.server.display.Display;
import io.filbert.server.engine.ClientProfile;
import io.filbert.server.engine.Engine;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which objects and keys are hot, and which entries are big. A request counts on the member that its client sent it to. */
record TopKeys(Engine engine, Team team, ScheduledExecutorService thread) implements Topic<TopKeys.Part> {
    private static final Route ROUTE = new Route("/top.json", false, 3, 10, 100);

    /** Clients may send one key's requests to several members, so each names more keys than are shown. */
    private static final int SPARE_FACTOR = 2;

    /** Enough for the longest key in hex. Compact's names can make a key's text far longer than its bytes. */
    private static final int MAX_KEY_CHARS = 4 * KeyName.MAX_BYTES;

    /**
     * @param hash the same on all members
     * @param data empty if it is longer than {@link #MAX_BYTES}
     */
    record KeyName(long hash, int length, ByteBuffer data) {
        static final int MAX_BYTES = 4096;
        static final KeyName NONE = new KeyName(0, 0, ByteBuffer.allocate(0));

        static KeyName of(long hash, int length, Supplier<byte[]> data) {
            return new KeyName(hash, length, length > MAX_BYTES ? NONE.data : ByteBuffer.wrap(data.get()));
        }
    }

    record Hot(ObjectName object, KeyName key, long reads, long writes) {
        Hot plus(Hot other) {
            return new Hot(object, key, reads + other.reads, writes + other.writes);
        }
    }

    /** {@code bytes} are those of the serialized key and value. */
    record Big(ObjectName object, KeyName key, long bytes) {}

    record Scan(List<Big> largest, long examined, long entries) {}

    record Part(List<Hot> objects, List<Hot> keys, Scan scan) {}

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
        HotKeys hot = new HotKeys(question);
        int limit = SPARE_FACTOR * question.limit();
        return team.watch(question.millis(), worker -> hot.newSampler(), sampler -> sampler)
                .thenCombine(
                        new BigKeys(engine, question, thread).start(),
                        (ended, scan) -> new Part(toHot(hot.topObjects(limit)), toHot(hot.topKeys(limit)), scan));
    }

    @Override
    public JsonObject report(Round<Part> round, Viewer viewer) {
        Display display = new Display(engine.schemas()::get);
        Question question = round.question();
        List<Part> parts = List.copyOf(round.answers().values());
        Function<Hot, JsonObject> rates = hot -> row(hot.object, hot.key, display, viewer)
                .with("readsPerSecond", perSecond(hot.reads, question))
                .with("writesPerSecond", perSecond(hot.writes, question));
        return new JsonObject()
                .with("seconds", question.millis() / 1000)
                .with(
                        "hotObjects",
                        hottest(parts.stream().flatMap(part -> part.objects.stream()), question)
                                .map(rates)
                                .toList())
                .with(
                        "hotKeys",
                        hottest(parts.stream().flatMap(part -> part.keys.stream()), question)
                                .map(rates)
                                .toList())
                .with(
                        "bigKeys",
                        parts.stream()
                                .flatMap(part -> part.scan.largest.stream())
                                .sorted(Comparator.comparingLong(Big::bytes).reversed())
                                .limit(question.limit())
                                .map(big -> row(big.object, big.key, display, viewer)
                                        .with("bytes", big.bytes))
                                .toList())
                .with(
                        "examinedEntries",
                        parts.stream().mapToLong(part -> part.scan.examined).sum())
                .with(
                        "entries",
                        parts.stream().mapToLong(part -> part.scan.entries).sum());
    }

    /** To one decimal. */
    static double perSecond(long count, Question question) {
        return Math.round(10_000.0 * count / question.millis()) / 10.0;
    }

    private static List<Hot> toHot(List<HotKeys.Count> counts) {
        return counts.stream()
                .map(count -> new Hot(count.object, count.key, count.reads, count.writes))
                .toList();
    }

    private static Stream<Hot> hottest(Stream<Hot> all, Question question) {
        return all
                .collect(Collectors.toMap(hot -> Map.entry(hot.object, hot.key.hash), hot -> hot, Hot::plus))
                .values()
                .stream()
                .sorted(Comparator.comparingLong(hot -> -(hot.reads + hot.writes)))
                .limit(question.limit());
    }

    private static JsonObject row(ObjectName object, KeyName key, Display display, Viewer viewer) {
        JsonObject row = new JsonObject().with("type", object.type().label()).with("name", object.name());
        if (key.length == 0) {
            return row;
        } else if (!viewer.mayRead().test(object)) {
            return row.with("keyHidden", true);
        } else if (!key.data.hasRemaining()) {
            return row.with("key", "(a key of " + key.length + " bytes)");
        }
        byte[] data = new byte[key.data.remaining()];
        key.data.duplicate().get(data);
        return row.with("key", ClientProfile.cut(display.text(data), MAX_KEY_CHARS))
                .with("serializedKey", HexFormat.of().formatHex(data));
    }
}
