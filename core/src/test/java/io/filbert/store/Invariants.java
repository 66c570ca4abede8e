package io.filbert.store;

import io.filbert.memory.PageHeap;
import io.filbert.store.alloc.Page;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.alloc.SlabClass;
import io.filbert.store.alloc.Space;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SegmentHeap;
import io.filbert.store.index.Table;
import io.filbert.store.record.Chains;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Walks everything that a store's tables reach, and compares it with what its allocators believe. */
final class Invariants {
    private final StoreRig rig;
    private final Store store;
    private final Chains chains;
    private final EntryRecord record;

    private final TreeSet<Long> recordSlots = new TreeSet<>();
    private final Set<Long> bitmapSlots = new HashSet<>();

    /** Sizes by address. */
    private final TreeMap<Long, Integer> segments = new TreeMap<>();

    private long diskEntries;

    Invariants(StoreRig rig) {
        this.rig = rig;
        store = rig.store;
        // Only for reading: nothing is ever allocated from these.
        RecordSlabs slabs = new RecordSlabs(
                store.records, store.indexes, new SizeClasses(store.records.pageBytes), PageHeap.ANY_NODE);
        chains = new Chains(store.records, slabs);
        record = new EntryRecord(store.records, slabs, chains, new SlotWords(store.indexes));
    }

    void check() {
        for (Keyspace keyspace : rig.keyspaces) {
            for (int partition = 0; partition < store.partitionCount(); partition++) {
                if (keyspace.tables[partition] != null) {
                    checkTable(keyspace, partition);
                }
            }
        }
        rig.dropped.removeIf(table -> table.freedUpTo == table.directory.length);
        rig.dropped.forEach(this::collectDropped);

        require(store.disk == null || store.disk.logStats().entries() == diskEntries, "the log knows its live entries");
        long indexBytes = checkSegmentsLieApart();
        long mainStart = store.records.main.start;
        long recordBytes = checkPages(rig.recordHeap, store.records, mainStart, recordSlots.tailSet(mainStart));
        if (rig.fastHeap != null) {
            recordBytes += checkPages(rig.fastHeap, store.records, 0, recordSlots.headSet(mainStart));
        }
        require(recordBytes == store.recordBytes(), "record bytes add up");
        if (rig.indexHeap != rig.recordHeap) {
            indexBytes += checkPages(rig.indexHeap, store.indexes, 0, bitmapSlots);
        }
        require(indexBytes == store.indexBytes(), "index bytes add up");
    }

    private void checkTable(Keyspace keyspace, int partition) {
        Table table = keyspace.tables[partition];
        require(Integer.bitCount(table.directory.length) == 1, "a directory's length is a power of two");
        long entries = 0;
        long bytes = 0;
        for (int first = 0; first < table.directory.length; first += span(table, first)) {
            long handle = table.directory[first];
            require(first % span(table, first) == 0, "a segment's directory entries are aligned");
            for (int i = 0; i < span(table, first); i++) {
                require(table.directory[first + i] == handle, "all entries with a segment's prefix name it");
            }
            bytes += collectSegment(handle);
            long[] slots = slotsOf(handle);
            checkOrder(slots, handle);
            int count = 0;
            for (long slot : slots) {
                if (DiskSlot.is(slot)) {
                    count++;
                    bytes += store.disk.log.weightBytes(DiskSlot.page(slot));
                    diskEntries++;
                } else if (slot != 0) {
                    count++;
                    bytes += collectRecord(Segment.record(slot));
                    checkPlace(keyspace, partition, handle, slot);
                }
            }
            long address = Segment.address(handle);
            ByteBuffer buffer = store.indexes.buffer(address);
            require(count == Segment.count(buffer, store.indexes.offset(address)), "a segment knows its count");
            entries += count;
        }
        require(entries > 0 && entries == keyspace.size(partition), "a table is not empty, and knows its size");
        require(bytes == keyspace.bytes(partition), "a table knows its bytes");
    }

    private static void checkOrder(long[] slots, long handle) {
        int lastTag = 0;
        for (int position = 0; position < slots.length; position++) {
            if (slots[position] != 0) {
                int tag = Segment.tag(slots[position]);
                require(tag >= lastTag, "slots are in the order of their tags");
                lastTag = tag;
                int home = Segment.home(tag, handle);
                for (int i = Math.min(home, position); i <= Math.max(home, position); i++) {
                    require(slots[i] != 0, "no slot is empty between an entry and its home");
                }
            }
        }
    }

    private void checkPlace(Keyspace keyspace, int partition, long handle, long slot) {
        record.load(Segment.record(slot));
        Key key = rig.key(Serialized.keyOf(record));
        long hash = key.hash(store.hashSeed());
        require(record.keyspaceId() == keyspace.id, "a record names its keyspace");
        require(key.partition() == partition, "a record is in its key's partition");
        require(!record.isChained() || record.chainedPartition() == partition, "a chained record names its partition");
        require(record.keyHash(store.hashSeed()) == hash, "a record has its key's hash");
        require(Table.segmentFor(keyspace.tables[partition].directory, hash) == handle, "a key is in its segment");
        require(Segment.tag(slot) == Segment.tagOfHash(hash, Segment.depth(handle)), "a slot has its key's tag");
    }

