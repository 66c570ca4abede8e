package io.filbert.object;

import io.filbert.failure.NoMemoryException;

/**
 * Hears of every change that a partition's owner makes, in order and under the shard's lock. This is the one way by
 * which changes leave a shard: no operation has a hook of its own.
 *
 * <p>A change has three steps. The consumers {@link #reserve} all that they need to pass it on, the store makes it or
 * refuses it whole, and the {@link Reservation} is published or cancelled. Only the first two can fail, so either the
 * store and all consumers have a change, or none has.
 */
public interface EffectConsumer {
    /**
     * Asked before a change, which need not follow. Expiry and eviction do not always ask.
     *
     * @param bytes the serialized size of what would be stored; 0 for a removal
     * @return {@link Outcome#APPLIED} to let it happen, or the outcome that the write has instead
     */
    Outcome admit(StoredObject object, int partition, int bytes);

    /** Likewise before a clear or a destroy, which frees much and takes little to tell of. */
    default Outcome admitClear(StoredObject object, int partition) {
        return admit(object, partition, 0);
    }

    /** Whether it wants to hear of an object's changes. What nobody wants is not prepared. */
    boolean wants(StoredObject object, int partition);

    /**
     * Copies what it needs of a change that is about to be made. It must not use the shard. May also be called when only
     * another consumer wants the change.
     *
     * @throws NoMemoryException to refuse the change
     */
    Reservation reserve(StoredObject object, Effect effect);

    /** A consumer that tells this one first, and then the next. */
    default EffectConsumer andThen(EffectConsumer next) {
        EffectConsumer first = this;
        return new EffectConsumer() {
            @Override
            public Outcome admit(StoredObject object, int partition, int bytes) {
                Outcome outcome = first.admit(object, partition, bytes);
                return outcome == Outcome.APPLIED ? next.admit(object, partition, bytes) : outcome;
            }

            @Override
            public Outcome admitClear(StoredObject object, int partition) {
                Outcome outcome = first.admitClear(object, partition);
                return outcome == Outcome.APPLIED ? next.admitClear(object, partition) : outcome;
            }

            @Override
            public boolean wants(StoredObject object, int partition) {
                return first.wants(object, partition) || next.wants(object, partition);
            }

            @Override
            public Reservation reserve(StoredObject object, Effect effect) {
                Reservation ofFirst = first.reserve(object, effect);
                try {
                    return ofFirst.and(next.reserve(object, effect));
                } catch (RuntimeException refusal) {
                    ofFirst.cancel();
                    throw refusal;
                }
            }
        };
    }
}
