package io.filbert.object;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogChanges;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectType;
import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One structure's objects on this member, by name. They come into being on first use, and follow the catalog.
 * Thread-safe.
 *
 * @param <S> the structure's settings
 */
public abstract class StoredObjects<S extends ReplicaSettings, T extends StoredObject> {
    /** Objects that were only read are not in the catalog, and so not under its limit. They go whenever so many have come. */
    private static final int MAX_UNLISTED = 256;

    final byte typeCode;

    private final ObjectStore objects;
    private final ObjectType type;
    private final ObjectDirectory<S> directory;
    private final ConcurrentHashMap<NameKey, T> byName = new ConcurrentHashMap<>();

    /** Guarded by this. */
    private int unlistedCreated;

    /** {@code typeCode}, from 1 to 127, names the structure in its effects. It must never change. */
    protected StoredObjects(ObjectStore objects, ObjectType type, int typeCode, ObjectDirectory<S> directory) {
        this.objects = objects;
        this.type = type;
        this.typeCode = (byte) typeCode;
        this.directory = directory;
        objects.register(this);
    }

    /** Makes an empty object. Like the next two, it is called under this object's lock. */
    protected abstract T create(StoredObject.Identity identity, S settings);

    /** Gives an object the settings in force. Returns true to have {@link #align} called for each partition. */
    protected abstract boolean reconfigure(T object, S settings);

    protected void retired(T object) {}

    /** Brings a partition in line with new settings, under its lock. */
    protected void align(T object, int partition) {}

    /** Says, under the partition's lock, that this member has gained or lost its ownership. */
    protected void ownerChanged(int partition) {}

    /**
     * Whether an object is spread over all partitions by its keys. State that has no key then holds for the whole object.
     * Any other object lies in the partition of its name, and its keys have a partition hash that says so.
     */
    public boolean isSpread() {
        return false;
    }

    /**
     * The type under which the catalog lists these objects. If that is another, each is the <em>companion</em> of the
     * object of its name: it follows that one's entry, is made only when it is used, and stays out of backup files.
     */
    protected ObjectType listedAs() {
        return type;
    }

    final boolean areCompanions() {
        return !listedAs().equals(type);
    }

    public final ObjectStore objects() {
        return objects;
    }

    public final byte typeCode() {
        return typeCode;
    }

    public final ObjectType type() {
        return type;
    }

    /**
     * Returns the object of this name. May be called under a shard's lock.
     *
     * @throws ObjectRefusedException if the name is bad, or there are too many objects
     */
    public final T get(NameKey name) {
        T object = byName.get(name);
        if (object != null && !object.isRetired()) {
            return object;
        }
        if (objects.isFull()) {
            objects.all().forEach(other -> other.siblings.retireIfUnused(other));
        }
        return add(name);
    }

    /** The object that has the name of one that may be retired. */
    public final T current(T object) {
        return object.isRetired() ? get(object.nameKey()) : object;
    }

    /** A live view. */
    public final Collection<T> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /**
     * Brings an object in line with what the directory says now. Its entries stay. The caller holds no lock, and every
     * operation that begins after this call sees the new settings.
     */
    public final void refresh(String name) {
        NameKey key = new NameKey().set(name);
        T changed = follow(key, name);
        T object = byName.get(key);
        if (object != null && objects.recorder != null) {
            followDurability(object, objects.recorder);
        }
        if (changed != null) {
            alignAll(changed);
        }
    }

    /** Brings all its partitions in line with its settings, and retires it if it has no use. */
    final void settle(StoredObject object) {
        alignAll(requireNonNull(byName.get(object.nameKey())));
        retireIfUnused(object);
    }

    final void refresh(CatalogChanges changes) {
        changes.objects().stream()
                .filter(name -> name.type().equals(listedAs()))
                .forEach(name -> refresh(name.name()));
        if (changes.blocks()) {
            all().stream().filter(object -> !object.isListed()).toList().forEach(object -> refresh(object.name()));
        }
    }

    final @Nullable T find(NameKey name) {
        return byName.get(name);
    }

    final boolean open(String name) {
        return directory.open(name);
    }

    final synchronized void retireIfUnused(StoredObject object) {
        if (!object.isListed() && !object.hasSharedState() && objects.retireIfEmpty(object)) {
            retired(requireNonNull(byName.remove(object.nameKey())));
        }
    }

    private void alignAll(T object) {
        for (int partition = 0; partition < objects.store().partitionCount(); partition++) {
            synchronized (objects.store().shardOf(partition)) {
                align(object, partition);
            }
        }
    }

    /** A partition is recorded up to the moment at which its end is, so that no removal goes unrecorded before that. */
    private void followDurability(T object, Recorder recorder) {
        boolean stored = object.durability() != Durability.NONE;
        if (stored == object.isRecorded(0)) {
            return;
        }
        for (int partition = 0; partition < objects.store().partitionCount(); partition++) {
            synchronized (objects.store().shardOf(partition)) {
                object.recordedFrom = stored ? 0 : partition + 1;
                if (!objects.shardOf(partition).replicator().holdsAny(object, partition)) {
                    continue;
                }
                if (stored) {
                    recorder.outdated(partition);
                } else {
                    recorder.dropped(object, partition);
                }
            }
        }
    }

    /** Returns the object if its partitions have to be brought in line too. */
    private synchronized @Nullable T follow(NameKey key, String name) {
        CatalogEntry entry = directory.entryOf(name);
        T object = byName.get(key);
        if (object == null) {
            // At the limit it can wait for its first use, by when a destroyed object will have made way.
            if (entry != null && !areCompanions() && !objects.isFull()) {
                add(key);
            }
            return null;
        }
        if (entry == null) {
            object.unlist();
            object.destroyed();
            // What stays is on its way out: an asynchronous backup has yet to hear that the object is destroyed.
            retireIfUnused(object);
            return null;
        }
        S settings = directory.settingsOf(name);
        boolean changed = reconfigure(object, settings);
        object.follow(settings, entry);
        return changed ? object : null;
    }

    private synchronized T add(NameKey name) {
        T object = byName.get(name);
        if (object != null) {
            return object;
        }
        String text = name.decode();
        // In this order, the settings are no older than the entry that lets the object be written to.
        CatalogEntry entry = directory.entryOf(text);
        S settings = directory.settingsOf(text);
        if (entry == null && ++unlistedCreated % MAX_UNLISTED == 0) {
            byName.values().forEach(this::retireIfUnused);
        }
        object = objects.add(
                typeCode,
                name,
                keyspace -> create(new StoredObject.Identity(this, name.freeze(), text, keyspace), settings));
        object.follow(settings, entry);
        if (objects.recorder != null && object.durability() != Durability.NONE) {
            object.recordedFrom = 0;
        }
        byName.put(object.nameKey(), object);
        return object;
    }
}
