package io.filbert.store;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap;
import io.filbert.store.alloc.AccessCounts;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.disk.EntryRepair;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.ExpirySweep;
import io.filbert.store.index.Index;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Sampler;
import io.filbert.store.index.Scanner;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SegmentHeap;
import io.filbert.store.index.SlotCursor;
import io.filbert.store.index.SlotList;
import io.filbert.store.index.Table;
import io.filbert.store.index.TableReclaimer;
import io.filbert.store.record.Chains;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.RecordWriter;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import io.filbert.store.term.TermHeap;
import io.filbert.store.tier.Spill;
import io.filbert.store.tier.Tiering;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A group of partitions with allocators of their own. The logic is single-threaded: callers hold this object's monitor,
 * and never that of two shards.
 *
 * <p>With a disk tier, whatever takes a key or scans may throw {@code OnDisk} or {@code DiskFault}, with nothing changed.
 */
public final class Shard {
    /** The cursor before the first entry. Cursors depend only on key hashes, so they survive resizing and migration. */
    public static final long START = 0;

    /** The cursor after the last entry. */
    public static final long END = Scanner.END;

    /** Asks {@link #put} for version 0 if the key is new, and else for one more than before. */
    public static final long NEXT_VERSION = -1;

    /** From {@link #put}: there is no room, and nothing has changed. */
    public static final long NO_ROOM = -1;

    /** From {@link #put}: the keyspace is retired, and nothing has changed. */
    public static final long RETIRED = -2;

    /** Null if the store has one tier. */
    public final @Nullable Tiering tiering;

    private final Store store;
    private final int number;
    private final int homeNode;
    private final RecordSlabs slabs;
    private final SegmentHeap segments;
    private final TermHeap terms;
    private final EntryRecord record;
    private final RecordWriter writer;
    private final Index index;
    private final Scanner scanner;
    private final Relocator relocator;
    private final TableReclaimer reclaimer;
    private final ExpirySweep expirySweep;
    private final Sampler sampler;
    private final AccessCounts accesses;
    private final @Nullable DiskEntries disk;
    private final @Nullable EntryRepair entryRepair;

    Shard(Store store, int number, int homeNode, SizeClasses sizes) {
        this.store = store;
        this.number = number;
        this.homeNode = homeNode;
        Space records = store.records;
        Space indexes = store.indexes;
        slabs = new RecordSlabs(records, indexes, sizes, homeNode);
        records.main.allocators.add(slabs.main);
        if (slabs.hasTwoTiers()) {
            records.fast.allocators.add(slabs.fast);
        }
        segments = new SegmentHeap(indexes, homeNode);
        terms = new TermHeap(indexes, sizes, homeNode);
        Chains chains = new Chains(records, slabs);
        record = new EntryRecord(records, slabs, chains, new SlotWords(indexes));
        writer = new RecordWriter(records, slabs, chains, record);
        disk = store.disk == null ? null : store.disk.open(records, record, this);
        index = new Index(indexes, records, segments, record, disk);
        scanner = new Scanner(store, indexes, records, record, disk);
        relocator = new Relocator(store, index, chains, record);
        reclaimer = new TableReclaimer(indexes, segments, slabs, record, disk);
        expirySweep = new ExpirySweep(indexes, record, disk, segments.maxWords());
        sampler = new Sampler(indexes, index, record, disk);
        accesses = new AccessCounts(records);
        entryRepair = disk == null ? null : new EntryRepair(store, this, slabs, index, record, writer, disk);
        tiering = store.tiers().size() == 1 ? null : new Tiering(store, slabs, index, record, writer, relocator, disk);
    }

    public int number() {
        return number;
    }

    /** The NUMA node on which the shard allocates, or {@link PageHeap#ANY_NODE}. */
    public int homeNode() {
        return homeNode;
    }

    /** Names the node that the thread in the shard runs on, for counting local and remote accesses. */
    public void enteredFrom(int node) {
        accesses.callerNode = node;
    }

    /** Returns a view of the key's entry that is valid until the shard is next used. Writes nothing to the entry. */
    public @Nullable EntryRecord find(Keyspace keyspace, Key key) {
        Table table = keyspace.tables[key.partition];
        if (table == null || !index.find(table, key, key.hash(store.hashSeed()))) {
            return null;
        }
        if (!index.foundOnDisk()) {
            accesses.count(record.isChained() ? record.firstPiece() : record.address());
        }
        return record;
    }

    /**
     * Says that a client has read the entry that {@link #find} has just returned, which may earn it a faster tier.
     * Returns true if that has changed the keyspace's bytes.
     */
    public boolean noteRead(Keyspace keyspace, Key key) {
        return tiering != null
                && tiering.noteRead(requireNonNull(keyspace.tables[key.partition]), key.hash(store.hashSeed()));
    }

    /** Stores an entry and returns its version, or {@link #NO_ROOM} or {@link #RETIRED}. */
    public long put(Keyspace keyspace, Key key, Value value, long version, EntryMeta meta) {
        Table table = keyspace.tables[key.partition];
        if (table == null) {
            return putFirst(keyspace, key, value, version, meta);
        }
        long result = put(table, key, value, version, meta, null);
        return result == NO_ROOM ? putAgain(table, key, value, version, meta) : result;
    }

