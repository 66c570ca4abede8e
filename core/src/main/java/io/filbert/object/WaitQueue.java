package io.filbert.object;

import io.filbert.memory.HeapShare;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * The callers that wait for one thing, such as a key's lock, in order and on the partition's owner. Guarded by the shard's
 * lock.
 *
 * <p>The queue holds places, not requests. When the thing is free, only the first is told to try again, and it is kept
 * for that caller for a moment. A place lapses unless it is renewed, so nobody has to cancel one: a caller that has timed
 * out, or whose client or member is gone, just stops asking. A caller is any object with {@code equals}.
 */
public final class WaitQueue {
    /** The longest that a signal goes without an answer. */
    public static final long POLL_MILLIS = 2000;

    /** How long a place is kept after an answer. */
    public static final long GRACE_MILLIS = 500;

    /** Callers beyond this many in the member's queues get no place, and have to ask again. */
    private static final int MAX_WAITERS = HeapShare.of(50_000);

    /** Hears once, under the shard's lock, and must only hand work over. */
    public interface Signal {
        /** With {@code tryNow}, the call that waits should be made again. Otherwise its place should be renewed. */
        void answer(boolean tryNow);
    }

    private final WaitQueues all;
    private final int partition;
    private final Runnable afterTick;
    private final Map<Object, Place> places = new LinkedHashMap<>();

    private final class Place {
        /** Several if a thread waits through several connections. */
        final List<Signal> signals = new ArrayList<>(1);

        long answerAtMillis;
        long lapseAtMillis;

        void answer(boolean tryNow) {
            all.objects.waiters.addAndGet(-signals.size());
            signals.forEach(signal -> signal.answer(tryNow));
            signals.clear();
        }
    }

    WaitQueue(WaitQueues all, int partition, Runnable afterTick) {
        this.all = all;
        this.partition = partition;
        this.afterTick = afterTick;
    }

    public boolean isEmpty() {
        return places.isEmpty();
    }

    /** Whether fewer than {@code count} callers are ahead of this one, which need not have a place. */
    public boolean isAmongFirst(Object caller, long count) {
        return places.size() < count
                || (places.containsKey(caller)
                        && places.keySet().stream().limit(count).anyMatch(caller::equals));
    }

    /**
     * Takes a place at the end, or renews the one that the caller has. The signal hears within about two seconds.
     *
     * @param patienceMillis how much longer the caller will wait
     * @return false if the member's queues are full; the signal then hears nothing
     */
    public boolean join(Object caller, long patienceMillis, Signal signal) {
        if (all.objects.waiters.get() >= MAX_WAITERS) {
            return false;
        }
        all.occupied.add(this);
        Place place = places.computeIfAbsent(caller, unused -> new Place());
        boolean lastPoll = patienceMillis <= POLL_MILLIS;
        long answerAtMillis = all.objects.nowMillis() + Math.min(patienceMillis, POLL_MILLIS);
        if (place.signals.isEmpty()) {
            place.answerAtMillis = answerAtMillis;
            place.lapseAtMillis = 0;
        }
        place.lapseAtMillis = Math.max(place.lapseAtMillis, answerAtMillis + (lastPoll ? 0 : GRACE_MILLIS));
        place.signals.add(signal);
        all.objects.waiters.incrementAndGet();
        return true;
    }

    /** Gives up the place of a caller that has had its turn. */
    public void leave(Object caller) {
        Place place = places.remove(caller);
        if (place != null) {
            place.answer(true);
            forgetIfEmpty();
        }
    }

    /** Tells the first so many to try now, unless they have been told. */
    public void callFirst(long count) {
        long nowMillis = all.objects.nowMillis();
        long left = count;
        for (Iterator<Place> each = places.values().iterator(); left > 0 && each.hasNext(); ) {
            Place place = each.next();
            if (nowMillis > place.lapseAtMillis) {
                each.remove();
                place.answer(false);
                continue;
            }
            left--;
            if (!place.signals.isEmpty()) {
                place.lapseAtMillis = nowMillis + GRACE_MILLIS;
                place.answer(true);
            }
        }
        forgetIfEmpty();
    }

    /** Tells one caller to try now, unless it has been told or has no place. */
    public void call(Object caller) {
        Place place = places.get(caller);
        if (place != null && !place.signals.isEmpty()) {
            place.lapseAtMillis = all.objects.nowMillis() + GRACE_MILLIS;
            place.answer(true);
        }
    }

    /** A live view of those that have places, in order. */
    public Set<Object> callers() {
        return Collections.unmodifiableSet(places.keySet());
    }

    /** Sends everybody away in order, to ask again wherever the partition is now. */
    public void dismiss() {
        places.values().forEach(place -> place.answer(false));
        places.clear();
        forgetIfEmpty();
    }

    /** Answers the signals whose poll is over, and removes the places that have lapsed. */
    void tick(IntPredicate serves, long nowMillis) {
        if (!serves.test(partition)) {
            dismiss();
        }
        for (Iterator<Place> each = places.values().iterator(); each.hasNext(); ) {
            Place place = each.next();
            if (nowMillis > place.answerAtMillis && !place.signals.isEmpty()) {
                // The grace counts from the answer, which is late if this member has stalled.
                place.lapseAtMillis += nowMillis - place.answerAtMillis - 1;
                place.answer(false);
            } else if (nowMillis > place.lapseAtMillis) {
                each.remove();
                place.answer(false);
            }
        }
        forgetIfEmpty();
        afterTick.run();
    }

    private void forgetIfEmpty() {
        if (places.isEmpty()) {
            all.occupied.remove(this);
        }
    }
}
