package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.CacheCall.Answer;
import io.filbert.cluster.table.ClusterView;
import io.filbert.map.MapSettings;
import io.filbert.map.eviction.Eviction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The clients of a world whose members run real maps, what they have in common, and the checks on them at rest. */
final class CacheClients implements AutoCloseable {
    private static final int READERS = 24;
    private static final int LOCKERS = 6;

    /** Lets an object cross a simulated link as its number. */
    static final class Parcels<T> {
        private final List<T> sent = new ArrayList<>();

        byte[] pack(T item) {
            sent.add(item);
            return ByteBuffer.allocate(Integer.BYTES).putInt(sent.size() - 1).array();
        }

        T unpack(ByteBuffer bytes) {
            return sent.get(bytes.getInt());
        }
    }

    /** An effect was applied so long after it was made, or the partition has a new owner. */
    private record Arrival(long atNanos, long delayNanos, boolean newOwner) {}

    /** The new owners of a partition in some time, and the longest that one of its effects was under way. */
    record Moves(int count, long maxDelayNanos) {}

    final World world;
    final Scheduler clock;
    final List<SimCache> caches = new ArrayList<>();
    final Parcels<CacheCall> calls = new Parcels<>();
    final Parcels<Answer> answers = new Parcels<>();

    boolean running;

    // How often the cases that matter have come up.
    int keptAliveThroughMove;
    int heldThroughMove;

    private final Map<Integer, List<Arrival>> arrivals = new HashMap<>();
    private final Set<Long> born = new HashSet<>();
    private final Set<Long> ended = new HashSet<>();
    private final SimLockers lockers;
    private final SimEvictions evictions = new SimEvictions(this);
    private long lastNumber;
    private int openCalls;

    CacheClients(World world) {
        this.world = world;
        clock = world.clock;
        lockers = new SimLockers(this);
    }

    MapSettings settingsOf(String map) {
        int backups = world.backupCount();
        int minimum = world.minimumSize;
        Eviction eviction = map.equals(SimEvictions.MAP) ? SimEvictions.EVICTION : Eviction.NONE;
        return MapSettings.of(backups, minimum, eviction);
    }

    long nextNumber() {
        return ++lastNumber;
    }

    int partitionOf(long key) {
        return caches.get(0).key(key).partition();
    }

    void start() {
        running = true;
        for (int i = 0; i < READERS; i++) {
            new SimReader(this).write();
        }
        lockers.start(LOCKERS);
        evictions.write();
    }

    /** Sends a call to any member. If that dies first, the answer is unknown. */
    void send(CacheCall call, Consumer<Answer> then) {
        SimMember member = clock.pick(world.running());
        boolean[] over = {false};
        Consumer<Answer> ending = answer -> {
            assertThat(over[0]).as("a call has ended before").isFalse();
            over[0] = true;
            after(answer.isKnown() ? world.latencyNanos : 100 * Scheduler.MILLIS, () -> then.accept(answer));
            openCalls--;
        };
        openCalls++;
        clock.after(
                1 + clock.upTo(world.latencyNanos),
                () -> member.run(SimMember.CLIENT_LANE, () -> member.cache.request(call, ending)));
        clock.after(Scheduler.SECONDS, new Runnable() {
            @Override
            public void run() {
                if (!over[0] && member.alive) {
                    clock.after(Scheduler.SECONDS, this);
                } else if (!over[0]) {
                    ending.accept(Answer.UNKNOWN);
                }
            }
        });
    }

    /** Sends a call again until its outcome is known, as clients do with reads and with the calls on a lock. */
    void insist(CacheCall call, Consumer<Answer> then) {
        send(call, answer -> {
            if (answer.isKnown()) {
                then.accept(answer);
            } else {
                insist(call, then);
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
    void sawChange(long newValue, long oldValue) {
        if ((newValue != 0 && !born.add(newValue)) || (oldValue != 0 && !ended.add(oldValue))) {
            throw new AssertionError("A change had two effects: from " + oldValue + " to " + newValue);
        }
    }

    void checkHadEffect(long acknowledgedValue) {
        assertThat(born.contains(acknowledgedValue))
                .as("the write of %d has had its effect", acknowledgedValue)
                .isTrue();
    }

    void sawDelay(int partition, long delayNanos) {
        arrivalsIn(partition).add(new Arrival(clock.now(), delayNanos, false));
    }

    void sawNewOwner(int partition) {
        arrivalsIn(partition).add(new Arrival(clock.now(), 0, true));
    }

    Moves movesSince(long key, long sinceNanos) {
        List<Arrival> all = arrivalsIn(partitionOf(key));
        int count = 0;
        long maxDelayNanos = 0;
        for (int i = all.size() - 1; i >= 0 && all.get(i).atNanos >= sinceNanos; i--) {
            count += all.get(i).newOwner ? 1 : 0;
            maxDelayNanos = Math.max(maxDelayNanos, all.get(i).delayNanos);
        }
        return new Moves(count, maxDelayNanos);
    }

    /** Stops the clients, lets every deadline pass, and checks what is left. */
    void finish() {
        running = false;
        assertThat(clock.runUntil(() -> openCalls == 0, 120 * Scheduler.SECONDS))
                .as("every call ends")
                .isTrue();
        List<SimCache> survivors =
                world.running().stream().map(member -> member.cache).toList();
        assertThat(clock.runUntil(
                        () -> survivors.stream()
                                .allMatch(cache -> cache.map(SimReader.MAP).entries() == 0),
                        60 * Scheduler.SECONDS))
                .as("expired entries go without being touched")
                .isTrue();
        clock.runFor(4 * Scheduler.SECONDS);
        world.settle();
        checkReplicas(survivors);
        lockers.check(survivors);
        evictions.check(survivors);
    }

    private void checkReplicas(List<SimCache> survivors) {
        ClusterView view = world.running().get(0).cluster.view();
        for (int p = 0; p < view.owners().size(); p++) {
            Map<String, String> owned =
                    world.memberOn(view.owners().get(p).node()).cache.contents(p);
            for (SimCache cache : survivors) {
                assertThat(cache.contents(p))
                        .as("Replicas differ: replica %d of %d", cache.role(p), p)
                        .isEqualTo(cache.role(p) < 0 ? Map.of() : owned);
            }
        }
    }

    private List<Arrival> arrivalsIn(int partition) {
        return arrivals.computeIfAbsent(partition, unused -> new ArrayList<>());
    }

    @Override
    public void close() {
        caches.forEach(SimCache::close);
    }
}
