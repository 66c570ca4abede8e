package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Durability;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * The clients. They contend for one key per map and partition, whose history must be linearizable. They also insert
 * keys that are never written again, which must survive even a merge, and publish schemas.
 */
final class Workload {
    /** The effect of each of their removals is at most so long, and that of each put longer. */
    static final int MAX_REMOVAL_BYTES = 40;

    private static final int MAX_CALLS_PER_MEMBER = 24;
    private static final int CLIENTS = 4;

    private final World world;
    private final Scheduler clock;
    private final int hotKeyCount;
    private final Map<Integer, List<Operation>> histories = new TreeMap<>();
    private final Map<Integer, Integer> lastFound = new HashMap<>();
    private final Map<SimMember, Integer> openCalls = new HashMap<>();
    private final List<ByteBuffer> publishedSchemas = new ArrayList<>();
    private int nextInsertKey;
    private int lastValue;
    private int lastKey;
    private boolean running;

    /** False where sides may go on apart, each without the other's schemas. */
    boolean oneClusterAtATime = true;

    Workload(World world) {
        this.world = world;
        this.clock = world.clock;
        this.hotKeyCount = world.settings.partitionCount() * world.maps.size();
        this.nextInsertKey = hotKeyCount;
    }

    void start() {
        running = true;
        step();
    }

    void stop() {
        running = false;
    }

    private void step() {
        if (running) {
            world.withAnyMember(this::step);
        }
    }

    private void step(SimMember member) {
        if (openCalls.getOrDefault(member, 0) < MAX_CALLS_PER_MEMBER) {
            burst(member, clock.between(1, 3));
        }
        if (clock.chance(0.005)) {
            publishSchema(member);
        }
        clock.after(clock.upTo(40 * Scheduler.MILLIS), this::step);
    }

    /** Sends random calls to one member at once. */
    void burst(SimMember member, int count) {
        for (int i = 0; running && i < count; i++) {
            if (clock.chance(0.08)) {
                insert(member);
                continue;
            }
            lastKey = clock.chance(0.4) ? lastKey : clock.between(0, hotKeyCount - 1);
            int dice = clock.between(0, 9);
            Operation.Kind kind = dice < 4
                    ? Operation.Kind.GET
                    : dice < 8 ? Operation.Kind.PUT : dice < 9 ? Operation.Kind.REMOVE : Operation.Kind.REPLACE_IF_SAME;
            call(member, kind, lastKey);
        }
    }

    Operation insert(SimMember member) {
        return call(member, Operation.Kind.PUT, nextInsertKey++);
    }

    Operation call(SimMember member, Operation.Kind kind, int key) {
        Operation op = new Operation(kind, key, ++lastValue, lastFound.getOrDefault(key, 0));
        op.startNanos = clock.now();
        histories.computeIfAbsent(key, k -> new ArrayList<>()).add(op);
        openCalls.merge(member, 1, Integer::sum);
        int client = clock.between(1, CLIENTS);
        member.connectionOf(new UUID(4, client)).call(op.toCall(world, client), answer -> {
            op.end(answer, clock.now());
            openCalls.merge(member, -1, Integer::sum);
            if (op.outcome == Operation.Outcome.OK) {
                lastFound.put(key, op.applyTo(op.found));
            }
        });
        for (SimMember owner : world.running()) {
            if (owner.store.damage.has(key) && owner.store.role(world.partitionOf(key)) == 0) {
                owner.store.damage.read(key, () -> {});
            }
        }
        return op;
    }

    private void publishSchema(SimMember member) {
        HeapMessageWriter out = new HeapMessageWriter();
        new Schema("type" + ++lastValue, List.of())
                .write(out.beginRequest(MessageType.CLIENT_SEND_SCHEMA, 0, Frames.NO_PARTITION));
        out.endMessage();
        byte[] schema = out.toArray();
        openCalls.merge(member, 1, Integer::sum);
        member.run(
                SimMember.CONTROL_LANE,
                () -> member.cluster.request(new CatalogRequest.AddSchema(ByteBuffer.wrap(schema)), answer -> {
                    openCalls.merge(member, -1, Integer::sum);
                    if (answer.refusal() != null) {
                        return;
                    }
                    publishedSchemas.add(ByteBuffer.wrap(schema));
                    for (ClusterMember listed : member.cluster.view().members()) {
                        assertThat(world.memberOn(listed.node()).schemas).contains(ByteBuffer.wrap(schema));
                    }
                }));
    }

    /** Checks that a member that has just taken a table has every schema published so far. */
    void checkSchemas(SimMember member) {
        if (oneClusterAtATime && member.cluster.stats().ready() && !member.schemas.containsAll(publishedSchemas)) {
            throw new AssertionError(member + " serves without every schema");
        }
    }

    /** Reads every key once more, and checks that every call to a running member has ended. */
    void finish() {
        List<SimMember> members = world.running();
        BooleanSupplier allEnded = () -> members.stream().allMatch(member -> openCalls.getOrDefault(member, 0) == 0);
        assertThat(clock.runUntil(allEnded, 60 * Scheduler.SECONDS))
                .as("every call ends")
                .isTrue();
        List<Operation> reads = List.copyOf(histories.keySet()).stream()
                .map(key -> call(clock.pick(members), Operation.Kind.GET, key))
                .toList();
        assertThat(clock.runUntil(allEnded, 60 * Scheduler.SECONDS))
                .as("every last read ends")
                .isTrue();
        assertThat(reads).allMatch(read -> read.outcome == Operation.Outcome.OK);
        members.forEach(member -> assertThat(member.schemas.containsAll(publishedSchemas))
                .as("schemas of %s", member)
                .isTrue());
    }

    /**
     * Checks the maps that promise to survive so many deaths at once, or the restarts that there were.
     *
     * @param contendedToo false to check only the keys that were written once, in maps without asynchronous backups
     */
    void check(int deaths, boolean contendedToo) {
        histories.forEach((key, history) -> {
            World.MapKind map = world.mapOf(key);
            boolean survives = map.sync() >= deaths || (world.restarts != null && world.restarts.keeps(map));
            boolean onlyForgets = world.restarts != null && map.durability() == Durability.NONE && map.async() == 0;
            if ((survives || onlyForgets) && (contendedToo || (key >= hotKeyCount && map.async() == 0))) {
                List<Operation> around = Linearizability.violation(survives ? history : withLosses(key, history));
                if (!around.isEmpty()) {
                    throw new AssertionError("Not linearizable: key " + key + " of " + world.mapOf(key)
                            + " in partition " + world.partitionOf(key) + "\n"
                            + around.stream().map(Operation::toString).collect(Collectors.joining("\n")));
                }
            }
        });
    }

    /** An entry that is not stored may vanish with each process, but no older value may come back. */
    private List<Operation> withLosses(int key, List<Operation> history) {
        List<Operation> all = new ArrayList<>(history);
        for (long nanos : world.restarts.endNanos) {
            Operation loss = new Operation(Operation.Kind.REMOVE, key, 0, 0);
            loss.startNanos = nanos;
            all.add(loss);
        }
        return all;
    }

    long count(Operation.Outcome outcome) {
        return histories.values().stream()
                .flatMap(List::stream)
                .filter(op -> op.outcome == outcome)
                .count();
    }
}
