package io.filbert.map;

/**
 * Hears of every change that a partition's owner makes, in order and under the shard's lock. This is the one way by
 * which changes leave a shard: no operation has a hook of its own.
 */
public interface EffectConsumer {
    /** How much a consumer wants to know of a map's changes, in rising order. What nobody wants is not prepared. */
    enum Interest {
        NONE,
        EFFECTS,
        EFFECTS_WITH_OLD_VALUES
    }

    /**
     * Asked before a change, which need not follow. Expiry and eviction do not always ask.
     *
     * @param bytes the serialized size of what would be stored; 0 for a removal
     * @return {@link Outcome#APPLIED} to let it happen, or the outcome that the write has instead
     */
    Outcome admit(GridMap map, int partition, int bytes);

    Interest interest(GridMap map, int partition);

    /** May also be called when only another consumer is interested. */
    void accept(GridMap map, Effect effect);

    /** A consumer that tells this one first, and then the next. */
    default EffectConsumer andThen(EffectConsumer next) {
        EffectConsumer first = this;
        return new EffectConsumer() {
            @Override
            public Outcome admit(GridMap map, int partition, int bytes) {
                Outcome outcome = first.admit(map, partition, bytes);
                return outcome == Outcome.APPLIED ? next.admit(map, partition, bytes) : outcome;
            }

            @Override
            public Interest interest(GridMap map, int partition) {
                Interest one = first.interest(map, partition);
                Interest other = next.interest(map, partition);
                return one.compareTo(other) >= 0 ? one : other;
            }

            @Override
            public void accept(GridMap map, Effect effect) {
                first.accept(map, effect);
                next.accept(map, effect);
            }
        };
    }
}
