package io.filbert.memory;

import static io.filbert.memory.PageHeap.NO_PAGE;

import java.util.Arrays;
import java.util.BitSet;

/** A set of page numbers, as a bit for each. The lowest is taken first, to keep data compact. */
final class PageSet {
    private long[] words = new long[1];

    /** No word before this one has a bit set. */
    private int firstWord;

    private int size;

    int size() {
        return size;
    }

    boolean contains(int page) {
        return page / Long.SIZE < words.length && (words[page / Long.SIZE] & (1L << page)) != 0;
    }

    void add(int page) {
        int word = page / Long.SIZE;
        if (word >= words.length) {
            words = Arrays.copyOf(words, Math.max(word + 1, 2 * words.length));
        }
        words[word] |= 1L << page;
        firstWord = size == 0 ? word : Math.min(firstWord, word);
        size++;
    }

    int takeLowest() {
        if (size == 0) {
            return NO_PAGE;
        }
        while (words[firstWord] == 0) {
            firstWord++;
        }
        long word = words[firstWord];
        words[firstWord] = word & (word - 1);
        size--;
        return firstWord * Long.SIZE + Long.numberOfTrailingZeros(word);
    }

    BitSet toBitSet() {
        return BitSet.valueOf(words);
    }

    void clear() {
        words = new long[1];
        size = 0;
    }
}