    /** After a try that found no room: with two memory tiers, it demotes entries, and then takes the other tier. */
    private long putAgain(Table table, Key key, Value value, long version, EntryMeta meta) {
        long result = NO_ROOM;
        if (tiering != null && slabs.hasTwoTiers()) {
            for (int tries = 1; result == NO_ROOM && tiering.demoteForWrite(tries); tries++) {
                result = put(table, key, value, version, meta, null);
            }
            result = result == NO_ROOM ? put(table, key, value, version, meta, tiering.secondChoice()) : result;
        }
        return result == NO_ROOM ? refuse() : result;
    }

    /** One try, in the given tier or else the one that suits the entry. */
    private long put(Table table, Key key, Value value, long version, EntryMeta meta, @Nullable Slabs givenTier) {
        long seed = store.hashSeed();
        long hash = key.hash(seed);
        int width = meta.slotWidth();
        boolean present = index.find(table, key, hash);
        if (!present || index.foundWidth() < width) {
            if (!index.makeRoom(table, hash, seed, width, present ? 0 : 1)) {
                return NO_ROOM;
            }
            present = present && index.find(table, key, hash);
        }
        long newVersion = version != NEXT_VERSION ? version : present ? record.version() + 1 : 0;
        boolean inMemory = present && !index.foundOnDisk();
        long oldAddress = inMemory ? record.address() : Space.NULL;
        long bytesBefore = slabs.usedBytes();
        Slabs tier = tiering == null
                ? slabs.main
                : givenTier != null ? givenTier : tiering.place(hash, present, version != NEXT_VERSION);
        long address = writer.store(tier, table.keyspace.id, key, hash, value, newVersion, meta, inMemory);
        if (address == Space.NULL) {
            return NO_ROOM;
        }
        if (address != oldAddress) {
            table.bytes += slabs.usedBytes() - bytesBefore;
            if (present) {
                forgetIfOnDisk(table, !inMemory);
                index.replaceFound(address);
            } else {
                index.insert(table, hash, address);
            }
        }
        if (tiering != null) {
            tiering.noteWrite(present);
        }
        record.words().setAll(meta);
        if (meta.deadline != SlotWords.NEVER) {
            expirySweep.note(table, hash, meta.deadline);
        }
        accesses.count(writer.storedBody);
        return newVersion;
    }

    /** Returns whether the key was present. Needs no free memory. */
    public boolean remove(Keyspace keyspace, Key key) {
        Table table = keyspace.tables[key.partition];
        long hash = key.hash(store.hashSeed());
        if (table == null || !index.find(table, key, hash)) {
            return false;
        }
        if (!index.foundOnDisk()) {
            long bytesBefore = slabs.usedBytes();
            record.free();
            table.bytes += slabs.usedBytes() - bytesBefore;
        }
        removeFound(table, hash, index.foundOnDisk());
        return true;
    }

    /** Removes an entry on disk that a {@link Sampler} or a sweep has named, without reading it, if it is still there. */
    public boolean discard(Keyspace keyspace, int partition, long place, long address) {
        Table table = keyspace.tables[partition];
        long hash = DiskSlot.hashOf(DiskSlot.fingerprint(place, address));
        if (table == null || !index.findRecord(table, hash, address)) {
            return false;
        }
        removeFound(table, hash, true);
        return true;
    }

    /** Likewise for all of a partition's entries on disk that cannot be these keys'. Returns their number. */
    public long discardAllBut(Keyspace keyspace, int partition, LongStream keyHashes) {
        Table table = keyspace.tables[partition];
        if (table == null || disk == null) {
            return 0;
        }
        Set<Integer> kept = keyHashes.mapToObj(DiskSlot::fingerprintOf).collect(Collectors.toSet());
        SlotList slots = new SlotList(2 * segments.maxWords());
        SlotCursor cursor = new SlotCursor(store.indexes, List.of(table));
        long sizeBefore = table.size;
        for (boolean ended = false; !ended && !table.isDropped(); slots.truncate(0)) {
            ended = cursor.advance(segments.maxWords(), (unused, place, slot) -> {
                if (DiskSlot.is(slot) && !kept.contains(DiskSlot.fingerprint(place, slot))) {
                    slots.add(table, place, Segment.reference(slot));
                }
                return slot;
            });
            for (int i = 0; i < slots.count; i++) {
                discard(keyspace, partition, slots.hashes[i], slots.references[i]);
            }
        }
        return sizeBefore - table.size;
    }

    /** Removes a partition's entries at once and returns their number. {@link #upkeep} frees their memory. */
    public long clear(Keyspace keyspace, int partition) {
        Table table = keyspace.tables[partition];
        if (table == null) {
            return 0;
        }
        keyspace.removeTable(partition);
        if (tiering != null) {
            tiering.remove(table);
        }
        reclaimer.add(table);
        return table.size;
    }

