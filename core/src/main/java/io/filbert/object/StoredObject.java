package io.filbert.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.catalog.Attachment;
import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.Replication;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One named object on this member: entries in a keyspace of its own, and the replicas that keep them. Its figures can be
 * read from any thread, and are then recent rather than exact.
 *
 * <p>Backups, migration, merging and repair work on these entries, whatever they mean. A structure that keeps anything
 * beside them overrides the protected methods. Those are called under the partition's lock, on owners and backups alike,
 * and emit no effects.
 */
public abstract class StoredObject {
    /** What {@link StoredObjects} gives a new object. */
    public record Identity(StoredObjects<?, ?> siblings, NameKey key, String name, Keyspace keyspace) {}

    /** The events' own note of when they last found no listener for this object, which spares each write a lookup. */
    public int unheardInGeneration;

    final StoredObjects<?, ?> siblings;
    /** In UTF-8. Never changed. */
    public final byte[] nameBytes;

    /** The first partition that is recorded. It moves, partition by partition, when the object stops being stored. */
    volatile int recordedFrom = Integer.MAX_VALUE;

    private final NameKey key;
    private final String name;
    private final Keyspace keyspace;

    // These follow the catalog, under the lock of the siblings.
    private volatile ReplicaSettings settings;
    private volatile BackupHistory backups;

    /** The counts of every partition, if the history has no others. It spares each write the search. */
    private volatile @Nullable Replication unchanging;

    private volatile Durability durability = Durability.SYNCED;
    private volatile List<Attachment> attachments = List.of();
    private volatile boolean hasAttachments;
    private volatile boolean listed;
    private volatile boolean open;

    protected StoredObject(Identity identity, ReplicaSettings settings) {
        siblings = identity.siblings;
        key = identity.key;
        name = identity.name;
        keyspace = identity.keyspace;
        nameBytes = name.getBytes(UTF_8);
        this.settings = settings;
        backups = BackupHistory.of(settings.syncBackups(), settings.asyncBackups());
    }

    public final String name() {
        return name;
    }

    public final byte typeCode() {
        return siblings.typeCode;
    }

    /** Whether persistence keeps a partition of it. Called under the partition's lock. */
    public final boolean isRecorded(int partition) {
        return partition >= recordedFrom;
    }

    /** See {@link StoredObjects#listedAs}. */
    public final boolean isCompanion() {
        return siblings.areCompanions();
    }

    public final NameKey nameKey() {
        return key;
    }

    public final ObjectName objectName() {
        return siblings.type().named(name);
    }

    /** Whether it is still the object that has this name among those. */
    public final boolean isNamed(StoredObjects<?, ?> among, ByteBuffer buffer, int offset, int bytes) {
        return siblings == among && !isRetired() && key.matches(buffer, offset, bytes);
    }

    public final Keyspace keyspace() {
        return keyspace;
    }

    /** Which of a partition's replicas have this object. Called under the partition's lock. */
    public final Replication replication(int partition) {
        Replication known = unchanging;
        return known != null ? known : siblings.objects().backupsVersions().replication(backups, partition);
    }

    /** As the catalog last said. An object that it has not named yet counts as synced, which loses nothing. */
    public final Durability durability() {
        return durability;
    }

    /** As the catalog last said. */
    public final List<Attachment> attachments() {
        return attachments;
    }

    public final boolean hasAttachments() {
        return hasAttachments;
    }

    /** The size below which the cluster may not serve it. */
    public final int minimumMembers(boolean forWrite) {
        return forWrite ? settings.minMembersToWrite() : settings.minMembersToRead();
    }

    /** A retired object is empty and forgotten; its name has to be looked up again. */
    public final boolean isRetired() {
        return keyspace.isRetired();
    }

    /** The object that its name stands for now. */
    public final StoredObject current() {
        return isRetired() ? siblings.get(key) : this;
    }

    /** Whether something may be stored in it. If not, that is being seen to. May throw {@link ObjectRefusedException}. */
    public final boolean isOpen() {
        return open || siblings.open(name);
    }

    /** The entries on this member, backups included. */
    public final long entries() {
        return sumOverPartitions(keyspace::size);
    }

    public final long ownedEntries() {
        return sumOverPartitions(partition -> siblings.objects().isOwned(partition) ? keyspace.size(partition) : 0);
    }

    /** The bytes of its records and index on this member. */
    public final long bytes() {
        return sumOverPartitions(keyspace::bytes);
    }

