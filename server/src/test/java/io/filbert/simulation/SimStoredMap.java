package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectSettings;
import io.filbert.map.Maps;
import io.filbert.protocol.MessageType;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.file.Configs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The clients of one map that has the {@link SimDatabase} behind it, and whose entries are evicted all the time. Each key's
 * history is linearizable, and ends with what the database has. Acknowledged writes reach it in order: without coalescing
 * every one, by the end of a flush.
 */
final class SimStoredMap implements SimStructure {

    static final int KEYS = 10;

    private static final int CLIENTS = 8;
    private static final Map<String, ObjectSettings> BLOCKS = new ConcurrentHashMap<>();

    enum Mode {
        THROUGH(""),
        COALESCED("write-delay-seconds: 1, write-batch-size: 3"),
        EVERY_WRITE("write-delay-seconds: 1, write-coalescing: false");

        final String keys;

        Mode(String keys) {
            this.keys = keys;
        }
    }

    private final CacheClients clients;
    private final Scheduler clock;
    private final Mode mode;
    private final String name;
    private final List<Operation> history = new ArrayList<>();

    SimStoredMap(CacheClients clients, Mode mode) {
        this.clients = clients;
        this.mode = mode;
        clock = clients.clock;
        name = mode.name();
    }

    @Override
    public void start() {
        World.MapKind kind = clients.world.maps.get(0);
        String yaml = """
                filbert:
                  user-code: {directory: .}
                  map: {a: {backup-count: %d, map-store: {class-name: Simulated, %s}}}
                """.formatted(kind.sync(), mode.keys);
        ObjectSettings block = BLOCKS.computeIfAbsent(
                yaml,
                text -> BlockCodec.encode(Configs.parse(text).maps().blocks().get("a")));
        boolean[] added = {false};
        clients.world
                .running()
                .get(0)
                .cluster
                .request(
                        new CatalogRequest.AddBlock(Maps.TYPE.named(name), block),
                        answer -> added[0] = answer.refusal() == null);
        assertThat(clock.runUntil(() -> added[0], 30 * Scheduler.SECONDS))
                .as("the block is added")
                .isTrue();
        IntStream.range(0, CLIENTS)
                .forEach(client -> act(new UUID(17, mode.name().length() * 100L + client)));
        disturb();
    }

    @Override
    public boolean isAtRest() {
        return clients.world.running().stream()
                .flatMap(member -> member.engine.objects().all().stream())
                .allMatch(object -> !object.isCompanion() || object.entries() == 0);
    }

    @Override
    public void check() {
        for (int key = 0; key < KEYS; key++) {
            Operation inMap = new Operation(Operation.Kind.GET, key, 0, 0);
            send(CacheClients.ANYBODY, inMap, () -> {});
            assertThat(clock.runUntil(() -> inMap.outcome == Operation.Outcome.OK, 30 * Scheduler.SECONDS))
                    .isTrue();
            Operation inDatabase = new Operation(Operation.Kind.GET, key, 0, 0);
            inDatabase.startNanos = clock.now() + 1;
            inDatabase.endNanos = clock.now() + 2;
            inDatabase.outcome = Operation.Outcome.OK;
            inDatabase.found = clients.database.value(name, key);
            List<Operation> own = Stream.concat(
                            history.stream().filter(op -> op.key == inMap.key), Stream.of(inDatabase))
                    .toList();
            // A write-through of unknown outcome may be in the database alone.
            expect(mode == Mode.THROUGH || inMap.found == inDatabase.found, key, "the map has " + inMap.found);
            List<Operation> violation = Linearizability.violation(own);
            expect(violation.isEmpty(), key, "no order explains " + violation);
            checkOrder(key, own);
        }
        checkStored(Long.MAX_VALUE);
        // A cluster that restarts may have been down for most of the time.
        if (clients.world.restarts == null) {
            assertThat(history).as("writes to " + name).anyMatch(SimStoredMap::hasStored);
        }
    }

    private void act(UUID client) {
        if (!clients.running) {
            return;
        }
        int key = clock.between(0, KEYS - 1);
        Operation.Kind kind = clock.pick(List.of(Operation.Kind.values()));
        int expected = history.stream()
                .skip(Math.max(0, history.size() - 30))
                .filter(op -> op.key == key && clock.chance(0.7))
                .reduce(0, (before, op) -> op.value, (one, other) -> other);
        boolean stores = kind == Operation.Kind.PUT || kind == Operation.Kind.REPLACE_IF_SAME;
        Operation op = new Operation(kind, key, stores ? clients.nextNumber() : 0, expected);
        send(client, op, () -> clients.after(150 * Scheduler.MILLIS, () -> act(client)));
    }

