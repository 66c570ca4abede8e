package io.filbert.server.structure.list;

import io.filbert.memory.HeapShare;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.ValueItems;
import io.filbert.store.record.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A list's items, from an index on and in either direction. */
final class ListItems extends ValueItems {
    private static final long SALT_STEP = 0x9e3779b97f4a7c15L;

    /** Cuts lie on the Java heap, at about 150 bytes each. */
    private static final int MAX_CUTS = HeapShare.of(400_000);

    private static final int MAX_JOINS_PER_STEP = 16;

    /** A walk goes on from a place, since indexes shift while it pauses. */
    private record Position(Place place, int joins, long millis) {}

    private final StoredList list;
    private Order order;
    private int direction = 1;

    /** Of the item that is visited or added next. At first, a walk begins at the start and items are added at the end. */
    private long next = -1;

    private Place place = Place.FIRST;

    ListItems(Engine engine, Request request) {
        super(engine, request);
        list = (StoredList) object;
        order = list.order(partition);
    }

    @Override
    public long size() {
        return order.size();
    }

    @Override
    public int capacity() {
        return list.capacity;
    }

    /** Has the first step of a walk begin at an index, or has items added there instead of at the end. */
    ListItems from(long index) {
        next = index;
        return this;
    }

    ListItems backwards() {
        direction = -1;
        return from(size() - 1);
    }

    /** The index of the item that the cursor is at. */
    long index() {
        return next - direction;
    }

    @Override
    public Outcome add() {
        order = list.keptOrder(partition);
        // A split changes the count, so that neither side takes a place that the other may still have.
        long salt =
                engine.membership().current().self().id().getLeastSignificantBits() + engine.memberCount() * SALT_STEP;
        Place before = place;
        place = order.placer.placeFor(next < 0 ? size() : next, salt, this::cut);
        Outcome outcome = put(key(), given(), null);
        if (outcome != Outcome.APPLIED) {
            place = before;
        } else if (next >= 0) {
            next++;
        }
        return outcome;
    }

    @Override
    public void begin(@Nullable Object position) {
        resume(position);
        long[] ahead = {next};
        fetch(() -> {
            long index = ahead[0];
            ahead[0] += direction;
            return index < 0 || index >= size() ? -1 : scanner().want(list.keyspace(), keyOf(order.at(index)));
        });
    }

    /** Like {@link #begin}, but it reads nothing. */
    void resume(@Nullable Object position) {
        if (!(position instanceof Position from)) {
            next = direction > 0 ? Math.max(0, next) : next;
            return;
        }
        if (from.joins != order.joins && objects.nowMillis() - from.millis > Order.KEPT_MILLIS) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "The " + list.objectName() + " has changed while this call had to wait; make it again");
        }
        place = from.place;
        next = direction > 0 ? order.indexAfter(place) : order.indexOf(place) - 1;
    }

    @Override
    public Object position() {
        return new Position(place, order.joins, objects.nowMillis());
    }

    @Override
    public void remove() {
        super.remove();
        next -= direction > 0 ? 1 : 0;
    }

    @Override
    protected boolean advance() {
        while (next >= 0 && next < size()) {
            place = order.at(next);
            if (load()) {
                next += direction;
                return true;
            }
            order.remove(place);
            next -= direction > 0 ? 0 : 1;
        }
        return false;
    }

    @Override
    protected Key key() {
        return keyOf(place);
    }

    /** Gives up the cuts that are of no more use. */
    @Override
    protected void changed() {
        if (size() == 0 && order.hasCuts()) {
            list.changeCuts(partition, StoredList.CUTS, List.of());
        }
        Place obsolete;
        for (int left = MAX_JOINS_PER_STEP; left > 0 && (obsolete = order.obsoleteCut()) != null; left--) {
            list.changeCuts(partition, StoredList.JOIN, List.of(obsolete));
        }
    }

    private void cut(Place from, Place before) {
        if (list.lists.cuts.get() >= MAX_CUTS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "The lists of a member can have at most " + MAX_CUTS + " cuts, and this insertion into the "
                            + list.objectName() + " needs another; copy the list to a new one");
        }
        list.changeCuts(partition, StoredList.CUT, List.of(from, before));
    }

    private Key keyOf(Place itemPlace) {
        return list.keyOf(shard.shard(), partition, itemPlace);
    }
}
