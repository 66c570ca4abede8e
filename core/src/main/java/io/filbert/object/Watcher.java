package io.filbert.object;

/**
 * A consumer that a shard has only for a while, such as a backup that is being taken. It also hears of the changes that no
 * effect describes. Every method is called under the partition's lock.
 */
public interface Watcher extends EffectConsumer {
    /** Says that an object changes in a partition without an effect. The change may be yet to come in this hold of the lock. */
    void outdated(StoredObject object, int partition);

    /** Says that this member has gained or lost a partition. */
    void ownerChanged(int partition);
}
