package io.filbert.store;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap;
import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group of partitions with allocators of their own. The logic is single-threaded: callers hold this object's monitor,
 * and never that of two shards.
 */
public final class Shard {
    /** The cursor before the first entry. Cursors depend only on key hashes, so they survive resizing and migration. */
    public static final long START = 0;

    /** The cursor after the last entry. */
    public static final long END = -1;

    /** Asks {@link #put} for version 0 if the key is new, and else for one more than before. */
    public static final long NEXT_VERSION = -1;

    /** From {@link #put}: there is no room, and nothing has changed. */
    public static final long NO_ROOM = -1;

    /** From {@link #put}: the keyspace is retired, and nothing has changed. */
    public static final long RETIRED = -2;

    // What one step of upkeep may do; each is a few tenths of a millisecond.
    private static final int DEMOLITION_STEP_RECORDS = 1024;
    private static final int DEMOLITION_STEP_BYTES = 4 << 20;

    private final Store store;
    private final int number;
    private final int homeNode;
    private final Space records;
    private final RecordSlabs slabs;
    private final SegmentHeap segments;
    private final TermHeap terms;
    private final EntryRecord record;
    private final Index index;
    private final Relocator relocator;
    private final ExpirySweep expirySweep;
    private final Sampler sampler;

    /** Null if the store has one tier. */
    private final @Nullable Tiering tiering;

    /** Dropped tables whose memory is yet to be freed. They count against the capacity, which bounds this queue. */
    private final ArrayDeque<Table> dropped = new ArrayDeque<>();

    private long droppedBytes;

    private final int[] regionNodes;

    /** For each region: local, then remote accesses. */
    private final long[] accesses;

    private int callerNode = PageHeap.ANY_NODE;

    Shard(
            Store store,
            int number,
            int homeNode,
            Space records,
            Space indexes,
            SizeClasses sizes,
            @Nullable DramTier dramTier) {
        this.store = store;
        this.number = number;
        this.homeNode = homeNode;
        this.records = records;
        slabs = new RecordSlabs(records, indexes, sizes, homeNode);
        records.main.allocators.add(slabs.main);
        if (slabs.hasTwoTiers()) {
            records.fast.allocators.add(slabs.fast);
        }
        segments = new SegmentHeap(indexes, homeNode);
        terms = new TermHeap(indexes, sizes, homeNode);
        Chains chains = new Chains(records, slabs);
        record = new EntryRecord(records, slabs, chains, new SlotWords(indexes));
        expirySweep = new ExpirySweep(indexes, record, segments.maxWords());
        sampler = new Sampler(indexes, record);
        index = new Index(indexes, records, segments, record);
        relocator = new Relocator(store, index, chains, record);
        tiering = dramTier == null ? null : new Tiering(dramTier.settings(), indexes, slabs, index, record, relocator);
        regionNodes = records.regionSockets();
        accesses = new long[2 * regionNodes.length];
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
        callerNode = node;
    }

    /** Returns a view of the key's entry that is valid until the shard is next used. Writes nothing to the entry. */
    public @Nullable EntryRecord find(Keyspace keyspace, Key key) {
        Table table = keyspace.tables[key.partition];
        if (table == null || !index.find(table, key, key.hash(store.hashSeed()))) {
            return null;
        }
        countAccess(record.isChained() ? record.firstPiece() : record.address());
        return record;
    }

    /** Says that a client has read the entry that {@link #find} has just returned, which may earn it a faster tier. */
    public void noteRead(Keyspace keyspace, Key key) {
        if (tiering != null) {
            tiering.noteRead(requireNonNull(keyspace.tables[key.partition]), key.hash(store.hashSeed()));
        }
    }

    /** Stores an entry that has only a key, a value and a version. */
    public long put(Keyspace keyspace, Key key, Value value, long version) {
        return put(keyspace, key, value, version, EntryMeta.NONE);
    }