    private void collectDropped(Table table) {
        for (int first = table.freedUpTo; first < table.directory.length; first += span(table, first)) {
            collectSegment(table.directory[first]);
            Arrays.stream(slotsOf(table.directory[first]))
                    .filter(slot -> slot != 0)
                    .forEach(slot -> collectRecord(Segment.record(slot)));
        }
    }

    private int collectSegment(long handle) {
        int bytes = Segment.bytes(Arrays.stream(SegmentHeap.sizes(store.indexes.pageBytes))
                .filter(words -> words >= Segment.words(handle))
                .min()
                .orElseThrow());
        require(segments.put(Segment.address(handle), bytes) == null, "a segment has one owner");
        return bytes;
    }

    /** Returns the bytes of its slots. */
    private long collectRecord(long address) {
        require(!chains.isPiece(address), "a record does not look like a piece");
        long bytes = collectSlot(address);
        if (record.load(address).isChained()) {
            long previous = address;
            for (long piece = record.firstPiece(); piece != Space.NULL; piece = chains.next(piece)) {
                require(chains.isPiece(piece) && chains.previous(piece) == previous, "a piece links back");
                require(
                        piece < store.records.main.start == address < store.records.main.start,
                        "a chain lies in one tier");
                bytes += collectSlot(piece);
                previous = piece;
            }
        }
        return bytes;
    }

    private int collectSlot(long address) {
        require(recordSlots.add(address), "a slot has one owner");
        return store.records.pageAt(address).owner.slotBytes;
    }

    private long checkSegmentsLieApart() {
        Space space = store.indexes;
        long end = 0;
        long bytes = 0;
        for (Map.Entry<Long, Integer> segment : segments.entrySet()) {
            long start = segment.getKey();
            require(start >= end, "segments do not overlap");
            end = start + segment.getValue();
            int page = space.pageNumber(start);
            require(page == space.pageNumber(end - 1), "a segment lies in one page");
            require(rig.indexHeap.taken.contains(page) && space.page(page) == null, "segments have own pages");
            bytes += segment.getValue();
        }
        return bytes;
    }

    /** Checks that exactly the reached slots are taken, and returns their bytes. */
    private long checkPages(WatchedHeap heap, Space space, long start, Set<Long> reached) {
        Map<SlabClass, Integer> pageCounts = new HashMap<>();
        Map<SlabClass, Long> freeSlots = new HashMap<>();
        int takenSlots = 0;
        long bytes = 0;
        for (int number : heap.taken) {
            Page page = space.page(space.pageNumber(start) + number);
            if (page == null) {
                require(heap == rig.indexHeap, "a record heap of its own has slab pages only");
                continue;
            }
            int slots = page.owner.slotsPerPage;
            int used = 0;
            for (int slot = page.nextTaken(0); slot < slots; slot = page.nextTaken(slot + 1)) {
                require(reached.contains(page.addressOf(slot)), "a taken slot is reached");
                used++;
            }
            require(used == page.usedSlots, "a page's count agrees with its bitmap");
            require(used < slots || page.bin == Page.NO_BIN, "a full page is in no ring");
            require(page.bin == Page.NO_BIN || page.next.previous == page, "a ring links back");
            if (!heap.isDram()) {
                require(bitmapSlots.add(page.bitmapAddress), "a bitmap has one page");
            }
            pageCounts.merge(page.owner, 1, Integer::sum);
            freeSlots.merge(page.owner, (long) slots - used, Long::sum);
            takenSlots += used;
            bytes += (long) used * page.owner.slotBytes;
        }
        require(takenSlots == reached.size(), "a reached slot is taken");
        pageCounts.forEach((owner, pages) -> require(owner.pageCount == pages, "a class knows its pages"));
        freeSlots.forEach((owner, slots) -> require(owner.freeSlots == slots, "a class knows its free slots"));
        require(heap.taken.size() == heap.pagesInUse(), "the heap knows its pages");
        return bytes;
    }

    private long[] slotsOf(long handle) {
        long address = Segment.address(handle);
        long[] slots = new long[Segment.capacity(handle)];
        Arrays.setAll(slots, i -> Segment.get(store.indexes.buffer(address), store.indexes.offset(address), handle, i));
        return slots;
    }

    private static int span(Table table, int position) {
        return 1 << (table.depth() - Segment.depth(table.directory[position]));
    }

    /** Far cheaper than AssertJ, which counts at millions of calls. */
    private static void require(boolean holds, String invariant) {
        if (!holds) {
            throw new AssertionError("Broken invariant: " + invariant);
        }
    }
}
