package io.filbert.memory;

import java.util.List;

/**
 * What a heap in {@link HeapFiles files} knows beside their contents.
 *
 * @param stamp is in each file too, until the files change again
 * @param regions their names
 * @param regionOfBlock by block; a region's blocks lie in its file in this order
 * @param freePages as the words of a bit set, like {@code discardedPages}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record HeapImage(
        long stamp,
        long capacityBytes,
        long maxCapacityBytes,
        long usedBytes,
        List<String> regions,
        byte[] regionOfBlock,
        long[] freePages,
        long[] discardedPages) {}
