package io.filbert.map;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Those who wait for one key, in order, on the partition's owner. Guarded by the shard's lock.
 *
 * <p>The queue holds places, not requests. When the key is free, only the first is told to try again, and the key is
 * kept for it for a moment. A place lapses unless it is renewed, so nobody has to cancel one: a caller that has timed
 * out, or whose client or member is gone, just stops asking.
 */
final class LockQueue {
    /** The longest that a listener goes without an answer. */
    static final long POLL_MILLIS = 2000;

    /** How long a place is kept after an answer. */
    static final long GRACE_MILLIS = 500;

    private final LockBudget budget;
    private final Map<Holder, Place> places = new LinkedHashMap<>();

    private final class Place {
        /** Several if a thread waits through several connections. */
        final List<Locks.Listener> listeners = new ArrayList<>(1);

        long answerAtMillis;
        long lapseAtMillis;

        void answer(boolean tryNow) {
            budget.listeners.addAndGet(-listeners.size());
            listeners.forEach(listener -> listener.answer(tryNow));
            listeners.clear();
        }
    }

    LockQueue(LockBudget budget) {
        this.budget = budget;
    }

    boolean isEmpty() {
        return places.isEmpty();
    }

    /** Whether nobody is ahead of this caller. */
    boolean isNext(Holder caller) {
        return places.isEmpty() || places.keySet().iterator().next().equals(caller);
    }

    /** Takes a place at the end, or renews the one that the caller has. */
    void join(Holder caller, long patienceMillis, long nowMillis, Locks.Listener listener) {
        Place place = places.computeIfAbsent(caller, unused -> new Place());
        boolean lastPoll = patienceMillis <= POLL_MILLIS;
        long answerAtMillis = nowMillis + Math.min(patienceMillis, POLL_MILLIS);
        if (place.listeners.isEmpty()) {
            place.answerAtMillis = answerAtMillis;
            place.lapseAtMillis = 0;
        }
        place.lapseAtMillis = Math.max(place.lapseAtMillis, answerAtMillis + (lastPoll ? 0 : GRACE_MILLIS));
        place.listeners.add(listener);
        budget.listeners.incrementAndGet();
    }

    /** Gives up the place of a caller that has had its turn. */
    void leave(Holder caller) {
        Place place = places.remove(caller);
        if (place != null) {
            place.answer(true);
        }
    }

    /** Tells the first that the key is free, unless it has been told. */
    void callNext(long nowMillis) {
        for (Iterator<Place> each = places.values().iterator(); each.hasNext(); ) {
            Place place = each.next();
            if (nowMillis <= place.lapseAtMillis) {
                if (!place.listeners.isEmpty()) {
                    place.lapseAtMillis = nowMillis + GRACE_MILLIS;
                    place.answer(true);
                }
                return;
            }
            each.remove();
            place.answer(false);
        }
    }

    /** Answers the listeners whose poll is over, and removes the places that have lapsed. */
    void tick(long nowMillis) {
        for (Iterator<Place> each = places.values().iterator(); each.hasNext(); ) {
            Place place = each.next();
            if (nowMillis > place.answerAtMillis && !place.listeners.isEmpty()) {
                // The grace counts from the answer, which is late if this member has stalled.
                place.lapseAtMillis += nowMillis - place.answerAtMillis - 1;
                place.answer(false);
            } else if (nowMillis > place.lapseAtMillis) {
                each.remove();
                place.answer(false);
            }
        }
    }

    /** Sends everybody away in order, to ask again wherever the key is now. */
    void dismiss() {
        places.values().forEach(place -> place.answer(false));
        places.clear();
    }
}