    /** Stores an entry and returns its version, or {@link #NO_ROOM} or {@link #RETIRED}. */
    public long put(Keyspace keyspace, Key key, Value value, long version, EntryMeta meta) {
        Table table = keyspace.tables[key.partition];
        if (table == null) {
            return putFirst(keyspace, key, value, version, meta);
        }
        long result = put(table, key, value, version, meta, null);
        if (result == NO_ROOM && tiering != null) {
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
        long oldAddress = present ? record.address() : Space.NULL;
        long bytesBefore = slabs.usedBytes();
        Slabs tier = tiering == null
                ? slabs.main
                : givenTier != null ? givenTier : tiering.place(hash, present, version != NEXT_VERSION);
        long address = record.store(tier, table.keyspace.id, key, hash, value, newVersion, meta, present);
        if (address == Space.NULL) {
            return NO_ROOM;
        }
        if (address != oldAddress) {
            table.bytes += slabs.usedBytes() - bytesBefore;
            if (present) {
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
        countAccess(record.storedBody);
        return newVersion;
    }

    /** Returns whether the key was present. Needs no free memory. */
    public boolean remove(Keyspace keyspace, Key key) {
        Table table = keyspace.tables[key.partition];
        long hash = key.hash(store.hashSeed());
        if (table == null || !index.find(table, key, hash)) {
            return false;
        }
        long bytesBefore = slabs.usedBytes();
        record.free();
        table.bytes += slabs.usedBytes() - bytesBefore;
        index.removeFound(table, hash);
        if (tiering != null) {
            tiering.noteRemoval();
        }
        if (table.size == 0) {
            clear(keyspace, key.partition);
        }
        return true;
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
        dropped.addFirst(table);
        droppedBytes += table.bytes;
        if (table.size <= 1) {
            // Tables that come and go with a single key must not pile up between two rounds of upkeep.
            demolishStep();
        }
        return table.size;
    }

    /**
     * Visits a partition's entries from the cursor on, until the visitor returns false; a few more may follow. Returns
     * where to go on, or {@link #END}. An entry that is present throughout a walk is visited exactly once.
     */
    public long scan(Keyspace keyspace, int partition, long cursor, Predicate<EntryRecord> visitor) {
        if (!isCursor(cursor)) {
            throw new IllegalArgumentException("not a cursor: " + cursor);
        }
        Table table = keyspace.tables[partition];
        return table == null ? END : index.scan(table, cursor, store.hashSeed(), visitor);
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
        return Index.isCursor(cursor);
    }

    /**
     * Does one bounded step towards freeing pages, and returns false if there was nothing to do. Unless {@code urgent},
     * slightly sparse pages are left alone.
     */
    public boolean upkeep(boolean urgent) {
        // Dropped tables come first: compaction finds a record through its keyspace, which has forgotten them.
        if (!dropped.isEmpty()) {
            demolishStep();
            return true;
        }
        return slabs.compact(urgent, relocator) || segments.trim() || terms.upkeep(urgent);
    }

    /** Does one bounded step of moving entries between tiers, and returns true if there is more to do at once. */
    public boolean moveBetweenTiers() {
        return tiering != null && (dropped.isEmpty() ? tiering.step(store.shrinking != records.main) : upkeep(false));
    }

    /** Does one bounded step towards freeing a tier's pages, and returns false if there was nothing to do. */
    boolean vacate(Tier tier, boolean mayMove) {
        if (!dropped.isEmpty()) {
            return upkeep(true);
        }
        Slabs own = tier == records.main ? slabs.main : slabs.fast;
        return mayMove
                ? tiering != null && tiering.vacate(tier)
                : own.compact(true, Slabs.STEP_BYTES, relocator) || segments.trim() || terms.upkeep(true);
    }

    /** About what upkeep could free. May be read without the lock. */
    long reclaimableBytes() {
        return droppedBytes + slabs.spareBytes() + terms.reclaimableBytes();
    }

    long recordBytes() {
        return slabs.usedBytes();
    }

    long indexBytes() {
        return segments.usedBytes() + terms.usedBytes() + (slabs.bitmaps == null ? 0 : slabs.bitmaps.usedBytes());
    }

    long accesses(int region, boolean local) {
        return accesses[2 * region + (local ? 0 : 1)];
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
        keyspace.tables[key.partition] = table;
        if (tiering != null) {
            tiering.add(table);
        }
        long result = put(keyspace, key, value, version, meta);
        if (result == NO_ROOM) {
            clear(keyspace, key.partition);
            return refuse();
        }
        return result;
    }

    /** Leaves none of the pages that the put has opened, or reclaiming them would earn it another try, for ever. */
    private long refuse() {
        slabs.trim();
        segments.trim();
        return NO_ROOM;
    }

    private void demolishStep() {
        long bytesBefore = slabs.usedBytes() + segments.usedBytes();
        if (index.demolish(dropped.getFirst(), DEMOLITION_STEP_RECORDS, DEMOLITION_STEP_BYTES, slabs)) {
            dropped.removeFirst();
        }
        droppedBytes += slabs.usedBytes() + segments.usedBytes() - bytesBefore;
    }

    /** A chain counts where it begins. Its record is only a stub, and a page holds thousands of those. */
    private void countAccess(long address) {
        int region = regionNodes.length == 1 ? 0 : records.regionOf(address);
        int node = regionNodes[region];
        accesses[2 * region + (node == callerNode || node == PageHeap.ANY_NODE ? 0 : 1)]++;
    }
}
