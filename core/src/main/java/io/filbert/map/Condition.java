package io.filbert.map;

/** What has to be true of a key for a write to happen. */
public enum Condition {
    ALWAYS,
    IF_ABSENT,
    IF_PRESENT,
    /** Its value equals the expected one. */
    IF_EQUAL
}
