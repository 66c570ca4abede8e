package io.filbert.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.query.Predicate;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.MergePolicy;
import io.filbert.map.Write;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.index.IndexSpec;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.NameKey;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.query.plan.Lookup;
import io.filbert.query.result.Accumulator;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import io.filbert.store.term.TermHits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A member's maps and queries, used by one thread. Its one map is called "map". */
final class QueryRig implements AutoCloseable, EffectConsumer {
    static final int PARTITIONS = 7;

    final Classes classes;
    final StoreRig rig;
    final Maps maps;
    final Queries queries;
    final List<String> warnings = new ArrayList<>();
    long nowMillis = 1;
    boolean knowsSchemas = true;

    /** If set, it gets every effect. */
    QueryRig backup;

    private record Put(Key key, Value value, long ttlMillis) implements Write {}

    QueryRig(IndexSpec... indexes) {
        this(new Classes(), StoreRig.Memory.DRAM, 16 << 20, Eviction.NONE, List.of(indexes));
    }

    QueryRig(Classes classes, StoreRig.Memory memory, long capacityBytes, Eviction eviction, List<IndexSpec> indexes) {
        this.classes = classes;
        rig = StoreRig.of(memory, capacityBytes, 4 << 10, 2, PARTITIONS);
        MapSettings settings =
                new MapSettings(1, 0, 0, 0, MergePolicy.PASS_THROUGH, 0, 0, false, eviction, indexes, Set.of());
        maps = new Maps(new ObjectStore(rig.store, () -> nowMillis, this), name -> settings);
        queries = new Queries(maps, id -> knowsSchemas ? classes.schema(id) : null, classes, false, warnings::add);
        IntStream.range(0, PARTITIONS).forEach(partition -> maps.objects().setOwned(partition, true));
    }

    static IndexSpec hash(String... attributes) {
        return Queries.index(false, List.of(attributes));
    }

    static IndexSpec sorted(String... attributes) {
        return Queries.index(true, List.of(attributes));
    }

    GridMap map() {
        return maps.get(new NameKey().set("map"));
    }

    void put(Object key, Object value) {
        assertThat(write(classes.data(key), classes.data(value), 0)).isEqualTo(Outcome.APPLIED);
    }

    /** A null value removes the key. */
    Outcome write(byte[] key, byte[] value, long ttlMillis) {
        Put put = new Put(rig.key(key), value == null ? null : Serialized.asValue(value), ttlMillis);
        return reclaiming(() -> maps.shardOf(put.key.partition()).write(map(), put, null));
    }

    Outcome rewrite(byte[] key, byte[] value) {
        Put put = new Put(rig.key(key), Serialized.asValue(value), 0);
        return reclaiming(() -> maps.shardOf(put.key.partition()).rewrite(map(), put));
    }

    /** Tries again for as long as memory can be freed, as a member does. */
    Outcome reclaiming(Supplier<Outcome> write) {
        for (int step = 0; step < 100_000; step++) {
            Outcome outcome = write.get();
            if (outcome != Outcome.NEEDS_ROOM || !rig.store.reclaim()) {
                return outcome;
            }
        }
        throw new AssertionError("a write is neither stored nor finally refused");
    }

    Query query(Predicate<?, ?> predicate) {
        return queries.query("map", classes.data(predicate));
    }

    /** Walks the partitions that a probe leaves, stopping after every few matches. */
    void forEach(Query query, BiConsumer<byte[], byte[]> action) {
        int[] visited = {0};
        java.util.function.Predicate<EntryRecord> visitor = entry -> {
            action.accept(Serialized.keyOf(entry), Serialized.valueOf(entry));
            return ++visited[0] % 5 != 0;
        };
        java.util.function.Predicate<EntryRecord> undecided = entry -> {
            if (query.matches(Serialized.keyOf(entry), Serialized.valueOf(entry))) {
                action.accept(Serialized.keyOf(entry), Serialized.valueOf(entry));
            }
            return true;
        };
        for (int partition = 0; partition < PARTITIONS; partition++) {
            MapShard shard = maps.shardOf(partition);
            Probe probe = query.probe(shard, map());
            long cursor = probe.narrow(new int[] {partition}, 1) == 0
                    ? Shard.END
                    : partition % 2 == 0 ? Shard.START : probe.step(partition, visitor, undecided);
            while (cursor != Shard.END) {
                cursor = query.step(shard, map(), partition, cursor, visitor, undecided);
            }
        }
    }

    List<Object> keys(Predicate<?, ?> predicate) {
        List<Object> keys = new ArrayList<>();
        forEach(query(predicate), (key, value) -> keys.add(classes.object(key)));
        return keys;
    }

    /** Gathers each partition apart, and merges the partial results. */
    <T extends Accumulator> T gather(Supplier<T> fresh) {
        T all = fresh.get();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            T part = fresh.get();
            maps.shardOf(partition).scan(map(), partition, Shard.START, entry -> {
                if (!part.add(entry)) {
                    part.add(Serialized.keyOf(entry), Serialized.valueOf(entry));
                }
                return true;
            });
            all.merge(part.partial());
        }
        return all;
    }

    /** How many entries the indexes name for a predicate after upkeep, or -1 if it takes a scan. */
    int candidates(Predicate<?, ?> predicate) {
        Lookup lookup = query(predicate).lookupFor(map());
        reclaiming(() -> Outcome.NEEDS_ROOM);
        TermHits hits = new TermHits(1 << 16).reset(1 << 16, Integer.MAX_VALUE, 0, 0);
        boolean served = lookup != null
                && IntStream.range(0, PARTITIONS)
                        .noneMatch(partition ->
                                lookup.isBuilding(maps.shardOf(partition).indexes(), map(), partition))
                && rig.store.shards().stream()
                        .allMatch(shard -> lookup.collect(maps.shardOf(shard).indexes(), map(), hits));
        return served ? hits.size : -1;
    }

    void destroy() {
        IntStream.range(0, PARTITIONS)
                .forEach(partition ->
                        maps.shardOf(partition).entries().clear(map(), partition, Effect.Kind.DESTROYED, null));
    }

    @Override
    public Outcome admit(StoredObject map, int partition, int bytes) {
        return Outcome.APPLIED;
    }

    @Override
    public boolean wants(StoredObject map, int partition) {
        return backup != null;
    }

    @Override
    public Reservation reserve(StoredObject map, Effect effect) {
        ByteBuffer bytes = ByteBuffer.wrap(EffectFormat.encode(map, effect));
        int partition = effect.partition;
        return () -> {
            backup.nowMillis = nowMillis;
            assertThat(backup.maps.objects().shardOf(partition).replicator().apply(partition, bytes, false))
                    .isTrue();
        };
    }

    @Override
    public void close() {
        rig.close();
    }
}
