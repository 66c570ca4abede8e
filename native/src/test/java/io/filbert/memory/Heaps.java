package io.filbert.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** What tests do with any heap. */
final class Heaps {
    private Heaps() {}

    /** Takes every page, stamps each with its number, and checks that no two overlap. */
    static List<Integer> fill(PageHeap heap, int homeNode) {
        List<Integer> pages = new ArrayList<>();
        for (int page = heap.take(homeNode); page != PageHeap.NO_PAGE; page = heap.take(homeNode)) {
            stamp(heap, page, page);
            pages.add(page);
        }
        assertThat(pages).doesNotHaveDuplicates().allMatch(page -> isStamped(heap, page, page));
        return pages;
    }

    static void stamp(PageHeap heap, int page, int value) {
        ByteBuffer block = heap.block(blockOf(heap, page));
        block.putInt(offsetOf(heap, page), value);
        block.putInt(offsetOf(heap, page) + heap.pageBytes() - Integer.BYTES, value);
    }

    static boolean isStamped(PageHeap heap, int page, int value) {
        ByteBuffer block = heap.block(blockOf(heap, page));
        return block.getInt(offsetOf(heap, page)) == value
                && block.getInt(offsetOf(heap, page) + heap.pageBytes() - Integer.BYTES) == value;
    }

    static int regionOf(PageHeap heap, int page) {
        return heap.regionOf(blockOf(heap, page));
    }

    private static int blockOf(PageHeap heap, int page) {
        return page / (heap.blockBytes() / heap.pageBytes());
    }

    private static int offsetOf(PageHeap heap, int page) {
        return page % (heap.blockBytes() / heap.pageBytes()) * heap.pageBytes();
    }
}