    /**
     * Visits a partition's entries from the cursor on, until the visitor returns false; a few more may follow, or
     * fewer if the next is on disk. Returns where to go on, or {@link #END}. An entry that is present throughout a walk
     * is visited exactly once.
     */
    public long scan(Keyspace keyspace, int partition, long cursor, Predicate<EntryRecord> visitor) {
        return scanner.scan(keyspace, partition, cursor, visitor, null);
    }

    public Scanner scanner() {
        return scanner;
    }

    /** Null without a disk tier. */
    public @Nullable EntryRepair entryRepair() {
        return entryRepair;
    }

    public ExpirySweep expirySweep() {
        return expirySweep;
    }

    public TermHeap terms() {
        return terms;
    }

    public Sampler sampler() {
        return sampler;
    }

    /** Whether a scan can go on from this number. */
    public static boolean isCursor(long cursor) {
        return Scanner.isCursor(cursor);
    }

    /**
     * Does one bounded step towards freeing pages, and returns false if there was nothing to do. Unless {@code urgent},
     * slightly sparse pages are left alone.
     */
    public boolean upkeep(boolean urgent) {
        // Dropped tables come first: compaction finds a record through its keyspace, which has forgotten them.
        return reclaimer.step() || slabs.compact(urgent, relocator) || segments.trim() || terms.upkeep(urgent);
    }

    /** Does one bounded step of moving entries between memory tiers, and returns true if there is more to do at once. */
    public boolean moveBetweenTiers() {
        return tiering != null && (reclaimer.step() || tiering.step());
    }

    public Spill spill() {
        return requireNonNull(requireNonNull(tiering).spill);
    }

    /** Does one bounded step towards freeing a memory tier's pages, and returns false if there was nothing to do. */
    boolean vacate(Tier tier, boolean mayMove) {
        Slabs own = tier == slabs.main.tier ? slabs.main : slabs.fast;
        return reclaimer.step()
                || (mayMove
                        ? tiering != null && tiering.vacate(tier)
                        : own.compact(true, Slabs.STEP_BYTES, relocator) || segments.trim() || terms.upkeep(true));
    }

    /** See {@link StoreImage#settle}. */
    void settle() {
        boolean busy = true;
        while (busy) {
            busy = reclaimer.step() || (terms.hasDeadRows() && terms.upkeep(false));
        }
        if (tiering != null) {
            tiering.settle();
        }
    }

    /** The tables are all of this shard's. */
    void save(List<Table> tables, ImageOutput out) throws IOException {
        out.writeInt(tables.size());
        for (Table table : tables) {
            out.writeInt(table.keyspace.id);
            out.writeInt(table.partition);
            table.save(out);
        }
        segments.save(tables, out);
        slabs.large.save(out);
        out.writeLong(disk == null ? 0 : disk.weightBytes);
    }

    void load(ImageInput in) throws IOException {
        List<Table> tables = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            Table table = new Table(store.keyspace(in.readInt()), in.readInt());
            table.load(in);
            table.keyspace.countTable();
            install(table);
            expirySweep.attach(table);
            tables.add(table);
        }
        segments.load(tables, in);
        slabs.large.load(in);
        long weightBytes = in.readLong();
        if (disk != null) {
            disk.weightBytes = weightBytes;
        }
    }

    /** About what upkeep could free. May be read without the lock. */
    long reclaimableBytes() {
        return reclaimer.bytes + slabs.spareBytes() + terms.reclaimableBytes();
    }

    /** May be read without the lock. */
    long largestEntryBytes() {
        return slabs.large.largestBytes();
    }

    long recordBytes() {
        return slabs.usedBytes();
    }

    long indexBytes() {
        return segments.usedBytes() + terms.usedBytes() + (slabs.bitmaps == null ? 0 : slabs.bitmaps.usedBytes());
    }

    long accesses(int region, boolean local) {
        return accesses.of(region, local);
    }

    private long putFirst(Keyspace keyspace, Key key, Value value, long version, EntryMeta meta) {
        if (!keyspace.countTable()) {
            return RETIRED;
        }
        Table table = new Table(keyspace, key.partition);
        if (!index.open(table)) {
            keyspace.removeTable(key.partition);
            return NO_ROOM;
        }
        install(table);
        long result = put(keyspace, key, value, version, meta);
        if (result == NO_ROOM) {
            clear(keyspace, key.partition);
            return refuse();
        }
        return result;
    }

    private void install(Table table) {
        table.keyspace.tables[table.partition] = table;
        if (tiering != null) {
            tiering.add(table);
        }
    }

    /** Leaves none of the pages that the put has opened, or reclaiming them would earn it another try, for ever. */
    private long refuse() {
        slabs.trim();
        segments.trim();
        return NO_ROOM;
    }

    private void removeFound(Table table, long hash, boolean onDisk) {
        forgetIfOnDisk(table, onDisk);
        index.removeFound(table, hash);
        if (tiering != null) {
            tiering.noteRemoval();
        }
        if (table.size == 0) {
            clear(table.keyspace, table.partition);
        }
    }

    private void forgetIfOnDisk(Table table, boolean onDisk) {
        if (onDisk) {
            requireNonNull(disk).forget(table, index.foundSlot());
        }
    }
}
