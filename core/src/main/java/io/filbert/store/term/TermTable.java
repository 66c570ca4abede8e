package io.filbert.store.term;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.Space;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.index.Segment;
import io.filbert.store.index.Table;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A sorted multiset of rows, each a fixed number of longs: the storage of a secondary index in one shard, which
 * guards it. It is a B+ tree of two levels, whose root lies on the Java heap at 16 bytes for each leaf.
 *
 * <pre>
 * leaf:   | table id: 4 | unused: 4 | rows ...
 * handle: | address: 48 | rows: 16 |
 * </pre>
 *
 * No leaf is empty. A table's only leaf grows and shrinks with it; otherwise all have the largest size.
 */
public final class TermTable {
    public static final int MAX_WIDTH = 8;

    private static final long ABSENT = -1;
    private static final int HEADER_BYTES = Long.BYTES;
    private static final int COUNT_BITS = 16;
    private static final int COUNT_MASK = (1 << COUNT_BITS) - 1;

    /** A new leaf changes every later group, and a rank adds up a part of one. */
    private static final int GROUP_LEAVES = 32;

    final int id;

    /** Says by a row's last long whether a sweep keeps it. Null unless one is under way. */
    @Nullable
    LongPredicate keep;

    /** Whether rows that the sweep has passed may have to go too. */
    boolean sweepsAgain;

    private int nextToSweep;

    private final TermHeap heap;
    private final int width;
    private final int rowBytes;

    /** For each leaf: the first long of its first row, then its handle. */
    private long[] root = new long[2];

    private int leaves;
    private int leafBytes = TermHeap.MIN_LEAF_BYTES;

    /** The rows of each group of leaves. Null until a row's number is first asked for. */
    private long @Nullable [] groups;

    /** A Fenwick tree of the groups, from index 1. It is right for the first {@link #summed}, and is extended on demand. */
    private long[] sums = {};

    private int summed;

    TermTable(TermHeap heap, int id, int width) {
        this.heap = heap;
        this.id = id;
        this.width = width;
        rowBytes = width * Long.BYTES;
    }

    /** The part of a key's hash that is a {@code Shard.scan} cursor. */
    public static long cursorOf(long keyHash) {
        return keyHash >>> (Long.SIZE - Table.MAX_DEPTH - Segment.TAG_BITS);
    }

    void save(ImageOutput out) throws IOException {
        out.writeLongs(root);
        out.writeInt(leaves);
        out.writeInt(leafBytes);
    }

    void load(ImageInput in) throws IOException {
        root = in.readLongs();
        leaves = in.readInt();
        leafBytes = in.readInt();
    }

    public int width() {
        return width;
    }

    public boolean isEmpty() {
        return leaves == 0;
    }

    public long bytes() {
        return (long) leaves * leafBytes;
    }

    /** Adds the row that begins at {@code from}. Returns false, with nothing changed, if there is no room. */
    public boolean add(long[] row, int from) {
        if (leaves == 0) {
            leafBytes = sizeFor(1);
            return addLeaf(0) && put(0, 0, row, from);
        }
        int leaf = leafFor(row, from);
        int place = placeFor(leaf, row, from);
        int count = count(leaf);
        if (count < capacity()) {
            return put(leaf, place, row, from);
        }
        if (leafBytes < heap.maxLeafBytes) {
            return resize(sizeFor(count + 1)) && put(leaf, place, row, from);
        }
        if (!addLeaf(leaf + 1)) {
            return false;
        }
        // Rows that come in ascending order, as times and serial numbers do, leave full leaves behind.
        int kept = place == count && leaf + 2 == leaves ? count : count / 2;
        moveTail(leaf, kept, leaf + 1);
        return place < kept ? put(leaf, place, row, from) : put(leaf + 1, place - kept, row, from);
    }

    public boolean contains(long[] row, int from) {
        return find(row, from) != ABSENT;
    }

    /** The number of rows. */
    public long size() {
        return rowsBefore(leaves);
    }

    /** How many rows are smaller than this one. */
    public long rank(long[] row) {
        if (leaves == 0) {
            return 0;
        }
        int leaf = leafFor(row, 0);
        return rowsBefore(leaf) + placeFor(leaf, row, 0);
    }

