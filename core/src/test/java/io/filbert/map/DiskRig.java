package io.filbert.map;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.number;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.DiskAdmission;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Evictor;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reclaimer;
import io.filbert.object.Replicator;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.Geometry;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.StoreRig;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.disk.log.FaultyDevice;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.tier.Mover;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A member's maps over a disk tier, used as its workers and its mover use them, but in turns and in one thread. */
public final class DiskRig implements AutoCloseable, EffectConsumer {
    public static final int PARTITIONS = 5;

    public final FaultyDevice device = new FaultyDevice();
    public final DiskTier disk;
    final StoreRig rig;
    public final Store store;
    public final Maps maps;
    final Evictor evictor;
    final Mover mover;
    public long nowMillis = 1;

    /** If set, it gets every effect. */
    public DiskRig backup;

    /** If set, it gets every effect with its partition, in place of a backup. */
    BiConsumer<Integer, byte[]> stream;

    /** If set, it hears the kind and the key of each effect that has one. */
    BiConsumer<Effect.Kind, Long> listener;

    private final Map<String, Eviction> evictions = new HashMap<>();
    private final Queue<Runnable> reads = new ArrayDeque<>();
    private final Queue<Runnable> unsent = new ArrayDeque<>();

    public DiskRig(Memory memory, int memoryBytes, DiskTier.Settings settings) {
        disk = new DiskTier(device, settings, reads::add, () -> nowMillis);
        rig = StoreRig.withDisk(memory, memoryBytes, new Geometry(1 << 10, 2), PARTITIONS, 42, disk);
        store = rig.store;
        maps = new Maps(
                new ObjectStore(store, () -> nowMillis, this),
                name -> TestSettings.of(evictions.getOrDefault(name, Eviction.NONE)));
        evictor = new Evictor(maps, new LoneOwner());
        mover = new Mover(store, store.shards(), new DiskAdmission(maps, new LoneOwner()));
        IntStream.range(0, PARTITIONS).forEach(partition -> maps.objects().setOwned(partition, true));
    }

    /** A serialized byte array that does not compress. */
    public static byte[] noise(int length, long seed) {
        byte[] value = Serialized.bytes(length, 0);
        byte[] content = new byte[length];
        new SplittableRandom(seed).nextBytes(content);
        System.arraycopy(content, 0, value, value.length - length, length);
        return value;
    }

    public GridMap map(String name, Eviction eviction) {
        evictions.put(name, eviction);
        NameKey key = new NameKey().set(name);
        maps.get(key).keyspace().pin();
        rig.watch(maps.get(key).keyspace());
        return maps.get(key);
    }

