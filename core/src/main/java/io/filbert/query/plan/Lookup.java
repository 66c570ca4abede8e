package io.filbert.query.plan;

import io.filbert.map.GridMap;
import io.filbert.map.index.Indexes;
import io.filbert.store.term.TermHits;
import java.util.List;

/** A way to find candidates for a predicate through a map's indexes. Thread-safe. */
public interface Lookup {
    /** A partition with more is scanned instead. */
    int MAX_CANDIDATES = 8192;

    /** About how many searches it makes. */
    int cost();

    /** Adds the candidates in a shard, and returns false if they are too many or an index cannot serve. */
    boolean collect(Indexes indexes, GridMap map, TermHits hits);

    /** Whether an index that it uses lacks some of a partition's entries. */
    boolean isBuilding(Indexes indexes, GridMap map, int partition);

    /** One that is made of others. */
    interface Composite extends Lookup {
        List<Lookup> parts();

        @Override
        default boolean isBuilding(Indexes indexes, GridMap map, int partition) {
            for (int i = 0; i < parts().size(); i++) {
                if (parts().get(i).isBuilding(indexes, map, partition)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** For OR: the candidates of all parts. */
    record Union(List<Lookup> parts, int cost) implements Composite {
        @Override
        public boolean collect(Indexes indexes, GridMap map, TermHits hits) {
            for (int i = 0; i < parts.size(); i++) {
                if (!parts.get(i).collect(indexes, map, hits)) {
                    return false;
                }
            }
            return true;
        }
    }

    /** For AND: the candidates of the part that has the fewest. */
    record Fewest(List<Lookup> parts, int cost) implements Composite {
        /** Testing so many is no dearer than another search. */
        private static final int FEW = 2;

        @Override
        public boolean collect(Indexes indexes, GridMap map, TermHits hits) {
            int start = hits.size;
            int limit = hits.limit;
            int fewest = -1;
            for (int i = 0; i < parts.size() && (fewest < 0 || fewest > FEW); i++) {
                // Each try goes behind the best so far, and has to beat it.
                int from = start + Math.max(0, fewest);
                hits.size = from;
                hits.limit = fewest < 0 ? limit : Math.min(hits.words.length, from + fewest - 1);
                if (parts.get(i).collect(indexes, map, hits)) {
                    fewest = hits.size - from;
                    System.arraycopy(hits.words, from, hits.words, start, fewest);
                }
            }
            hits.size = start + Math.max(0, fewest);
            hits.limit = limit;
            return fewest >= 0;
        }
    }
}
