package io.filbert.object;

import io.filbert.store.record.Key;

/**
 * Hears of the changes to {@linkplain StoredObject#isRecorded recorded} objects that no {@link EffectConsumer} hears of,
 * so that the two together can keep a partition on a disk. Every method is called under the partition's lock.
 */
public interface Recorder {
    /** Where it keeps them, for messages. */
    String directory();

    /**
     * Copies another member's effect, which is about to be applied.
     *
     * @param inStep as for {@link Replicator#apply}
     * @throws NoMemoryException to refuse it for now
     */
    Reservation reserve(StoredObject object, int partition, EffectReader effect, boolean inStep);

    /** Says that what was recorded of an object in a partition no longer counts. It must not fail. */
    void dropped(StoredObject object, int partition);

    /** Says that the partition has changed in a way that no effect describes, and has to be recorded anew. */
    void outdated(int partition);

    /** Whether that is yet to be done, so that it may have entries which the store lacks. */
    boolean isOutdated(int partition);

    /** Records the removal of a key that the store lacks. */
    void removed(StoredObject object, Key key);

    /** Whether its disk has room for a removal or a change of state. */
    boolean takesRemovals();
}