    /** Reads the row that has so many before it. There has to be one. */
    public void select(long rank, long[] row) {
        int whole = leaves / GROUP_LEAVES;
        sumUpTo(whole);
        int group = 0;
        long place = rank;
        for (int stride = Integer.highestOneBit(whole); stride > 0; stride >>= 1) {
            if (group + stride <= whole && sums[group + stride] <= place) {
                group += stride;
                place -= sums[group];
            }
        }
        int leaf = group * GROUP_LEAVES;
        for (; place >= count(Objects.checkIndex(leaf, leaves)); leaf++) {
            place -= count(leaf);
        }
        read(leaf, (int) place, row);
    }

    /** Replaces a row by the first that is not smaller. Returns false if there is none. */
    public boolean ceiling(long[] row) {
        if (leaves == 0) {
            return false;
        }
        int leaf = leafFor(row, 0);
        int place = placeFor(leaf, row, 0);
        if (place < count(leaf)) {
            read(leaf, place, row);
        } else if (leaf + 1 < leaves) {
            read(leaf + 1, 0, row);
        } else {
            return false;
        }
        return true;
    }

    /** Removes one row equal to the given one, and returns whether there was any. Needs no free memory. */
    public boolean remove(long[] row, int from) {
        long found = find(row, from);
        if (found == ABSENT) {
            return false;
        }
        int leaf = (int) (found >>> COUNT_BITS);
        int place = (int) found & COUNT_MASK;
        ByteBuffer buffer = buffer(leaf);
        buffer.put(offset(leaf, place), buffer, offset(leaf, place + 1), (count(leaf) - place - 1) * rowBytes);
        addRows(leaf, -1);
        shrink(leaf);
        return true;
    }

    /** Adds the rows from {@code low} to {@code high}, both included. Returns false if that would pass a bound. */
    public boolean collect(long[] low, long[] high, TermHits hits) {
        if (leaves == 0) {
            return true;
        }
        int leaf = leafFor(low, 0);
        int place = placeFor(leaf, low, 0);
        // The leaves before this one lie wholly in the range.
        int last = leaf + 1 < leaves && root[2 * leaf + 2] <= high[0] ? leafFor(high, 0) : leaf;
        if ((long) (last - leaf - 1) * capacity() / 2 > hits.rowsLeft) {
            return false;
        }
        for (; leaf < leaves && hits.rowsLeft >= 0; leaf++, place = 0) {
            ByteBuffer buffer = buffer(leaf);
            for (int at = offset(leaf, place), end = offset(leaf, count(leaf)); at < end; at += rowBytes) {
                if (leaf >= last && compare(buffer, at, high, 0) > 0) {
                    return true;
                }
                long word = buffer.getLong(at + rowBytes - Long.BYTES);
                if ((word & hits.mask) == hits.wanted) {
                    if (hits.size >= hits.limit) {
                        return false;
                    }
                    hits.words[hits.size++] = word;
                }
            }
            hits.rowsLeft -= count(leaf) - place;
        }
        return leaf == leaves;
    }

    /** Removes the unwanted rows of so many leaves, and returns true if that ends the sweep. */
    boolean sweep(int most) {
        LongPredicate wanted = requireNonNull(keep);
        for (int left = most; left > 0 && nextToSweep < leaves; left--) {
            int leaf = nextToSweep++;
            ByteBuffer buffer = buffer(leaf);
            int to = offset(leaf, 0);
            int end = offset(leaf, count(leaf));
            for (int at = to; at < end; at += rowBytes) {
                if (wanted.test(buffer.getLong(at + rowBytes - Long.BYTES))) {
                    for (int i = 0; i < rowBytes; i += Long.BYTES, to += Long.BYTES) {
                        buffer.putLong(to, buffer.getLong(at + i));
                    }
                }
            }
            if (to < end) {
                addRows(leaf, (to - end) / rowBytes);
                shrink(leaf);
            }
        }
        if (nextToSweep >= leaves) {
            nextToSweep = 0;
            keep = sweepsAgain ? keep : null;
            sweepsAgain = false;
        }
        return keep == null;
    }

    void freeLastLeaves(int most) {
        forgetGroups();
        for (int left = Math.min(most, leaves); left > 0; left--) {
            removeLeaf(leaves - 1);
        }
    }

    /** Follows a leaf that compaction has copied. */
    void relocate(long from, long to) {
        long[] first = new long[width];
        Arrays.setAll(first, i -> heap.space.buffer(to).getLong(heap.space.offset(to) + HEADER_BYTES + i * Long.BYTES));
        int leaf = leafFor(first, 0);
        while (address(leaf) != from) {
            leaf++;
        }
        root[2 * leaf + 1] = to << COUNT_BITS | count(leaf);
    }

