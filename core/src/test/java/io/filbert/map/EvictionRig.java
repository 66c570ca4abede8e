package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.littleEndian;
import static io.filbert.store.Serialized.number;

import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.map.eviction.Evictor;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Ownership;
import io.filbert.object.Reclaimer;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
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
public final class EvictionRig implements AutoCloseable, Ownership, EffectConsumer {
    public static final int PARTITIONS = 31;
    public static final int CAPACITY_BYTES = 8 << 20;

    public final StoreRig rig;
    public final Store store;
    public final Maps maps;
    public final Evictor evictor;

    public IntPredicate served = partition -> true;
    public IntPredicate backupIsShort = partition -> false;
    public long nowMillis = 1;
    public Outcome admission = Outcome.APPLIED;

    /** If set, it gets every effect. */
    public EvictionRig backup;

    private final Map<String, Eviction> evictions = new HashMap<>();
    final ChangingDirectory directory = new ChangingDirectory(name -> TestSettings.of(evictions.get(name)));
    private final List<Runnable> unsent = new ArrayList<>();

    public EvictionRig(StoreRig.Memory memory) {
        rig = StoreRig.of(memory, CAPACITY_BYTES, 4 << 10, 4, PARTITIONS);
        store = rig.store;
        maps = new Maps(new ObjectStore(store, () -> nowMillis, this), directory);
        evictor = new Evictor(maps, this);
        own(partition -> true);
    }

    public void own(IntPredicate owned) {
        served = owned;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            maps.objects().setOwned(partition, owned.test(partition));
        }
    }

    public GridMap map(String name, Eviction.Policy policy, Eviction.Limit limit, int size) {
        evictions.put(name, new Eviction(policy, limit, size));
        return maps.get(new NameKey().set(name));
    }

    public GridMap unlimited(String name, Eviction.Policy policy) {
        return map(name, policy, Eviction.Limit.PER_NODE, 0);
    }

    public boolean set(GridMap map, long key, int valueBytes) {
        return set(evictor, map, key, valueBytes);
    }

    /** Returns false if the write is finally refused for lack of room. */
    public boolean set(Evictor worker, GridMap map, long key, int valueBytes) {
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

    public void fill(GridMap map, long fromKey, long toKey, int valueBytes) {
        for (long key = fromKey; key < toKey; key++) {
            if (!set(map, key, valueBytes)) {
                throw new AssertionError("key " + key + " was refused");
            }
        }
    }

    public boolean get(GridMap map, long key) {
        Key view = rig.key(number(key));
        MapShard shard = maps.shardOf(view.partition());
        synchronized (shard.shard()) {
            return shard.get(map, view) != null;
        }
    }

    /** The keys of a range that are present. Looking is no use of them. */
    public List<Long> present(GridMap map, long fromKey, long toKey) {
        return LongStream.range(fromKey, toKey)
                .filter(key -> {
                    Key view = rig.key(number(key));
                    return maps.shardOf(view.partition()).peek(map, view) != null;
                })
                .boxed()
                .toList();
    }

    public void upkeep() {
        for (int step = 0; evictor.upkeep(); step++) {
            if (step > 100_000) {
                throw new AssertionError("upkeep does not end");
            }
        }
    }

    public void replicate() {
        unsent.forEach(Runnable::run);
        unsent.clear();
    }

    public static long evictions(GridMap map) {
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
