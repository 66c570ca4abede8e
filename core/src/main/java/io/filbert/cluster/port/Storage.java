package io.filbert.cluster.port;

/**
 * A member's disk, as the cluster sees it. The store logs its own changes there, and the cluster waits for them. A method
 * that names a partition is called under that partition's lock. None of them blocks or refuses.
 */
public interface Storage {
    /** Names it in messages. */
    String directory();

    /** Stands for all that has been logged of the partition so far. It never falls. */
    long ticket(int partition);

    /** Whether that is as safe as its objects ask. It changes only together with {@code Cluster.onStored}. */
    boolean isDone(int partition, long ticket);

    /** Makes the next {@link #ticket} stand for a sync of all that was logged before, whatever its objects ask. */
    void requireSync(int partition);

    /** Sets the position of the partition's records from now on. It logs nothing by itself. */
    void setPosition(int partition, long position);

    /** Logs a mark, and sets the position. */
    void mark(int partition, ReplicaMark mark);

    /** Replaces what {@code Cluster.restore} is given. Called on the control thread, for one state at a time. */
    void saveState(byte[] state, Runnable done);
}
