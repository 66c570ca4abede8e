package io.filbert.server.structure.list;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.server.structure.collection.Rows;
import io.filbert.server.structure.list.Stretches.Stretch;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The order of one list's items. Guarded by the partition's lock.
 *
 * <p>Items lie on a line, and a new one gets a place between its neighbours. Places of any fixed size run out where insertions
 * pile up. The usual cure is to give the items around that spot new places (Dietz and Sleator, 1987), but here that would
 * copy their values, on every replica. So the line is <em>cut</em> there, and an unused stretch from its end is put in
 * between. The list is its stretches in their order, and the items of each by their places.
 *
 * <p>The places are derived from the entries, and lie in native memory. The cuts are state beside the entries, on the Java
 * heap; most lists have none. Every place is in some stretch, and no cut changes the order of the items that there are. So
 * a cut and the item that needs it may reach a replica apart, and so may the parts of a copy.
 */
@SuppressWarnings("ReferenceEquality") // Stretches have no other equality.
final class Order {
    /** How long an empty stretch stays, since a call that pauses between its steps may have stopped in it. */
    static final long KEPT_MILLIS = 10_000;

    final Placer placer = new Placer(this);
    final Rows places;

    /** Rises whenever a stretch goes. */
    int joins;

    private final LongSupplier clock;
    private final AtomicLong allCuts;
    private final TreeMap<Place, Stretch> line = new TreeMap<>();

    /** Since when, the oldest first. */
    private final Map<Stretch, Long> empty = new LinkedHashMap<>();

    private Stretches stretches = new Stretches();

    /** {@code allCuts} counts those of the member's lists. */
    Order(Shard shard, LongSupplier clock, AtomicLong allCuts) {
        this.clock = clock;
        this.allCuts = allCuts;
        places = new Rows(shard, 2);
        line.put(Place.FIRST, stretches.first);
    }

    long size() {
        return stretches.items();
    }

    boolean hasCuts() {
        return line.size() > 1;
    }

    /** Returns false if there is no room. It may have the place already. */
    boolean add(Place place) {
        if (places.contains(place.high(), place.low())) {
            return true;
        }
        boolean added = places.add(place.high(), place.low());
        if (added) {
            count(stretchOf(place), 1);
        }
        return added;
    }

    void remove(Place place) {
        if (places.remove(place.high(), place.low())) {
            count(stretchOf(place), -1);
        }
    }

    Place at(long index) {
        Stretch stretch = stretches.at(index);
        return select(rank(stretch.from) + index - stretches.itemsBefore(stretch));
    }

    /** The number of items before a place, whether or not one lies there. */
    long indexOf(Place place) {
        Stretch stretch = stretchOf(place);
        return stretches.itemsBefore(stretch) + rank(place) - rank(stretch.from);
    }

    /** The number of items up to a place. */
    long indexAfter(Place place) {
        return indexOf(place) + (places.contains(place.high(), place.low()) ? 1 : 0);
    }

    /** Where the stretch begins that a place is in. */
    Place startOf(Place place) {
        return stretchOf(place).from;
    }

    /** Where the free places after this one end: at an item, or with its stretch. */
    Place freeUpTo(Place place) {
        Place end = requireNonNullElse(line.higherKey(place), Place.LAST);
        long[] row = {place.next().high(), place.next().low()};
        return places.ceiling(row) ? Collections.min(List.of(end, new Place(row[0], row[1]))) : end;
    }

    /** No item or cut lies beyond it. */
    Place lastUsed() {
        return size() == 0 ? line.lastKey() : Collections.max(List.of(line.lastKey(), select(size() - 1)));
    }

    /** Begins a stretch, which follows the one that begins at {@code before}. Repeating it changes nothing. */
    void cut(Place from, Place before) {
        Stretch previous = line.get(before);
        // A member that is being given a copy can lack it. All cuts are then yet to come.
        if (previous == null || line.containsKey(from)) {
            return;
        }
        Stretch whole = stretchOf(from);
        long moved = rank(whole.from) + whole.items - rank(from);
        Stretch part = stretches.addAfter(previous, from);
        line.put(from, part);
        allCuts.incrementAndGet();
        count(whole, -moved);
        count(part, moved);
    }

    /** Gives a stretch to the one before it on the line. */
    void join(Place from) {
        Stretch stretch = from.equals(Place.FIRST) ? null : line.remove(from);
        if (stretch != null) {
            count(stretchOf(from), stretch.items);
            stretches.remove(stretch);
            empty.remove(stretch);
            allCuts.decrementAndGet();
            joins++;
        }
    }

    /** A stretch that has been empty for long enough. */
    @Nullable
    Place obsoleteCut() {
        if (empty.isEmpty()) {
            return null;
        }
        Map.Entry<Stretch, Long> oldest = empty.entrySet().iterator().next();
        return clock.getAsLong() - oldest.getValue() > KEPT_MILLIS ? oldest.getKey().from : null;
    }

    /** In the list's order. */
    List<Place> cuts() {
        List<Place> cuts = new ArrayList<>();
        for (Stretch each = stretches.after(stretches.first); each != null; each = stretches.after(each)) {
            cuts.add(each.from);
        }
        return cuts;
    }

    void setCuts(List<Place> cuts) {
        allCuts.addAndGet(1L - line.size());
        joins += hasCuts() ? 1 : 0;
        line.clear();
        empty.clear();
        stretches = new Stretches();
        line.put(Place.FIRST, stretches.first);
        stretches.count(stretches.first, places.size());
        Place before = Place.FIRST;
        for (Place from : cuts) {
            cut(from, before);
            before = from;
        }
    }

    void clear() {
        places.clear();
        setCuts(List.of());
    }

    private void count(Stretch stretch, long moreItems) {
        stretches.count(stretch, moreItems);
        if (stretch.items > 0) {
            empty.remove(stretch);
        } else if (stretch != stretches.first) {
            empty.putIfAbsent(stretch, clock.getAsLong());
        }
    }

    private Stretch stretchOf(Place place) {
        return requireNonNull(line.floorEntry(place)).getValue();
    }

    private long rank(Place place) {
        return places.rank(place.high(), place.low());
    }

    private Place select(long rank) {
        long[] row = places.select(rank);
        return new Place(row[0], row[1]);
    }
}