    /** Tries again after each fetch, as a parked request does. */
    public <T> T parked(Supplier<T> attempt) {
        OnDisk last = null;
        try {
            for (int tries = 0; tries < 1000; tries++) {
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
            throw new AssertionError("a call fetches for ever");
        } finally {
            if (last != null) {
                last.release();
            }
        }
    }

    void read() {
        while (!reads.isEmpty()) {
            reads.remove().run();
        }
    }

    /** Returns false if the write is finally refused for lack of room. A null value removes. */
    public boolean set(GridMap map, long key, byte[] value, long ttlMillis) {
        TestWrite write =
                TestWrite.of(keyOf(key), value == null ? null : asValue(value)).living(ttlMillis, 0);
        MapShard shard = maps.shardOf(write.key().partition());
        boolean stored = withRoom(shard, () -> {
            Outcome outcome = shard.write(map, write, null);
            evictor.collect(write.key().partition());
            evictor.evictCollected();
            return outcome != Outcome.NEEDS_ROOM;
        });
        replicate();
        return stored;
    }

    public void fill(GridMap map, long fromKey, long toKey, LongFunction<byte[]> values) {
        for (long key = fromKey; key < toKey; key++) {
            if (!set(map, key, values.apply(key), 0)) {
                throw new AssertionError("key " + key + " was refused");
            }
        }
    }

    public byte[] get(GridMap map, long key) {
        Key view = keyOf(key);
        return parked(() -> {
            EntryRecord entry = maps.shardOf(view.partition()).get(map, view);
            return entry == null ? null : Serialized.valueOf(entry);
        });
    }

    /** All entries, by scans of short steps. */
    public Map<Long, ByteBuffer> contents(GridMap map) {
        Map<Long, ByteBuffer> all = new HashMap<>();
        for (int p = 0; p < PARTITIONS; p++) {
            int partition = p;
            for (long[] cursor = {Shard.START}; cursor[0] != Shard.END; ) {
                cursor[0] = parked(() -> maps.shardOf(partition).scan(map, partition, cursor[0], entry -> {
                    assertThat(all.put(numberOf(Serialized.keyOf(entry)), ByteBuffer.wrap(Serialized.valueOf(entry))))
                            .as("a second visit")
                            .isNull();
                    return all.size() % 50 != 0;
                }));
            }
        }
        return all;
    }

    /** Copies all partitions to another member, and returns how many entries could not be read. */
    public int copyTo(DiskRig other) {
        int unreadable = 0;
        for (int p = 0; p < PARTITIONS; p++) {
            int partition = p;
            for (long[] cursor = {0}; cursor[0] != Shard.END; ) {
                Replicator.Copy copy = parked(
                        () -> maps.objects().shardOf(partition).replicator().copy(partition, cursor[0], 0, 9, 10_000));
                other.apply(partition, Arrays.copyOf(copy.effects, copy.length), false);
                unreadable += copy.unreadable;
                cursor[0] = copy.nextCursor;
            }
        }
        return unreadable;
    }

    void expire() {
        for (Shard shard : store.shards()) {
            while (parked(() -> maps.shardOf(shard).expirer().step(partition -> true))) {
                replicate();
            }
        }
        replicate();
    }

    void replicate() {
        while (!unsent.isEmpty()) {
            unsent.remove().run();
        }
    }

    public void checkInvariants() {
        rig.settle(false);
        rig.checkInvariants();
    }

    void clear(GridMap map) {
        for (int p = 0; p < PARTITIONS; p++) {
            int partition = p;
            parked(() -> maps.shardOf(partition).entries().clear(map, partition, Effect.Kind.CLEARED, null));
        }
        replicate();
    }

    public Key keyOf(long key) {
        return rig.key(number(key));
    }

    @Override
    public Outcome admit(StoredObject map, int partition, int bytes) {
        return Outcome.APPLIED;
    }

    @Override
    public boolean wants(StoredObject map, int partition) {
        return backup != null || listener != null || stream != null;
    }

    @Override
    public Reservation reserve(StoredObject map, Effect effect) {
        Reservation reserved = Reservation.NONE;
        if (listener != null && effect.kind.hasKey()) {
            Effect.Kind kind = effect.kind;
            byte[] key = new byte[effect.key.length()];
            effect.key.copyTo(littleEndian(key), 0);
            reserved = () -> listener.accept(kind, numberOf(key));
        }
        if (stream != null) {
            byte[] encoded = EffectFormat.encode(map, effect);
            int partition = effect.partition;
            return reserved.and(() -> stream.accept(partition, encoded));
        }
        if (backup != null) {
            byte[] encoded = EffectFormat.encode(map, effect);
            int partition = effect.partition;
            return reserved.and(() -> unsent.add(() -> backup.apply(partition, encoded, true)));
        }
        return reserved;
    }

    @Override
    public void close() {
        mover.close();
        disk.close();
        rig.close();
    }

    void apply(int partition, byte[] effects, boolean inStep) {
        MapShard shard = maps.shardOf(partition);
        assertThat(withRoom(shard, () -> shard.entries().replicator().apply(partition, littleEndian(effects), inStep)))
                .as("room for a replica")
                .isTrue();
    }

    boolean withRoom(MapShard shard, Supplier<Boolean> attempt) {
        boolean lastChance = false;
        for (int step = 0; step < 100_000; step++) {
            if (parked(attempt)) {
                return true;
            } else if (lastChance) {
                return false;
            }
            long spills = store.spillCount();
            boolean spilling = store.spillFor(shard.entries().refusedBytes());
            mover.step();
            read();
            Reclaimer.Progress progress = store.spillCount() != spills || store.reclaim() || spilling
                    ? Reclaimer.Progress.MADE
                    : evictor.makeRoom(shard.entries().refusedBytes());
            nowMillis += progress == Reclaimer.Progress.AWAITED || step > 1000 ? 10 : 0;
            lastChance = progress == Reclaimer.Progress.NONE;
        }
        throw new AssertionError("a write is neither stored nor finally refused");
    }

    private static long numberOf(byte[] key) {
        return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    }
}
