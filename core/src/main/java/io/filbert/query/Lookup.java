package io.filbert.query;

import io.filbert.map.GridMap;
import io.filbert.map.Indexes;
import io.filbert.store.TermTable;
import java.util.List;

/** A way to find candidates for a predicate through a map's indexes. Thread-safe. */
interface Lookup {
    /** A partition with more is scanned instead. */
    int MAX_CANDIDATES = 8192;

    /** About how many searches it makes in each partition. */
    int cost();

    /**
     * Appends the last words of rows to the first {@code size} elements of the target. Returns the new size, or {@link
     * TermTable#TOO_MANY} if that would be above the limit or an index cannot serve here.
     */
    int collect(Indexes indexes, GridMap map, int partition, long[] target, int size, int limit);

    /** See {@link TermTable#expect}. */
    void expect(Indexes indexes, GridMap map, int partition);

    /** For OR: the candidates of all parts. */
    record Union(List<Lookup> parts, int cost) implements Lookup {
        @Override
        public int collect(Indexes indexes, GridMap map, int partition, long[] target, int size, int limit) {
            int filled = size;
            for (int i = 0; i < parts.size() && filled != TermTable.TOO_MANY; i++) {
                filled = parts.get(i).collect(indexes, map, partition, target, filled, limit);
            }
            return filled;
        }

        @Override
        public void expect(Indexes indexes, GridMap map, int partition) {
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).expect(indexes, map, partition);
            }
        }
    }

    /** For AND: the candidates of the part that has the fewest. */
    record Fewest(List<Lookup> parts, int cost) implements Lookup {
        /** Testing so many is no dearer than another search. */
        private static final int FEW = 2;

        @Override
        public int collect(Indexes indexes, GridMap map, int partition, long[] target, int size, int limit) {
            int best = TermTable.TOO_MANY;
            for (int i = 0; i < parts.size() && (best == TermTable.TOO_MANY || best - size > FEW); i++) {
                int from = best == TermTable.TOO_MANY ? size : best;
                int ownLimit = best == TermTable.TOO_MANY ? limit : Math.min(target.length, 2 * best - size - 1);
                int end = parts.get(i).collect(indexes, map, partition, target, from, ownLimit);
                if (end != TermTable.TOO_MANY) {
                    System.arraycopy(target, from, target, size, end - from);
                    best = size + end - from;
                }
            }
            return best;
        }

        @Override
        public void expect(Indexes indexes, GridMap map, int partition) {
            parts.get(0).expect(indexes, map, partition);
        }
    }
}
