package io.filbert.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectSettings;
import io.filbert.cluster.port.Restored;
import io.filbert.map.DiskRig;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.map.MergePolicy;
import io.filbert.map.TestWrite;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexer;
import io.filbert.map.index.Terms;
import io.filbert.object.Effect;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.persistence.log.Log;
import io.filbert.persistence.sim.SimDisk;
import io.filbert.store.Geometry;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.disk.log.FaultyDevice;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import io.filbert.store.tier.Mover;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One life of a member's maps and journal on a simulated disk. All its threads take turns in the test's. */
final class JournalRig implements AutoCloseable, Journal.Listener {
    static final int PARTITIONS = 5;
    static final int SEGMENT_BYTES = 8 << 10;
    static final int LANE_BYTES = 2 << 10;

    /** What lasts from one life to the next. Maps whose names begin with "stats" keep statistics. */
    static final class Machine {
        SimDisk disk;
        final Map<String, Durability> catalog = new HashMap<>();
        long timeOfDayMillis = 1_800_000_000_000L;
        int memoryBytes = 1 << 20;
        int shards = 2;
        int segmentBytes = SEGMENT_BYTES;
        boolean hasDiskTier;

        Machine(long seed) {
            disk = new SimDisk(seed);
        }
    }

    final Machine machine;
    final Log log;
    final Journal journal;
    final Maps maps;
    final FaultyDevice device = new FaultyDevice();
    Restored restored;
    int roomCalls;
    IntConsumer onStored = partition -> {};

    private int busySteps;
    private final StoreRig rig;
    private final DiskTier tier;
    private final Mover mover;
    private final Queue<Runnable> reads = new ArrayDeque<>();

    private JournalRig(Machine machine) {
        this.machine = machine;
        log = Log.open(machine.disk, PARTITIONS, machine.segmentBytes, new SplittableRandom(1));
        Geometry geometry = new Geometry(4 << 10, machine.shards);
        LongSupplier clock = () -> machine.timeOfDayMillis;
        tier = machine.hasDiskTier
                ? new DiskTier(device, new DiskTier.Settings(64 << 20, false, 0, false), reads::add, clock)
                : null;
        rig = StoreRig.withDisk(StoreRig.Memory.DRAM, machine.memoryBytes, geometry, PARTITIONS, 42, tier);
        mover = tier == null ? null : new Mover(rig.store, rig.store.shards(), new Mover.DropPolicy() {});
        journal = new Journal(
                log,
                rig.store,
                new Journal.Settings(
                        "/sim", LANE_BYTES, machine.segmentBytes, clock, () -> machine.timeOfDayMillis * 1_000_000),
                step -> {});
        ObjectStore objects = new ObjectStore(rig.store, clock, journal.feed());
        journal.attach(objects);
        journal.listen(this);
        maps = new Maps(objects, new ObjectDirectory<>() {
            @Override
            public MapSettings settingsOf(String name) {
                return new MapSettings(
                        1,
                        0,
                        0,
                        0,
                        MergePolicy.PUT_IF_ABSENT,
                        0,
                        0,
                        name.startsWith("stats"),
                        Eviction.NONE,
                        List.of(),
                        Set.of());
            }

            @Override
            public CatalogEntry entryOf(String name) {
                ObjectSettings settings = new ObjectSettings(
                        1, 0, null, ByteBuffer.allocate(0), machine.catalog.getOrDefault(name, Durability.SYNCED));
                return new CatalogEntry(1, Maps.TYPE.named(name), true, 0, settings, BackupHistory.of(1, 0));
            }
        });
        maps.indexWith((name, spec) -> new NoRows(spec));
    }

    /** Starts as a member does, up to its first saved state. */
    static JournalRig start(Machine machine) {
        JournalRig life = new JournalRig(machine);
        try {
            boolean hasState = life.log.loadState() != null;
            life.restored = new Replay(life.journal, life::pause).run(hasState, false, machine.shards, Runnable::run);
            if (!hasState) {
                life.journal.saveState(new byte[] {1}, () -> {});
                life.journal.writeState();
            }
            return life;
        } catch (RuntimeException | Error failure) {
            life.close();
            throw failure;
        }
    }

    /** Writes what has gathered, loses the power and starts again. */
    JournalRig crash() {
        journal.write();
        close();
        machine.disk.cutPower();
        return start(machine);
    }

    boolean stop() {
        boolean clean = journal.stop(this::pause);
        log.close();
        close();
        return clean;
    }

    GridMap map(String name) {
        return maps.get(new NameKey().set(name));
    }

    Key key(long number) {
        return rig.key(Serialized.number(number));
    }

    ObjectShard shard(int partition) {
        return maps.objects().shardOf(partition);
    }

    void setDurability(String name, Durability durability) {
        machine.catalog.put(name, durability);
        maps.refresh(name);
    }

