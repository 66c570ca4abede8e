package io.filbert.simulation;

import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.server.usercode.StoreHost;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The one database behind all members' maps. It is slow, has outages, and sometimes fails after it has done the work, until the clients stop. A call
 * that has begun takes effect whatever becomes of its member, but soon if that has died.
 */
final class SimDatabase {

    static final String REFUSAL = "The database refuses";

    private static final long USUAL_NANOS = 20 * Scheduler.MILLIS;
    private static final long STEP_NANOS = 500 * Scheduler.MILLIS;

    private record Cell(String map, int key) {}

    private final CacheClients clients;
    private final Scheduler clock;
    private final long maxCallNanos;

    /** All the values that each key has been given, with 0 for a deletion. */
    private final Map<Cell, List<Integer>> logs = new HashMap<>();

    /** Whether no member hears of the calls that a partition's former owner has made. */
    boolean losesNotes;

    private long downUntilNanos;

    SimDatabase(CacheClients clients, long maxCallNanos) {
        this.clients = clients;
        this.maxCallNanos = maxCallNanos;
        clock = clients.clock;
    }

    List<Integer> log(String map, int key) {
        return logs.computeIfAbsent(new Cell(map, key), cell -> new ArrayList<>());
    }

    int value(String map, int key) {
        List<Integer> log = log(map, key);
        return log.isEmpty() ? 0 : log.get(log.size() - 1);
    }

    StoreHost hostFor(SimMember member) {
        return new StoreHost() {
            @Override
            public void check(MapStoreConfig config) {}

            @Override
            public BackingStore open(String map, MapStoreConfig config) {
                return new Table(map);
            }

            @Override
            public Consumer<Job> newThreads(int count) {
                return job -> begin(member, job);
            }
        };
    }

    private void begin(SimMember member, StoreHost.Job job) {
        member.later(clock.upTo(USUAL_NANOS), () -> {
            if (job.mayCall()) {
                land(member, job, clock.upTo(clients.running && clock.chance(0.1) ? maxCallNanos : USUAL_NANOS));
            } else {
                job.end();
            }
        });
    }

    private void land(SimMember member, StoreHost.Job job, long leftNanos) {
        clock.after(Math.min(leftNanos, STEP_NANOS), () -> {
            if (leftNanos > STEP_NANOS && member.alive) {
                land(member, job, leftNanos - STEP_NANOS);
            } else if (job.call()) {
                begin(member, job);
            } else {
                member.later(
                        clock.upTo(clients.running && clock.chance(0.1) ? Scheduler.SECONDS : USUAL_NANOS), job::end);
            }
        });
    }

    private void mayRefuse() {
        if (clients.running && clock.chance(0.002)) {
            downUntilNanos = clock.now() + clock.upTo(3 * Scheduler.SECONDS);
        }
        if (clients.running && (clock.now() < downUntilNanos || clock.chance(0.03))) {
            throw new IllegalStateException(REFUSAL);
        }
    }

    private static int numberIn(byte[] serialized) {
        return serialized == null ? 0 : Numbers.in(ByteBuffer.wrap(serialized), 0);
    }

    private final class Table implements BackingStore {

        private final String map;

        Table(String map) {
            this.map = map;
        }

        @Override
        public Row load(byte[] key) {
            mayRefuse();
            int value = value(map, numberIn(key));
            return value == 0 ? null : new Row(Numbers.value(value), UNSAID);
        }

        @Override
        public List<Row> loadAll(List<byte[]> keys) {
            return keys.stream().map(this::load).toList();
        }

        @Override
        public Stream<byte[]> keys() {
            return IntStream.range(0, SimStoredMap.KEYS)
                    .mapToObj(key -> Numbers.key(key, clients.world.settings.partitionCount()));
        }

        @Override
        public void write(Change change) {
            mayRefuse();
            log(map, numberIn(change.key)).add(numberIn(change.value));
            if (clients.running && clock.chance(0.01)) {
                throw new IllegalStateException("The connection broke, and the call may or may not have run");
            }
        }

        @Override
        public void writeAll(List<Change> changes) {
            changes.forEach(this::write);
        }
    }
}
