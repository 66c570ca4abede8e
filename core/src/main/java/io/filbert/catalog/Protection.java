package io.filbert.catalog;

/** A split-brain protection rule: how many members a read and a write need. 0 is no condition. */
public record Protection(String name, int minMembersToRead, int minMembersToWrite) {
    /** In the place of a number of members: the side of a split that has the majority, even where both sides serve. */
    public static final int MAJORITY = Integer.MAX_VALUE;
}
