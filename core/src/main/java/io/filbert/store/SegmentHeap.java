package io.filbert.store;

import io.filbert.memory.PageHeap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One shard's memory for index segments, guarded by that shard's lock.
 *
 * <p>All tables pass through the segment sizes at about the same time, which would leave ordinary slabs half empty. So
 * each size is kept dense instead: freeing a segment moves the last one of its size into the gap. <b>After {@link
 * #free}, every handle has to be read from its directory again.</b>
 */
final class SegmentHeap {
    private static final int MIN_WORDS = 4;
    private static final int MAX_SEGMENT_BYTES = 8 << 10;
    private static final int MIN_SEGMENTS_PER_PAGE = 4;

    private final Space space;
    private final int homeNode;
    private final int[] sizes;
    private final Shelf[] shelves;

    private long usedBytes;
    private boolean hasSparePage;

    /** The segments of one size. A segment's place is its position here. */
    private static final class Shelf {
        final int segmentBytes;
        final int perPage;
        final ArrayList<Table> owners = new ArrayList<>(0);
        int[] pages = new int[0];
        int pageCount;

        Shelf(int words, int pageBytes) {
            segmentBytes = Segment.bytes(words);
            perPage = pageBytes / segmentBytes;
        }
    }

    SegmentHeap(Space space, int homeNode) {
        this.space = space;
        this.homeNode = homeNode;
        sizes = sizes(space.pageBytes);
        shelves = new Shelf[sizes.length];
        Arrays.setAll(shelves, i -> new Shelf(sizes[i], space.pageBytes));
    }

    /** Sizes in longs, about 1.2 times apart, each stretched so that its segments fill a page. */
    static int[] sizes(int pageBytes) {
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

    long usedBytes() {
        return usedBytes;
    }

    int maxWords() {
        return sizes[sizes.length - 1];
    }

    /** The smallest size of at least so many longs, or else the largest. */
    int wordsFor(int words) {
        return sizes[shelfFor(words)];
    }

    /** Returns the handle of a segment whose slots are yet to be filled, or {@link Space#NULL}. */
    long allocate(Table owner, int words, int width, int prefix, int depth) {
        Shelf shelf = shelves[shelfFor(words)];
        int place = shelf.owners.size();
        if (place == shelf.pageCount * shelf.perPage) {
            int page = space.heap.take(homeNode);
            if (page == PageHeap.NO_PAGE) {
                return Space.NULL;
            }
            if (shelf.pageCount == shelf.pages.length) {
                shelf.pages = Arrays.copyOf(shelf.pages, 2 * shelf.pageCount + 1);
            }
            shelf.pages[shelf.pageCount++] = page;
        }
        shelf.owners.add(owner);
        usedBytes += shelf.segmentBytes;
        owner.bytes += shelf.segmentBytes;
        long address = addressOf(shelf, place);
        ByteBuffer buffer = space.buffer(address);
        buffer.putInt(space.offset(address) + Segment.PLACE_OFFSET, place);
        buffer.putInt(space.offset(address) + Segment.PREFIX_OFFSET, (int) ((long) prefix << (Integer.SIZE - depth)));
        return Segment.handle(address, wordsFor(words) / width, depth, width);
    }

    /** Frees a segment. All others must be in their directories. */
    void free(long handle) {
        long address = Segment.address(handle);
        Shelf shelf = shelves[shelfFor(Segment.words(handle))];
        ByteBuffer buffer = space.buffer(address);
        int base = space.offset(address);
        int place = buffer.getInt(base + Segment.PLACE_OFFSET);
        shelf.owners.get(place).bytes -= shelf.segmentBytes;
        usedBytes -= shelf.segmentBytes;
        int last = shelf.owners.size() - 1;
        Table moved = shelf.owners.remove(last);
        if (place != last) {
            space.copy(addressOf(shelf, last), address, shelf.segmentBytes);
            buffer.putInt(base + Segment.PLACE_OFFSET, place);
            shelf.owners.set(place, moved);
            moved.relocate(buffer.getInt(base + Segment.PREFIX_OFFSET), address);
        }
        // One empty page stays until the next trim, or a table on the edge would take and give it again and again.
        giveBack(shelf, 1);
        hasSparePage |= last % shelf.perPage == 0;
    }

    /** Gives back the empty pages. Returns false if there was nothing to do. */
    boolean trim() {
        if (!hasSparePage) {
            return false;
        }
        hasSparePage = false;
        for (Shelf shelf : shelves) {
            giveBack(shelf, 0);
            if (shelf.pageCount == 0) {
                shelf.owners.trimToSize();
            }
        }
        return true;
    }

    private int shelfFor(int words) {
        int found = Arrays.binarySearch(sizes, Math.min(words, maxWords()));
        return found >= 0 ? found : -found - 1;
    }

    private void giveBack(Shelf shelf, int sparePages) {
        while ((shelf.pageCount - 1 - sparePages) * shelf.perPage >= shelf.owners.size()) {
            space.heap.give(shelf.pages[--shelf.pageCount]);
        }
    }

    private long addressOf(Shelf shelf, int place) {
        return space.addressOfPage(shelf.pages[place / shelf.perPage])
                + (long) (place % shelf.perPage) * shelf.segmentBytes;
    }

    private static int wordsIn(int segmentBytes) {
        return (segmentBytes - Segment.HEADER_BYTES) / Long.BYTES;
    }
}
