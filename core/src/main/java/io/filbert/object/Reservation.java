package io.filbert.object;

import io.filbert.failure.Fatal;

/**
 * All the memory that telling others of one change takes, with the effect already written into it. It is published or cancelled once, in the hold of the shard's lock in which it was made.
 */
public interface Reservation {
    /** For a change that nobody hears of. */
    Reservation NONE = () -> {};

    /** The change has been made. This must not fail: the member stops if it does. */
    void publish();

    /** The change has not been made. */
    default void cancel() {}

    /** Publishes it if its change has been made, and else cancels it. */
    default void end(boolean changed) {
        try {
            if (changed) {
                publish();
            } else {
                cancel();
            }
        } catch (RuntimeException | Error failure) {
            throw Fatal.stop(failure);
        }
    }

    /** Both as one. This one is published first. */
    default Reservation and(Reservation next) {
        if (this == NONE || next == NONE) {
            return this == NONE ? next : this;
        }
        Reservation first = this;
        return new Reservation() {
            @Override
            public void publish() {
                first.publish();
                next.publish();
            }

            @Override
            public void cancel() {
                first.cancel();
                next.cancel();
            }
        };
    }
}
