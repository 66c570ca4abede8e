package io.filbert.server.structure.multimap;

import io.filbert.failure.JavaHeap;
import io.filbert.map.MapReplica;
import io.filbert.map.Maps;
import io.filbert.map.lock.Lockable;
import io.filbert.map.lock.Locks;
import io.filbert.object.Effect;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** One multimap on this member. Its locks are kept as a map's are. */
final class StoredMultiMap extends Lockable {
    /** Whether a key can have a value twice. Pairs that were stored under the other setting stay. */
    volatile boolean hasLists;

    final All multiMaps;

    /** Each guarded by its partition's lock. None is empty. */
    private final Map<Integer, PairIndex> indexes = new ConcurrentHashMap<>();

    /** The multimaps on this member. */
    static final class All extends StoredObjects<BlockSettings, StoredMultiMap> {
        private static final int TYPE_CODE = 5;

        final Maps maps;
        final Function<Shard, OwnKeys> keys;

        All(Engine engine, Maps maps) {
            super(
                    engine.objects(),
                    MultiMapStructure.TYPE,
                    TYPE_CODE,
                    engine.directory(MultiMapStructure.TYPE, BlockSettings::decode));
            this.maps = maps;
            keys = OwnKeys.byShard(engine.store());
        }

        Locks locks(int partition) {
            return maps.shardOf(partition).locks();
        }

        @Override
        public boolean isSpread() {
            return true;
        }

        @Override
        protected StoredMultiMap create(StoredObject.Identity identity, BlockSettings settings) {
            StoredMultiMap multiMap = new StoredMultiMap(this, identity, settings);
            reconfigure(multiMap, settings);
            return multiMap;
        }

        @Override
        protected boolean reconfigure(StoredMultiMap multiMap, BlockSettings settings) {
            multiMap.hasLists = settings.block().get(MultiMapStructure.COLLECTION_TYPE) == MultiMapStructure.LIST;
            return false;
        }
    }

    private StoredMultiMap(All multiMaps, Identity identity, BlockSettings settings) {
        super(identity, settings);
        this.multiMaps = multiMaps;
    }

    /** An empty one is not kept. */
    PairIndex index(int partition) {
        PairIndex index = indexes.get(partition);
        return index != null ? index : new PairIndex(store().shardOf(partition));
    }

    /** Listeners hear of a pair as of a map's entry. */
    @Override
    public List<Effect> eventsOf(Effect effect) {
        if (effect.kind != Effect.Kind.ADDED && effect.kind != Effect.Kind.REMOVED) {
            return List.of();
        }
        Pair pair = Pair.of(Entries.of(effect.key));
        ByteBuffer both = HeapMessageWriter.littleEndian(JavaHeap.allocate(pair.keyLength() + pair.valueLength()));
        pair.copyValue(pair.copyKey(both, 0), pair.keyLength());
        Effect event = effect.as(effect.kind);
        event.key = new Key().wrap(store(), both, 0, pair.keyLength());
        event.value = new Value().wrap(both, pair.keyLength(), pair.valueLength());
        event.old = null;
        event.oldValue = effect.kind == Effect.Kind.REMOVED ? event.value : null;
        return List.of(event);
    }

    @Override
    public boolean isLasting(int stateKind) {
        return false;
    }

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        Pair pair = Pair.of(Entries.of(key));
        long stored = super.store(shard, key, value, version, meta);
        if (stored < 0) {
            return stored;
        }
        PairIndex index = index(key.partition());
        if (!index.add(pair, key.hash(store().hashSeed()), store().hashSeed())) {
            super.erase(shard, key);
            return Shard.NO_ROOM;
        }
        indexes.putIfAbsent(key.partition(), index);
        return stored;
    }

    @Override
    protected void erase(Shard shard, Key key) {
        Pair pair = Pair.of(Entries.of(key));
        super.erase(shard, key);
        index(key.partition()).remove(pair, key.hash(store().hashSeed()), store().hashSeed());
        if (keyspace().size(key.partition()) == 0) {
            dropIndex(key.partition());
        }
    }

    @Override
    protected long clear(Shard shard, int partition) {
        dropIndex(partition);
        return super.clear(shard, partition);
    }

    @Override
    protected long copyBytes(int partition) {
        return super.copyBytes(partition) + index(partition).bytes();
    }

    @Override
    protected void copyState(int partition, EffectWriter out) {
        MapReplica.copyLocks(multiMaps.maps, this, partition, out);
    }

    @Override
    protected boolean applyState(int partition, EffectReader effect) {
        MapReplica.applyToLocks(multiMaps.maps, this, partition, effect);
        return true;
    }

    @Override
    protected void dropState(int partition) {
        multiMaps.locks(partition).table.drop(this, partition);
    }

    @Override
    protected void undoState(int partition, EffectWriter out) {
        MapReplica.undo(this, partition, out);
    }

    @Override
    protected void saveDerived(ImageOutput out) throws IOException {
        out.writeInt(indexes.size());
        for (var ofPartition : indexes.entrySet()) {
            out.writeInt(ofPartition.getKey());
            ofPartition.getValue().save(out);
        }
    }

    @Override
    protected void loadDerived(ImageInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            indexes.computeIfAbsent(in.readInt(), partition -> new PairIndex(store().shardOf(partition)))
                    .load(in);
        }
    }

    private void dropIndex(int partition) {
        PairIndex index = indexes.remove(partition);
        if (index != null) {
            index.clear();
        }
    }

    private Store store() {
        return multiMaps.objects().store();
    }
}
