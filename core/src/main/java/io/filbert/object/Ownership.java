package io.filbert.object;

/** What background work has to know of the cluster. Every method is called under the partition's lock. */
public interface Ownership {

    /** Whether this member may change the partition now. The other methods are asked only if so. */
    boolean serves(int partition);

    /** Whether the partition's backups have applied all its changes. */
    boolean isCommitted(int partition);

    /** The most that one of the partition's first backups asks its owners to evict, or lacks for a write. */
    long backupShortBytes(int partition, int totalBackups, int writeBytes);
}
