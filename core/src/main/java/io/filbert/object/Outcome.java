package io.filbert.object;

/** How an operation has ended, or what it has to wait for before it runs again. Only {@link #APPLIED} and {@link #UNFINISHED} have changed anything. */
public enum Outcome {
    APPLIED,
    /** Its condition did not hold, or there was nothing to remove. */
    SKIPPED,
    /** Another client has to act first, for example by unlocking the key. */
    BLOCKED,
    /** The member itself is working on the key, for example in an entry processor. */
    BUSY,
    /** The store is short of room, though compaction may find some. */
    NEEDS_ROOM,
    /** The cluster has to act first: a backup is behind, listeners are not known yet, or the catalog lacks the object. */
    NOT_READY,
    /** There is no buffer for the reply. */
    NEEDS_BUFFER,
    /** It has taken one of several steps, and what that has changed stays. */
    UNFINISHED,
    /** An entry has to be read from the disk first. */
    NEEDS_DISK,
    /** A backup has no room for it. */
    BACKUP_FULL,
    /** The disk on which this member persists its data has no room for it. */
    DISK_FULL;

    /** Whether the operation is over, and has its reply. */
    public boolean isDone() {
        return this == APPLIED || this == SKIPPED;
    }
}