    /** A leaf above a place, or {@link #ABSENT}. */
    private long find(long[] row, int from) {
        if (leaves == 0) {
            return ABSENT;
        }
        int leaf = leafFor(row, from);
        int place = placeFor(leaf, row, from);
        if (place == count(leaf)) {
            leaf++;
            place = 0;
        }
        boolean present = leaf < leaves && compare(buffer(leaf), offset(leaf, place), row, from) == 0;
        return present ? (long) leaf << COUNT_BITS | place : ABSENT;
    }

    private void read(int leaf, int place, long[] row) {
        for (int i = 0; i < width; i++) {
            row[i] = buffer(leaf).getLong(offset(leaf, place) + i * Long.BYTES);
        }
    }

    private long rowsBefore(int leaf) {
        sumUpTo(leaf / GROUP_LEAVES);
        long rows = 0;
        for (int node = leaf / GROUP_LEAVES; node > 0; node &= node - 1) {
            rows += sums[node];
        }
        for (int before = leaf - leaf % GROUP_LEAVES; before < leaf; before++) {
            rows += count(before);
        }
        return rows;
    }

    private void sumUpTo(int group) {
        if (groups == null) {
            groups = new long[2 * (leaves / GROUP_LEAVES) + 1];
            sums = new long[groups.length + 1];
            summed = 0;
            for (int leaf = 0; leaf < leaves; leaf++) {
                groups[leaf / GROUP_LEAVES] += count(leaf);
            }
        }
        while (summed < group) {
            long rows = groups[summed];
            int node = ++summed;
            for (int stride = 1; (node & stride) == 0; stride <<= 1) {
                rows += sums[node - stride];
            }
            sums[node] = rows;
        }
    }

    /** Follows an empty leaf's coming ({@code 1}) or precedes its going ({@code -1}), which moves all later leaves. */
    private void regroup(int leaf, int direction) {
        if (groups == null || leaves > groups.length * GROUP_LEAVES) {
            forgetGroups();
            return;
        }
        summed = Math.min(summed, leaf / GROUP_LEAVES);
        for (int group = leaf / GROUP_LEAVES + 1; group * GROUP_LEAVES < leaves; group++) {
            int rows = direction * count(group * GROUP_LEAVES);
            groups[group - 1] -= rows;
            groups[group] += rows;
        }
    }

    private void forgetGroups() {
        groups = null;
        summed = 0;
    }

