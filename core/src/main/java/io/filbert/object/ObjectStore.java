package io.filbert.object;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.BackupsVersions;
import io.filbert.catalog.CatalogChanges;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.index.Keyspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The stored objects of all structures on this member, and the shards through which they change. Thread-safe. */
public final class ObjectStore {
    /** The callers in all of the member's wait queues. */
    public final AtomicLong waiters = new AtomicLong();

    /** The keyspaces of the objects in an image, until those are made. */
    final Map<ObjectsImage.Name, Keyspace> setAside = new ConcurrentHashMap<>();

    private final Store store;
    private final LongSupplier clock;
    private final BackupsVersions backupsVersions;
    private final List<ObjectShard> shards;
    private final ObjectShard[] shardByPartition;
    private final ConcurrentSkipListMap<Integer, StoredObject> byKeyspaceId = new ConcurrentSkipListMap<>();

    // Complete before the member joins a cluster.
    private final List<StoredObjects<?, ?>> structures = new ArrayList<>();
    private final @Nullable StoredObjects<?, ?>[] byTypeCode = new StoredObjects<?, ?>[1 << Byte.SIZE];

    /** By partition, each written under its lock. */
    private final boolean[] owned;

    /** Null without persistence. Set before there is an object. */
    @Nullable
    Recorder recorder;

    /** {@code clock} gives about the milliseconds since 1970, and never goes back. */
    public ObjectStore(Store store, LongSupplier clock, EffectConsumer effects) {
        this.store = store;
        this.clock = clock;
        backupsVersions = new BackupsVersions(store.partitionCount());
        owned = new boolean[store.partitionCount()];
        shards = store.shards().stream()
                .map(shard -> new ObjectShard(this, shard, effects))
                .toList();
        shardByPartition = new ObjectShard[store.partitionCount()];
        Arrays.setAll(shardByPartition, partition -> shardOf(store.shardOf(partition)));
    }

    public Store store() {
        return store;
    }

    public long nowMillis() {
        return clock.getAsLong();
    }

    public BackupsVersions backupsVersions() {
        return backupsVersions;
    }

    public ObjectShard shardOf(Shard shard) {
        return shards.get(shard.number());
    }

    public ObjectShard shardOf(int partition) {
        return shardByPartition[partition];
    }

    /** A live view. */
    public Collection<StoredObject> all() {
        return Collections.unmodifiableCollection(byKeyspaceId.values());
    }

    /** The object of a keyspace that has entries. */
    public StoredObject of(Keyspace keyspace) {
        return requireNonNull(byKeyspaceId.get(keyspace.id()));
    }

    /** Whether this member owns a partition, rather than keeping a backup or nothing. */
    public boolean isOwned(int partition) {
        return owned[partition];
    }

    /** Called under the partition's lock. */
    public void setOwned(int partition, boolean isOwned) {
        owned[partition] = isOwned;
        structures.forEach(structure -> structure.ownerChanged(partition));
        Watcher watcher = shardOf(partition).watcher;
        if (watcher != null) {
            watcher.ownerChanged(partition);
        }
    }

    /** Turns persistence on, before there is an object. */
    public void recordWith(Recorder newRecorder) {
        recorder = newRecorder;
    }

    /** Null without persistence. */
    public @Nullable String persistenceDirectory() {
        return recorder == null ? null : recorder.directory();
    }

    /** Passes an update of the catalog on to the objects. The caller holds no lock. */
    public void follow(CatalogChanges changes) {
        structures.forEach(structure -> structure.refresh(changes));
    }

    void register(StoredObjects<?, ?> structure) {
        if (byTypeCode[structure.typeCode] != null) {
            throw new IllegalArgumentException("Two structures have the type code " + structure.typeCode);
        }
        byTypeCode[structure.typeCode] = structure;
        structures.add(structure);
    }

    public StoredObjects<?, ?> ofType(byte typeCode) {
        StoredObjects<?, ?> structure = byTypeCode[Byte.toUnsignedInt(typeCode)];
        if (structure == null) {
            throw new IllegalArgumentException("No structure has the type code " + typeCode);
        }
        return structure;
    }

    /** A live view, in the order of the keyspace ids from the given one on. */
    public Collection<StoredObject> fromId(int id) {
        return byKeyspaceId.tailMap(id).values();
    }

    boolean isFull() {
        return byKeyspaceId.size() >= Store.MAX_KEYSPACES;
    }

    <T extends StoredObject> T add(byte typeCode, NameKey name, Function<Keyspace, T> factory) {
        Keyspace saved = setAside.remove(new ObjectsImage.Name(typeCode, name));
        Keyspace keyspace = saved != null ? saved : store.addKeyspace();
        if (keyspace == null) {
            throw new ObjectRefusedException(
                    "A member holds at most " + Store.MAX_KEYSPACES + " maps and other objects; destroy some");
        }
        try {
            T object = factory.apply(keyspace);
            byKeyspaceId.put(keyspace.id(), object);
            return object;
        } catch (RuntimeException refusal) {
            store.retireIfEmpty(keyspace);
            throw refusal;
        }
    }

    boolean retireIfEmpty(StoredObject object) {
        boolean retired = store.retireIfEmpty(object.keyspace());
        if (retired) {
            // Another structure may have been given the id already.
            byKeyspaceId.remove(object.keyspace().id(), object);
        }
        return retired;
    }
}