    private void send(UUID client, Operation op, Runnable then) {
        history.add(op);
        op.startNanos = clock.now();
        boolean inList = op.kind == Operation.Kind.GET && clock.chance(0.3);
        Call call = inList
                ? new Call(
                        MessageType.MAP_GET_ALL,
                        clients.world.partitionOf(op.key),
                        out -> out.string(name).begin().bytes(keyOf(op.key)).end())
                : op.toCall(clients.world, name, clients.nextNumber());
        clients.send(client, call, answer -> {
            if (inList && answer.isOk()) {
                answer.response().begin();
                op.endNanos = clock.now();
                op.outcome = Operation.Outcome.OK;
                if (!answer.response().skipEnd()) {
                    answer.nextValue();
                    op.found = answer.nextValue();
                }
            } else {
                op.end(answer, clock.now());
            }
            then.run();
        });
    }

    /** Evicts, reloads and flushes, none of which may show in a history. */
    private void disturb() {
        if (!clients.running) {
            return;
        }
        int key = clock.between(0, KEYS - 1);
        long sentNanos = clock.now();
        if (clock.chance(0.03)) {
            clients.send(CacheClients.ANYBODY, new Call(MessageType.MAP_FLUSH, -1, out -> out.string(name)), answer -> {
                if (answer.isOk()) {
                    checkStored(sentNanos);
                }
            });
        }
        Call call = clock.chance(0.8)
                ? Call.onKey(clients.world, MessageType.MAP_EVICT, name, key, clients.nextNumber())
                : new Call(
                        MessageType.MAP_LOAD_GIVEN_KEYS,
                        -1,
                        out -> out.putBoolean(true)
                                .string(name)
                                .begin()
                                .bytes(keyOf(key))
                                .end());
        clients.send(CacheClients.ANYBODY, call, answer -> {});
        clients.after(100 * Scheduler.MILLIS, this::disturb);
    }

    /** Each write that was acknowledged by then is in the database, or with coalescing, one that may be later. */
    private void checkStored(long byNanos) {
        for (Operation op : history) {
            List<Integer> log = clients.database.log(name, op.key);
            if (hasStored(op) && op.endNanos < byNanos && !log.contains(op.value)) {
                boolean replaced = history.stream()
                        .anyMatch(other -> other.key == op.key
                                && other.kind != Operation.Kind.GET
                                && !isBefore(other, op)
                                && log.contains(other.value));
                expect(mode == Mode.COALESCED && replaced, op.key, "an acknowledged write is missing: " + op);
            }
        }
    }

    /** Without coalescing, a new owner may repeat several writes, so there only the first time of each counts. */
    private void checkOrder(int key, List<Operation> own) {
        Map<Integer, Operation> writes =
                own.stream().filter(SimStoredMap::hasStored).collect(Collectors.toMap(op -> op.value, op -> op));
        Stream<Integer> log = clients.database.log(name, key).stream().filter(writes::containsKey);
        Operation latest = null;
        for (Operation op : (mode == Mode.EVERY_WRITE ? log.distinct() : log)
                .map(writes::get)
                .toList()) {
            expect(latest == null || !isBefore(op, latest), key, "out of order: " + op + " after " + latest);
            latest = latest == null || op.startNanos > latest.startNanos ? op : latest;
        }
    }

    private static boolean isBefore(Operation one, Operation other) {
        return one.outcome != Operation.Outcome.UNKNOWN && one.endNanos < other.startNanos;
    }

    private static boolean hasStored(Operation op) {
        return op.outcome == Operation.Outcome.OK
                && (op.kind == Operation.Kind.PUT
                        || (op.kind == Operation.Kind.REPLACE_IF_SAME && op.found == op.expected));
    }

    private byte[] keyOf(int key) {
        return Numbers.key(key, clients.world.settings.partitionCount());
    }

    private void expect(boolean condition, int key, String otherwise) {
        if (!condition) {
            throw new AssertionError("Store broken: " + otherwise + ". Key " + key + " of " + name + " in partition "
                    + clients.world.partitionOf(key) + " was given " + clients.database.log(name, key));
        }
    }
}
