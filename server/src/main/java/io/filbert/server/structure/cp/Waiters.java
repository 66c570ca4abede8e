package io.filbert.server.structure.cp;

import io.filbert.object.WaitQueue;
import io.filbert.protocol.RequestException;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for one object, on its owner and under its lock. What is available is kept for them in order, but one
 * that wants more than is left holds up nobody.
 *
 * <p>A call takes its place when it runs and finds that it has to wait. Its polls only keep that place. Without one it is told
 * to run again, so nothing here has to read the store or to outlive the owner.
 */
final class Waiters {
    /** One call, known by its ticket. */
    static final class Place {
        final long ticket;
        long wanted = 1;

        /** The session and thread whose call it is, if a later call of theirs cancels it. */
        long caller;

        /** Its function, which keeps it from being called while it runs. */
        AtomicTurns.@Nullable Job job;

        Place(long ticket) {
            this.ticket = ticket;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Place place && ticket == place.ticket;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(ticket);
        }
    }

    private final CpObjects objects;
    private final String name;
    private final Map<String, Waiters> ofPartition;
    private final WaitQueue queue;
    private long available;

    /** Whether more may be available than the last call has said. */
    private boolean inDoubt;

    Waiters(CpObjects objects, int partition, String name, Map<String, Waiters> ofPartition) {
        this.objects = objects;
        this.name = name;
        this.ofPartition = ofPartition;
        queue = objects.objects().shardOf(partition).waitQueues().newQueue(partition, this::call);
    }

    /** Whether so much is left for a call, after those that wait ahead of it. */
    boolean isLeftFor(long ticket, long wanted, long availableNow) {
        long left = availableNow;
        for (Object caller : queue.callers()) {
            Place place = (Place) caller;
            if (place.ticket == ticket || left < wanted) {
                break;
            }
            left -= place.wanted <= left ? place.wanted : 0;
        }
        return left >= wanted;
    }

    /** Null if nobody waits. */
    @Nullable
    Place first() {
        return queue.isEmpty() ? null : (Place) queue.callers().iterator().next();
    }

    /** Gives a call a place at the end, unless it has one. Returns false if the member's queues are full. */
    boolean join(Place place, long availableNow) {
        boolean joined = queue.callers().contains(place) || queue.join(place, Long.MAX_VALUE, tryNow -> {});
        if (joined) {
            ofPartition.put(name, this);
        }
        offer(availableNow);
        return joined;
    }

    /** Takes a poll, as {@link Blocking#await} does. */
    boolean keep(long ticket, long patienceMillis, WaitQueue.Signal signal) {
        Place place = new Place(ticket);
        boolean kept = queue.callers().contains(place) && queue.join(place, patienceMillis, signal);
        call();
        return kept;
    }

    void leave(long ticket) {
        queue.leave(new Place(ticket));
        call();
    }

    /** Ends the place of a call that has been served, and says what it has left for the others. */
    void served(long ticket, long availableNow) {
        queue.leave(new Place(ticket));
        offer(availableNow);
    }

    /** Has the first run again, and so find out what is available. */
    void recheck() {
        inDoubt = true;
        queue.callers().stream().limit(1).forEach(queue::call);
    }

    /** Has the calls that are chosen run again at once. With an error, that is all they get. */
    void release(Predicate<Place> chosen, @Nullable RequestException error) {
        for (Object caller : queue.callers().stream()
                .filter(each -> chosen.test((Place) each))
                .toList()) {
            if (error != null) {
                objects.end(((Place) caller).ticket, error);
            }
            queue.leave(caller);
        }
        call();
    }

    boolean has(long ticket) {
        return queue.callers().contains(new Place(ticket));
    }

    void dismiss() {
        queue.dismiss();
        call();
    }

    void call() {
        long left = available;
        for (Object caller : queue.callers()) {
            Place place = (Place) caller;
            if (inDoubt) {
                queue.call(place);
            }
            if (inDoubt || left <= 0) {
                break;
            }
            if (place.wanted <= left) {
                left -= place.wanted;
                if (place.job == null || place.job.isDone()) {
                    queue.call(place);
                }
            }
        }
        if (queue.isEmpty()) {
            ofPartition.remove(name, this);
        }
    }

    private void offer(long availableNow) {
        available = availableNow;
        inDoubt = false;
        call();
    }
}