    /** The last leaf that begins with a smaller row, or else the first. */
    private int leafFor(long[] row, int from) {
        int low = 0;
        int high = leaves - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            long first = root[2 * middle];
            if (first < row[from]
                    || (first == row[from] && compare(buffer(middle), offset(middle, 0), row, from) < 0)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** How many of a leaf's rows are smaller. */
    private int placeFor(int leaf, long[] row, int from) {
        ByteBuffer buffer = buffer(leaf);
        int base = offset(leaf, 0);
        int low = 0;
        int high = count(leaf);
        // Each probe of a bisection would miss the cache, so the search gallops outwards from a guess at first.
        int probe = guess(leaf, row[from]);
        for (int stride = 1; low < high; stride *= 2) {
            if (compare(buffer, base + probe * rowBytes, row, from) < 0) {
                low = probe + 1;
                probe = Math.min(probe + stride, (low + high) >>> 1);
            } else {
                high = probe;
                probe = Math.max(probe - stride, (low + high) >>> 1);
            }
        }
        return low;
    }

    /** Where a row would be if the leaf's rows were evenly spread. */
    private int guess(int leaf, long word) {
        int count = count(leaf);
        double first = (double) root[2 * leaf];
        double span = leaf + 1 == leaves ? 0 : (double) root[2 * leaf + 2] - first;
        return span <= 0 ? count / 2 : Math.max(0, Math.min(count - 1, (int) (((double) word - first) / span * count)));
    }

    private int compare(ByteBuffer buffer, int at, long[] row, int from) {
        for (int i = 0; i < width; i++) {
            long word = buffer.getLong(at + i * Long.BYTES);
            if (word != row[from + i]) {
                return word < row[from + i] ? -1 : 1;
            }
        }
        return 0;
    }

    private boolean put(int leaf, int place, long[] row, int from) {
        ByteBuffer buffer = buffer(leaf);
        int at = offset(leaf, place);
        buffer.put(at + rowBytes, buffer, at, (count(leaf) - place) * rowBytes);
        for (int i = 0; i < width; i++) {
            buffer.putLong(at + i * Long.BYTES, row[from + i]);
        }
        addRows(leaf, 1);
        return true;
    }

    private void shrink(int leaf) {
        if (count(leaf) == 0) {
            removeLeaf(leaf);
        } else if (leaves == 1) {
            if (count(0) * 4 <= capacity() && sizeFor(2 * count(0)) < leafBytes) {
                resize(sizeFor(2 * count(0)));
            }
        } else if (!merge(leaf - 1)) {
            merge(leaf);
        }
    }

    /** Merges a leaf with the next if they fill at most three quarters of one. */
    private boolean merge(int leaf) {
        if (leaf < 0 || leaf + 1 == leaves || (count(leaf) + count(leaf + 1)) * 4 > capacity() * 3) {
            return false;
        }
        moveTail(leaf + 1, 0, leaf);
        removeLeaf(leaf + 1);
        return true;
    }

    private void moveTail(int source, int place, int target) {
        int rows = count(source) - place;
        buffer(target).put(offset(target, count(target)), buffer(source), offset(source, place), rows * rowBytes);
        addRows(source, -rows);
        addRows(target, rows);
    }

    private boolean resize(int bytes) {
        long address = heap.slabs.allocate(bytes);
        if (address == Space.NULL) {
            return false;
        }
        heap.space.copy(address(0), address, HEADER_BYTES + count(0) * rowBytes);
        heap.slabs.free(address(0));
        root[1] = address << COUNT_BITS | count(0);
        leafBytes = bytes;
        return true;
    }

    private boolean addLeaf(int leaf) {
        long address = heap.slabs.allocate(leafBytes);
        if (address == Space.NULL) {
            return false;
        }
        heap.space.buffer(address).putInt(heap.space.offset(address), id);
        if (2 * leaves == root.length) {
            root = Arrays.copyOf(root, 2 * (leaves + leaves / 4 + 1));
        }
        System.arraycopy(root, 2 * leaf, root, 2 * leaf + 2, 2 * (leaves++ - leaf));
        root[2 * leaf + 1] = address << COUNT_BITS;
        regroup(leaf, 1);
        return true;
    }

    private void removeLeaf(int leaf) {
        heap.slabs.free(address(leaf));
        regroup(leaf, -1);
        // Its rows may have gone to the leaf before, and those behind it move up.
        nextToSweep = Math.max(0, leaf <= nextToSweep ? nextToSweep - 1 : nextToSweep);
        System.arraycopy(root, 2 * leaf + 2, root, 2 * leaf, 2 * (--leaves - leaf));
        if (8 * (leaves + 1) < root.length) {
            root = Arrays.copyOf(root, 4 * (leaves + 1));
        }
    }

    private void addRows(int leaf, int rows) {
        if (groups != null) {
            groups[leaf / GROUP_LEAVES] += rows;
            for (int node = leaf / GROUP_LEAVES + 1; node <= summed; node += node & -node) {
                sums[node] += rows;
            }
        }
        root[2 * leaf + 1] += rows;
        root[2 * leaf] = buffer(leaf).getLong(offset(leaf, 0));
    }

    /** Sizes double, so that leaves keep few pages open. */
    private int sizeFor(int rows) {
        int bytes = Math.max(TermHeap.MIN_LEAF_BYTES, Integer.highestOneBit(2 * (HEADER_BYTES + rows * rowBytes) - 1));
        return bytes >= heap.maxLeafBytes * 3 / 4 ? heap.maxLeafBytes : heap.slabs.slotBytesFor(bytes);
    }

    private int capacity() {
        return (leafBytes - HEADER_BYTES) / rowBytes;
    }

    private int count(int leaf) {
        return (int) root[2 * leaf + 1] & COUNT_MASK;
    }

    private long address(int leaf) {
        return root[2 * leaf + 1] >>> COUNT_BITS;
    }

    private ByteBuffer buffer(int leaf) {
        return heap.space.buffer(address(leaf));
    }

    private int offset(int leaf, int place) {
        return heap.space.offset(address(leaf)) + HEADER_BYTES + place * rowBytes;
    }
}
