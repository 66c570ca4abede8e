package io.filbert.cluster.port;

/**
 * What a member's entries of one partition amount to. It is logged with them, so that the two cannot part.
 *
 * @param epoch that of the last row that was put in force for them
 * @param position the highest sequence number among them, or {@link #SUSPECT}
 * @param index the member's replica index, or the one that it last had while it keeps leftovers; else -1
 */
public record ReplicaMark(int epoch, long position, int index) {
    /** The position of entries that were read from a damaged log. */
    public static final long SUSPECT = -1;

    public static final ReplicaMark NONE = new ReplicaMark(0, 0, -1);
}
