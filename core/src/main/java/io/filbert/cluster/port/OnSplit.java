package io.filbert.cluster.port;

/** Which sides of a split network serve. */
public enum OnSplit {
    /** Only the side that has a {@code Quorum}. */
    MAJORITY,
    /** Every side, and they merge afterwards. It is in force only while every member prefers it. */
    BOTH_SIDES
}
