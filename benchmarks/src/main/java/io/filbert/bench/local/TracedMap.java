package io.filbert.bench.local;

import io.filbert.bench.rig.Clients;
import io.filbert.map.Condition;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.MergePolicy;
import io.filbert.map.Write;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Evictor;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Ownership;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import io.filbert.store.Geometry;
import io.filbert.store.Store;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A member's map with a PER_NODE limit, without the network: eight workers' shards and evictors, taking turns. */
final class TracedMap implements LongPredicate, Write, AutoCloseable {
    private static final int PARTITIONS = 271;
    private static final int WORKERS = 8;
    private static final int REQUESTS_PER_UPKEEP = 1000;

    private final UnifiedHeap heap;
    private final Maps maps;
    private final GridMap map;
    private final Evictor[] evictors = new Evictor[WORKERS];
    private final Key key = new Key();
    private final Value value = new Value();
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(Data.HEADER_BYTES + Long.BYTES)
            .putInt(Data.TYPE_OFFSET, TypeId.LONG)
            .order(ByteOrder.LITTLE_ENDIAN);
    private long requests;

    TracedMap(Eviction.Policy policy, int entries) {
        long capacityBytes = (256 << 20) + 256L * entries;
        Geometry geometry = Geometry.of(capacityBytes, WORKERS, 1, PARTITIONS);
        heap = UnifiedHeap.open(HeapSpec.dram(capacityBytes), geometry.pageBytes(), warning -> {});
        int[] homeNodes = new int[geometry.shardCount()];
        Arrays.fill(homeNodes, PageHeap.ANY_NODE);
        Eviction eviction = new Eviction(policy, Eviction.Limit.PER_NODE, entries);
        MapSettings settings =
                new MapSettings(0, 0, 0, 0, MergePolicy.PUT_IF_ABSENT, 0, 0, false, eviction, List.of(), Set.of());
        maps = new Maps(
                new ObjectStore(new Store(heap, heap, null, null, PARTITIONS, homeNodes, 1), () -> 1, new Nobody()),
                name -> settings);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            maps.objects().setOwned(partition, true);
        }
        map = maps.get(new NameKey().set(Clients.MAP));
        Arrays.setAll(evictors, i -> new Evictor(maps, new LoneOwner()));
    }

    /** Gets a key, and sets it if it is missing. Returns whether it was there. */
    @Override
    public boolean test(long number) {
        Evictor evictor = evictors[(int) (++requests % WORKERS)];
        if (requests % REQUESTS_PER_UPKEEP == 0) {
            evictor.upkeep();
        }
        key.wrap(maps.store(), bytes.putLong(Data.HEADER_BYTES, number), 0, bytes.capacity());
        MapShard shard = maps.shardOf(key.partition());
        synchronized (shard.shard()) {
            if (shard.get(map, key) != null) {
                return true;
            }
            if (shard.write(map, this, null) != Outcome.APPLIED) {
                throw new IllegalStateException("the store is full");
            }
            evictor.collect(key.partition());
        }
        evictor.evictCollected();
        return false;
    }

    @Override
    public Key key() {
        return key;
    }

    @Override
    public Value value() {
        return value.wrap(bytes, 0, bytes.capacity());
    }

    @Override
    public Condition condition() {
        return Condition.ALWAYS;
    }

    @Override
    public Value expected() {
        return value;
    }

    @Override
    public long ttlMillis() {
        return MAP_DEFAULT;
    }

    @Override
    public long maxIdleMillis() {
        return MAP_DEFAULT;
    }

    @Override
    public boolean isEviction() {
        return false;
    }

    @Override
    public @Nullable UUID client() {
        return null;
    }

    @Override
    public void close() {
        heap.close();
    }

    private static final class Nobody implements EffectConsumer {
        @Override
        public Outcome admit(StoredObject map, int partition, int bytes) {
            return Outcome.APPLIED;
        }

        @Override
        public boolean wants(StoredObject map, int partition) {
            return false;
        }

        @Override
        public Reservation reserve(StoredObject map, Effect effect) {
            return Reservation.NONE;
        }
    }

    private static final class LoneOwner implements Ownership {
        @Override
        public boolean serves(int partition) {
            return true;
        }

        @Override
        public boolean isCommitted(int partition) {
            return true;
        }

        @Override
        public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
            return 0;
        }
    }
}
