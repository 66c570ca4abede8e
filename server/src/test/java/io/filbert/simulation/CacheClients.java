package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.table.ClusterView;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.protocol.Data;
import io.filbert.server.engine.Entries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** The clients that use expiry, locks, eviction and queues, what they have in common, and the checks on them at rest. */
final class CacheClients {
    private static final int READERS = 24;
    private static final int LOCKERS = 6;

    /** The client of all calls that concern no lock. */
    static final UUID ANYBODY = new UUID(5, 0);

    /** An effect was applied so long after it was made, the partition has a new owner, or a call has gone astray. */
    private record Arrival(long atNanos, long delayNanos, int newOwners, int strayCalls) {}

    /**
     * The new owners of a partition in some time, and the longest that one of its effects was under way.
     *
     * @param strayCalls those that were given up, and may have run at any time since
     */
    record Moves(int count, long maxDelayNanos, int strayCalls) {}

    final World world;
    final Scheduler clock;
    final SimLockers lockers;

    boolean running;

    /** Null unless some map has a store. */
    SimDatabase database;

    // How often the cases that matter have come up.
    int keptAliveThroughMove;
    int heldThroughMove;

    private final Map<Integer, List<Arrival>> arrivals = new HashMap<>();

    /** When each value was stored. */
    private final Map<Integer, Long> born = new HashMap<>();

    private final Set<Integer> ended = new HashSet<>();
    private final SimEvictions evictions = new SimEvictions(this);
    private final List<SimStructure> structures;
    private final boolean usesMaps;
    private int lastNumber;
    private int openCalls;

    /** The clients of maps, locks and queues. */
    CacheClients(World world) {
        this(
                world,
                true,
                clients -> List.of(new SimQueue(clients, SimQueue.UNBOUNDED), new SimQueue(clients, SimQueue.BOUNDED)));
    }

    CacheClients(World world, boolean usesMaps, Function<CacheClients, List<SimStructure>> others) {
        this.usesMaps = usesMaps;
        this.world = world;
        clock = world.clock;
        lockers = new SimLockers(this);
        structures = others.apply(this);
    }

    int nextNumber() {
        return ++lastNumber;
    }

    void start() {
        running = true;
        if (usesMaps) {
            for (int i = 0; i < READERS; i++) {
                new SimReader(this).write();
            }
            lockers.start(LOCKERS);
            evictions.write();
        }
        structures.forEach(SimStructure::start);
    }

    /** Sends a call to any member. */
    void send(UUID client, Call call, Consumer<Answer> then) {
        openCalls++;
        world.withAnyMember(member -> member.connectionOf(client).call(call, answer -> {
            openCalls--;
            if (answer.isOk() || answer.isNotTheLocksHolder()) {
                then.accept(answer);
                return;
            }
            if (answer.outcome() == Operation.Outcome.UNKNOWN) {
                sawStrayCall(call.partition());
            }
            after(100 * Scheduler.MILLIS, () -> then.accept(answer));
        }));
    }

    /** Sends a call again until it has been answered, as clients do with reads and with the calls on a lock. */
    void insist(UUID client, Call call, Consumer<Answer> then) {
        send(client, call, answer -> {
            if (answer.isOk() || answer.isNotTheLocksHolder()) {
                then.accept(answer);
            } else {
                insist(client, call, then);
            }
        });
    }

    /** Lets a client think for up to so long. */
    void after(long maxNanos, Runnable action) {
        openCalls++;
        clock.after(clock.upTo(maxNanos), () -> {
            action.run();
            openCalls--;
        });
    }

    /** Takes an effect at its commit: the value that it stored and the one that it replaced or removed, or 0. */
    void sawChange(int newValue, int oldValue, long madeNanos) {
        if ((newValue != 0 && born.put(newValue, madeNanos) != null) || (oldValue != 0 && !ended.add(oldValue))) {
            throw new AssertionError("A change had two effects: from " + oldValue + " to " + newValue);
        }
    }

    long whenStored(int acknowledgedValue) {
        Long nanos = born.get(acknowledgedValue);
        assertThat(nanos).as("the effect of writing %d", acknowledgedValue).isNotNull();
        return nanos;
    }

    void sawDelay(int partition, long delayNanos) {
        arrivalsIn(partition).add(new Arrival(clock.now(), delayNanos, 0, 0));
    }

    void sawNewOwner(int partition) {
        arrivalsIn(partition).add(new Arrival(clock.now(), 0, 1, 0));
    }

    void sawStrayCall(int partition) {
        arrivalsIn(partition).add(new Arrival(clock.now(), 0, 0, 1));
    }

    Moves movesSince(int key, long sinceNanos) {
        List<Arrival> all = arrivalsIn(world.partitionOf(key));
        int count = 0;
        long maxDelayNanos = 0;
        int strayCalls = 0;
        for (int i = all.size() - 1; i >= 0 && all.get(i).atNanos >= sinceNanos; i--) {
            count += all.get(i).newOwners;
            maxDelayNanos = Math.max(maxDelayNanos, all.get(i).delayNanos);
            strayCalls += all.get(i).strayCalls;
        }
        return new Moves(count, maxDelayNanos, strayCalls);
    }

    /** Stops the clients, lets every deadline pass, and checks what is left. */
    void finish() {
        running = false;
        assertThat(clock.runUntil(() -> openCalls == 0, 120 * Scheduler.SECONDS))
                .as("every call ends")
                .isTrue();
        List<SimMember> survivors = world.running();
        assertThat(clock.runUntil(
                        () -> survivors.stream()
                                .allMatch(member -> member.map(SimReader.MAP).entries() == 0),
                        60 * Scheduler.SECONDS))
                .as("expired entries go without being touched")
                .isTrue();
        assertThat(clock.runUntil(() -> structures.stream().allMatch(SimStructure::isAtRest), 120 * Scheduler.SECONDS))
                .as("the clients of every structure come to rest")
                .isTrue();
        clock.runFor(4 * Scheduler.SECONDS);
        world.settle();
        structures.forEach(SimStructure::check);
        checkReplicas(survivors);
        if (usesMaps) {
            lockers.check(survivors);
            evictions.check(survivors);
        }
    }

    private void checkReplicas(List<SimMember> survivors) {
        ClusterView view = survivors.get(0).cluster.view();
        for (int p = 0; p < view.owners().size(); p++) {
            List<String> owned = contents(world.memberOn(view.owners().get(p).node()), p);
            for (SimMember member : survivors) {
                assertThat(contents(member, p))
                        .as("Replicas differ: replica %d of %d", member.store.role(p), p)
                        .isEqualTo(member.store.role(p) < 0 ? List.of() : owned);
            }
        }
    }

    private static List<String> contents(SimMember member, int partition) {
        List<String> contents = new ArrayList<>();
        MapShard shard = member.maps().shardOf(partition);
        member.store.scan(partition, (object, entry) -> {
            if (entry.valueLength() == Data.HEADER_BYTES) {
                // The key of a set's or a multimap's entry says all.
                contents.add(object.name() + " has " + HexFormat.of().formatHex(Entries.keyOf(entry)));
                return;
            }
            String held = object.name() + " has " + Numbers.in(entry) + " version " + entry.version();
            contents.add(
                    object instanceof GridMap map
                            ? held + " under " + Numbers.inKeyOf(entry) + (shard.isLocked(map, entry) ? " locked" : "")
                            : held);
        });
        Collections.sort(contents);
        return contents;
    }

    private List<Arrival> arrivalsIn(int partition) {
        return arrivals.computeIfAbsent(partition, unused -> new ArrayList<>());
    }
}
