package io.filbert.store;

import io.filbert.memory.PageHeap;
import java.util.ArrayDeque;
import java.util.Arrays;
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
    private static final int COMPACTION_STEP_BYTES = 256 << 10;
    private static final int DEMOLITION_STEP_RECORDS = 1024;
    private static final int DEMOLITION_STEP_BYTES = 4 << 20;

    private final Store store;
    private final int number;
    private final int homeNode;
    private final Space records;
    private final @Nullable Slabs bitmaps;
    private final Slabs slabs;
    private final SegmentHeap segments;
    private final EntryRecord record;
    private final Index index;
    private final Relocator relocator;
    private final ExpirySweep expirySweep;
    private final Sampler sampler;

    /** Dropped tables whose memory is yet to be freed. They count against the capacity, which bounds this queue. */
    private final ArrayDeque<Table> dropped = new ArrayDeque<>();

    private long droppedBytes;

    private final int[] regionNodes;

    /** For each region: local, then remote accesses. */
    private final long[] accesses;

    private int callerNode = PageHeap.ANY_NODE;

    Shard(Store store, int number, int homeNode, Space records, Space indexes, SizeClasses sizes) {
        this.store = store;
        this.number = number;
        this.homeNode = homeNode;
        this.records = records;
        bitmaps = records.heap.isDram() ? null : new Slabs(indexes, sizes, homeNode, null);
        slabs = new Slabs(records, sizes, homeNode, bitmaps);
        segments = new SegmentHeap(indexes, homeNode);
        Chains chains = new Chains(records, slabs);
        record = new EntryRecord(records, slabs, chains, new SlotWords(indexes));
        expirySweep = new ExpirySweep(indexes, record, segments.maxWords());
        sampler = new Sampler(indexes, record);
        index = new Index(indexes, records, segments, record);
        relocator = new Relocator(store, index, chains, record);
        regionNodes = new int[records.heap.regions().size()];
        Arrays.setAll(regionNodes, records.heap::socketOf);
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
        long seed = store.hashSeed();
        long hash = key.hash(seed);
        int width = meta.slotWidth();
        boolean present = index.find(table, key, hash);
        if (!present || index.foundWidth() < width) {
            if (!index.makeRoom(table, hash, seed, width, present ? 0 : 1)) {
                return refuse();
            }
            present = present && index.find(table, key, hash);
        }
        long newVersion = version != NEXT_VERSION ? version : present ? record.version() + 1 : 0;
        long oldAddress = present ? record.address() : Space.NULL;
        long bytesBefore = slabs.usedBytes();
        long address = record.store(keyspace.id, key, hash, value, newVersion, meta, present);
        if (address == Space.NULL) {
            return refuse();
        }
        if (address != oldAddress) {
            table.bytes += slabs.usedBytes() - bytesBefore;
            if (present) {
                index.replaceFound(address);
            } else {
                index.insert(table, hash, address);
            }
        }
        record.words().setAll(meta);
        if (meta.deadline != SlotWords.NEVER) {
            expirySweep.note(keyspace, key.partition, table, hash, meta.deadline);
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
        return slabs.compact(urgent, COMPACTION_STEP_BYTES, relocator) || segments.trim();
    }

    /** About what upkeep could free. May be read without the lock. */
    long reclaimableBytes() {
        return droppedBytes + slabs.spareBytes();
    }

    long recordBytes() {
        return slabs.usedBytes();
    }

    long indexBytes() {
        return segments.usedBytes() + (bitmaps == null ? 0 : bitmaps.usedBytes());
    }

    long accesses(int region, boolean local) {
        return accesses[2 * region + (local ? 0 : 1)];
    }

    private long putFirst(Keyspace keyspace, Key key, Value value, long version, EntryMeta meta) {
        if (!keyspace.countTable()) {
            return RETIRED;
        }
        Table table = new Table();
        if (!index.open(table)) {
            keyspace.removeTable(key.partition);
            return NO_ROOM;
        }
        keyspace.tables[key.partition] = table;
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