    /** Whether a kind of state belongs in a backup file. What only connected clients can use, such as a lock, does not. */
    public boolean isLasting(int stateKind) {
        return true;
    }

    /** Whether its expired entries still mean something to it, so that even a restore or a merge has to store them. */
    public boolean removesItsExpired() {
        return false;
    }

    /** What its listeners hear of a change, unless that is just the change. It must not use the shard. */
    public @Nullable List<Effect> eventsOf(Effect effect) {
        return null;
    }

    /** Finds an entry for a merge. An override may remove one that has expired, with its effect. */
    protected @Nullable EntryRecord find(Shard shard, Key entryKey) {
        return shard.find(keyspace, entryKey);
    }

    /** See {@link Shard#put}. */
    protected long store(Shard shard, Key entryKey, Value value, long version, EntryMeta meta) {
        return shard.put(keyspace, entryKey, value, version, meta);
    }

    protected void erase(Shard shard, Key entryKey) {
        shard.remove(keyspace, entryKey);
    }

    /** Removes a partition's entries, and returns their number. */
    protected long clear(Shard shard, int partition) {
        return shard.clear(keyspace, partition);
    }

    /** Says that entries were replaced or removed by a repair, which passes the methods above by. */
    protected void repaired(int partition) {}

    /** Whether {@link #store} and {@link #erase} read the entry that they end. If not, one on disk goes unread. */
    protected boolean readsOldEntries() {
        return false;
    }

    /** The memory that a partition's copy takes. */
    protected long copyBytes(int partition) {
        return keyspace.bytes(partition);
    }

    /** Whether both sides of a merge have written to one database. Only that knows which of them was the last. */
    protected boolean mirrorsDatabase() {
        return false;
    }

    /**
     * Whether an entry from the losing side of a merge is written.
     *
     * @param sideSize the members that side had, or 0 if its entries only fill a gap
     */
    protected boolean acceptsMerged(EntryMeta merging, @Nullable EntryMeta existing, int sideSize) {
        return existing == null;
    }

    /** Adds the effects that would give another replica the state that this one has beside its entries. */
    protected void copyState(int partition, EffectWriter out) {}

    /** Applies such an effect, or one from {@link ObjectShard#reserveState}. Returns false if there is no room. */
    protected boolean applyState(int partition, EffectReader effect) {
        throw new IllegalArgumentException("Unknown effect " + effect.kind());
    }

    /** Takes such an effect from the losing side of a merge. */
    protected Outcome mergeState(int partition, EffectReader effect) {
        return Outcome.APPLIED;
    }

    /** Forgets a partition's state, before its entries are cleared for good. */
    protected void dropState(int partition) {}

    /** Adds the effects that have the result of {@link #dropState}, so that a log can keep them. */
    protected void undoState(int partition, EffectWriter out) {}

    /** Writes into an image what it would take work for each entry to find again. It is called without a lock. */
    protected void saveDerived(ImageOutput out) throws IOException {}

    /** Reads that, once its entries are back. It must not write to the store. */
    protected void loadDerived(ImageInput in) throws IOException {}

    /** Brings what it has read in line with its settings. */
    protected void resumed() {}

    /** The part of {@link #copyState} that {@link #saveDerived} leaves out. Applying it must not write to the store. */
    protected void copyUnderivedState(int partition, EffectWriter out) {
        copyState(partition, out);
    }

    /** Forgets the state that belongs to no partition, since the object is being destroyed. */
    protected void destroyed() {}

    /** Whether it has such state, and so must stay although it is empty and the catalog lacks it. */
    protected boolean hasSharedState() {
        return false;
    }

    /** Whether the catalog has it. If not, it has only been read, and may be retired at any time. */
    final boolean isListed() {
        return listed;
    }

    final void follow(ReplicaSettings newSettings, @Nullable CatalogEntry entry) {
        settings = newSettings;
        backups = entry != null ? entry.backups() : BackupHistory.of(settings.syncBackups(), settings.asyncBackups());
        List<BackupHistory.Step> steps = backups.steps();
        unchanging = steps.size() == 1 ? steps.get(0).replication() : null;
        if (entry != null) {
            durability = entry.settings().durability();
        }
        attachments = entry != null ? entry.attachments() : List.of();
        hasAttachments = !attachments.isEmpty();
        listed = entry != null;
        open = entry != null && entry.isOpen();
    }

    final void unlist() {
        follow(settings, null);
    }

    private long sumOverPartitions(IntToLongFunction figure) {
        return IntStream.range(0, keyspace.partitionCount()).mapToLong(figure).sum();
    }
}
