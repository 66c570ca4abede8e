package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap;
import io.filbert.store.alloc.Space;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * One shard's memory for index segments, guarded by that shard's lock.
 *
 * <p>All tables pass through the segment sizes at about the same time, which would leave ordinary slabs half empty. So
 * each size is kept dense instead: freeing a segment moves the last one of its size into the gap. <b>After {@link
 * #free}, every handle has to be read from its directory again.</b>
 */
public final class SegmentHeap {
    private static final int MIN_WORDS = 4;
    private static final int MAX_SEGMENT_BYTES = 8 << 10;
    private static final int MIN_SEGMENTS_PER_PAGE = 4;

    private final Space space;
    private final int homeNode;
    private final int[] sizes;
    private final SizeClass[] classes;

    private long usedBytes;
    private boolean hasSparePage;

    /** The segments of one size. A segment's place is its position here. */
    private static final class SizeClass {
        final int segmentBytes;
        final int perPage;
        final ArrayList<Table> owners = new ArrayList<>(0);
        int[] pages = new int[0];
        int pageCount;

        SizeClass(int words, int pageBytes) {
            segmentBytes = Segment.bytes(words);
            perPage = pageBytes / segmentBytes;
        }
    }

    public SegmentHeap(Space space, int homeNode) {
        this.space = space;
        this.homeNode = homeNode;
        sizes = sizes(space.pageBytes);
        classes = new SizeClass[sizes.length];
        Arrays.setAll(classes, i -> new SizeClass(sizes[i], space.pageBytes));
    }

    /** Sizes in longs, about 1.2 times apart, each stretched so that its segments fill a page. */
    public static int[] sizes(int pageBytes) {
        int largest = wordsIn(Math.min(MAX_SEGMENT_BYTES, pageBytes / MIN_SEGMENTS_PER_PAGE));
        List<Integer> sizes = new ArrayList<>();
        for (int words = MIN_WORDS; words < largest; words += Math.max(4, words / 6)) {
            words = wordsIn(pageBytes / (pageBytes / Segment.bytes(words)));
            if (words < largest - largest / 16) {
                sizes.add(words);
            }
        }
        sizes.add(largest);
        return sizes.stream().mapToInt(Integer::intValue).toArray();
    }

    public long usedBytes() {
        return usedBytes;
    }

    public int maxWords() {
        return sizes[sizes.length - 1];
    }

    /** The smallest size of at least so many longs, or else the largest. */
    int wordsFor(int words) {
        return sizes[classFor(words)];
    }

    /** Returns the handle of a segment whose slots are yet to be filled, or {@link Space#NULL}. */
    long allocate(Table owner, int words, int width, int prefix, int depth) {
        SizeClass sizeClass = classes[classFor(words)];
        int place = sizeClass.owners.size();
        if (place == sizeClass.pageCount * sizeClass.perPage) {
            int page = space.heap.take(homeNode);
            if (page == PageHeap.NO_PAGE) {
                return Space.NULL;
            }
            if (sizeClass.pageCount == sizeClass.pages.length) {
                sizeClass.pages = Arrays.copyOf(sizeClass.pages, 2 * sizeClass.pageCount + 1);
            }
            sizeClass.pages[sizeClass.pageCount++] = page;
        }
        sizeClass.owners.add(owner);
        usedBytes += sizeClass.segmentBytes;
        owner.bytes += sizeClass.segmentBytes;
        long address = addressOf(sizeClass, place);
        ByteBuffer buffer = space.buffer(address);
        buffer.putInt(space.offset(address) + Segment.PLACE_OFFSET, place);
        buffer.putInt(space.offset(address) + Segment.PREFIX_OFFSET, (int) ((long) prefix << (Integer.SIZE - depth)));
        return Segment.handle(address, wordsFor(words) / width, depth, width);
    }

    /** Frees a segment. All others must be in their directories. */
    void free(long handle) {
        long address = Segment.address(handle);
        SizeClass sizeClass = classes[classFor(Segment.words(handle))];
        ByteBuffer buffer = space.buffer(address);
        int base = space.offset(address);
        int place = buffer.getInt(base + Segment.PLACE_OFFSET);
        sizeClass.owners.get(place).bytes -= sizeClass.segmentBytes;
        usedBytes -= sizeClass.segmentBytes;
        int last = sizeClass.owners.size() - 1;
        Table moved = sizeClass.owners.remove(last);
        if (place != last) {
            space.copy(addressOf(sizeClass, last), address, sizeClass.segmentBytes);
            buffer.putInt(base + Segment.PLACE_OFFSET, place);
            sizeClass.owners.set(place, moved);
            moved.relocate(buffer.getInt(base + Segment.PREFIX_OFFSET), address);
        }
        // One empty page stays until the next trim, or a table on the edge would take and give it again and again.
        giveBack(sizeClass, 1);
        hasSparePage |= last % sizeClass.perPage == 0;
    }

    /** Gives back the empty pages. Returns false if there was nothing to do. */
    public boolean trim() {
        if (!hasSparePage) {
            return false;
        }
        hasSparePage = false;
        for (SizeClass sizeClass : classes) {
            giveBack(sizeClass, 0);
            if (sizeClass.pageCount == 0) {
                sizeClass.owners.trimToSize();
            }
        }
        return true;
    }

    /** The tables are all that have a segment here. */
    public void save(List<Table> tables, ImageOutput out) throws IOException {
        IdentityHashMap<Table, Integer> numbers = new IdentityHashMap<>();
        tables.forEach(table -> numbers.put(table, numbers.size()));
        for (SizeClass sizeClass : classes) {
            out.writeLongs(Arrays.stream(sizeClass.pages, 0, sizeClass.pageCount)
                    .asLongStream()
                    .toArray());
            out.writeLongs(sizeClass.owners.stream()
                    .mapToLong(owner -> requireNonNull(numbers.get(owner)))
                    .toArray());
        }
    }

    public void load(List<Table> tables, ImageInput in) throws IOException {
        for (SizeClass sizeClass : classes) {
            sizeClass.pages =
                    Arrays.stream(in.readLongs()).mapToInt(page -> (int) page).toArray();
            sizeClass.pageCount = sizeClass.pages.length;
            for (long owner : in.readLongs()) {
                sizeClass.owners.add(tables.get((int) owner));
            }
            usedBytes += (long) sizeClass.owners.size() * sizeClass.segmentBytes;
        }
        hasSparePage = true;
    }

    private int classFor(int words) {
        int found = Arrays.binarySearch(sizes, Math.min(words, maxWords()));
        return found >= 0 ? found : -found - 1;
    }

    private void giveBack(SizeClass sizeClass, int sparePages) {
        while ((sizeClass.pageCount - 1 - sparePages) * sizeClass.perPage >= sizeClass.owners.size()) {
            space.heap.give(sizeClass.pages[--sizeClass.pageCount]);
        }
    }

    private long addressOf(SizeClass sizeClass, int place) {
        return space.addressOfPage(sizeClass.pages[place / sizeClass.perPage])
                + (long) (place % sizeClass.perPage) * sizeClass.segmentBytes;
    }

    private static int wordsIn(int segmentBytes) {
        return (segmentBytes - Segment.HEADER_BYTES) / Long.BYTES;
    }
}
