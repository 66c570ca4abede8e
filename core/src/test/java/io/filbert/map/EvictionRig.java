package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.littleEndian;
import static io.filbert.store.Serialized.number;

import io.filbert.store.Store;
import io.filbert.store.StoreRig;
import io.filbert.store.record.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;

/** A member's maps, used as its workers use them. The clock moves only while a write waits. */
final class EvictionRig implements AutoCloseable, Ownership, EffectConsumer {
    static final int PARTITIONS = 31;
    static final int CAPACITY_BYTES = 8 << 20;

    final StoreRig rig;
    final Store store;
    final Maps maps;
    final Evictor evictor;

    IntPredicate served = partition -> true;
    IntPredicate backupIsShort = partition -> false;
    long nowMillis = 1;
    Outcome admission = Outcome.APPLIED;

    /** If set, it gets every effect. */
    EvictionRig backup;

    private final Map<String, Eviction> evictions = new HashMap<>();
    final ChangingDirectory directory = new ChangingDirectory(name -> MapSettings.of(1, 0, evictions.get(name)));
    private final List<Runnable> unsent = new ArrayList<>();

    EvictionRig(StoreRig.Memory memory) {
        rig = StoreRig.of(memory, CAPACITY_BYTES, 4 << 10, 4, PARTITIONS);
        store = rig.store;
        maps = new Maps(new ObjectStore(store, () -> nowMillis, this), directory);
        evictor = new Evictor(maps, this);
        own(partition -> true);
    }

    void own(IntPredicate owned) {
        served = owned;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            maps.objects().setOwned(partition, owned.test(partition));
        }
    }

    GridMap map(String name, Eviction.Policy policy, Eviction.Limit limit, int size) {
        evictions.put(name, new Eviction(policy, limit, size));
        return maps.get(new NameKey().set(name));
    }

    GridMap unlimited(String name, Eviction.Policy policy) {
        return map(name, policy, Eviction.Limit.PER_NODE, 0);
    }

    boolean set(GridMap map, long key, int valueBytes) {
        return set(evictor, map, key, valueBytes);
    }

    /** Returns false if the write is finally refused for lack of room. */
    boolean set(Evictor worker, GridMap map, long key, int valueBytes) {
        TestWrite write = TestWrite.of(rig.key(number(key)), asValue(bytes(valueBytes, key)));
        MapShard shard = maps.shardOf(write.key().partition());
        boolean lastChance = false;
        for (int step = 0; step < 100_000; step++) {
            Outcome outcome;
            int refusedBytes;
            synchronized (shard.shard()) {
                outcome = shard.write(map, write, null);
                worker.collect(write.key().partition());
                refusedBytes = shard.entries().refusedBytes();
            }
            worker.evictCollected();
            if (outcome == Outcome.APPLIED || lastChance) {
                return outcome == Outcome.APPLIED;
            }
            Reclaimer.Progress progress = store.reclaim() ? Reclaimer.Progress.MADE : worker.makeRoom(refusedBytes);
            nowMillis += progress == Reclaimer.Progress.AWAITED ? 10 : 1;
            lastChance = progress == Reclaimer.Progress.NONE;
        }
        throw new AssertionError("a write is neither stored nor finally refused");
    }

    void fill(GridMap map, long fromKey, long toKey, int valueBytes) {
        for (long key = fromKey; key < toKey; key++) {
            if (!set(map, key, valueBytes)) {
                throw new AssertionError("key " + key + " was refused");
            }
        }
    }

    boolean get(GridMap map, long key) {
        Key view = rig.key(number(key));
        MapShard shard = maps.shardOf(view.partition());
        synchronized (shard.shard()) {
            return shard.get(map, view) != null;
        }
    }

    /** The keys of a range that are present. Looking is no use of them. */
    List<Long> present(GridMap map, long fromKey, long toKey) {
        return LongStream.range(fromKey, toKey)
                .filter(key -> {
                    Key view = rig.key(number(key));
                    return maps.shardOf(view.partition()).peek(map, view) != null;
                })
                .boxed()
                .toList();
    }

    void upkeep() {
        for (int step = 0; evictor.upkeep(); step++) {
            if (step > 100_000) {
                throw new AssertionError("upkeep does not end");
            }
        }
    }

    void replicate() {
        unsent.forEach(Runnable::run);
        unsent.clear();
    }

    static long evictions(GridMap map) {
        return Arrays.stream(EvictionCause.values()).mapToLong(map::evictions).sum();
    }

    @Override
    public boolean serves(int partition) {
        return served.test(partition);
    }

    @Override
    public boolean isCommitted(int partition) {
        return true;
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return backupIsShort.test(partition) ? Math.max(10_000, writeBytes) : 0;
    }

    @Override
    public Outcome admit(StoredObject map, int partition, int bytes) {
        return admission;
    }

    @Override
    public boolean wants(StoredObject map, int partition) {
        return backup != null;
    }

    @Override
    public Reservation reserve(StoredObject map, Effect effect) {
        byte[] encoded = EffectFormat.encode(map, effect);
        int partition = effect.partition;
        return () -> unsent.add(() -> {
            if (!backup.maps.objects().shardOf(partition).replicator().apply(partition, littleEndian(encoded), false)) {
                throw new AssertionError("the backup is full");
            }
        });
    }

    @Override
    public void close() {
        rig.close();
    }
}