    /** One try. A null value removes. */
    Outcome trySet(String name, long key, byte[] value, long ttlMillis, long maxIdleMillis) {
        TestWrite write = TestWrite.of(key(key), value == null ? null : Serialized.asValue(value))
                .living(ttlMillis, maxIdleMillis);
        return fetching(() -> maps.shardOf(write.key().partition()).write(map(name), write, null));
    }

    /** Waits as a request does, and returns how it has ended. */
    Outcome set(String name, long key, byte[] value) {
        return waiting(() -> trySet(name, key, value, 0, 0));
    }

    Outcome waiting(Supplier<Outcome> attempt) {
        for (int tries = 0; tries < 100_000; tries++) {
            Outcome outcome = attempt.get();
            if (outcome == Outcome.NOT_READY) {
                work();
            } else if (outcome == Outcome.NEEDS_ROOM && (rig.store.reclaim() || rig.store.spillFor(1 << 10))) {
                pause();
            } else {
                return outcome;
            }
        }
        throw new AssertionError("a write waits for ever");
    }

    void fill(String name, int fromKey, int toKey, int valueBytes) {
        for (int key = fromKey; key < toKey; key++) {
            assertThat(set(name, key, DiskRig.noise(valueBytes, key))).isEqualTo(Outcome.APPLIED);
        }
    }

    EntryRecord get(String name, long key) {
        return fetching(() -> maps.shardOf(key(key).partition()).get(map(name), key(key)));
    }

    void clear(String name, Effect.Kind kind) {
        for (int p = 0; p < PARTITIONS; p++) {
            int partition = p;
            assertThat(waiting(() -> shard(partition).clear(map(name), partition, kind, null)))
                    .isEqualTo(Outcome.APPLIED);
        }
    }

    /** One step of each thread. Returns whether compaction has more to do. */
    boolean work() {
        boolean busy = journal.compact();
        journal.write();
        if (!busy || ++busySteps % 16 == 0) {
            journal.sync();
        }
        pause();
        return busy;
    }

    /** Lets a little time pass, and works until there is nothing left to do. */
    void settle() {
        machine.timeOfDayMillis += 100;
        for (int idle = 0, steps = 0; idle < 3; steps++) {
            long start = log.start();
            idle = work() || log.start() > start ? 0 : idle + 1;
            assertThat(steps).as("steps of compaction").isLessThan(100_000);
        }
    }

    void rewriteAll() {
        IntStream.range(0, PARTITIONS).forEach(journal.compactor::rewrite);
        settle();
    }

    /** All that a partition has but for its times, one line for each entry or lock. */
    Set<String> contents(int partition) {
        Set<String> lines = new TreeSet<>();
        EntryMeta meta = new EntryMeta();
        for (GridMap map : maps.all()) {
            for (long[] cursor = {Shard.START}; cursor[0] != Shard.END; ) {
                cursor[0] =
                        fetching(() -> shard(partition).shard().scan(map.keyspace(), partition, cursor[0], entry -> {
                            lines.add(map.name() + " " + numberOf(Serialized.keyOf(entry)) + " = "
                                    + Arrays.hashCode(Serialized.valueOf(entry))
                                    + " v" + entry.version() + " ttl " + entry.readMeta(meta).ttlMillis + " made "
                                    + meta.createdMillis
                                    + (maps.shardOf(partition).isLocked(map, entry) ? " locked" : ""));
                            return true;
                        }));
            }
            int locks =
                    maps.shardOf(partition).locks().table.all(map, partition).size();
            if (locks > 0) {
                lines.add(map.name() + " has locks: " + locks);
            }
        }
        return lines;
    }

    List<Set<String>> contents() {
        return IntStream.range(0, PARTITIONS).mapToObj(this::contents).toList();
    }

    <T> T fetching(Supplier<T> attempt) {
        OnDisk last = null;
        try {
            while (true) {
                try {
                    return attempt.get();
                } catch (OnDisk onDisk) {
                    if (last != null) {
                        last.release();
                    }
                    last = onDisk;
                    onDisk.fetch(() -> {});
                    read();
                }
            }
        } finally {
            if (last != null) {
                last.release();
            }
        }
    }

    @Override
    public void onStored(int partition) {
        onStored.accept(partition);
    }

    @Override
    public void onRoom() {
        roomCalls++;
    }

    /** Frees the memory, and leaves the disk as it is. */
    @Override
    public void close() {
        if (tier != null) {
            mover.close();
            tier.close();
        }
        rig.close();
    }

    private void pause() {
        if (mover != null) {
            mover.step();
            read();
        }
    }

    private void read() {
        while (!reads.isEmpty()) {
            reads.remove().run();
        }
    }

    private static long numberOf(byte[] key) {
        return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    }

    private record NoRows(IndexSpec spec) implements Indexer {
        @Override
        public void addTerms(EntryRecord entry, Terms terms) {}

        @Override
        public void addTerms(Key key, Value value, Terms terms) {}
    }
}
