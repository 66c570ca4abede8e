package io.filbert.catalog;

/** How a member with persistence keeps an object. It means nothing to a member without. */
public enum Durability {
    /** A change is acknowledged once it is on the disk. */
    SYNCED,
    /** A change is acknowledged once the operating system has it, and is on the disk within a second. */
    WRITTEN,
    /** It is in memory only. */
    NONE
}
