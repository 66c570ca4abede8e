package io.filbert.map.index;

import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;

/** One partition's part in a {@link ShardIndex}, until the partition is emptied. Guarded by its shard. */
public final class PartitionIndex {
    final Indexer indexer;

    /** What its rows have beside the cursor in their last word. */
    final long tag;

    /** The scan cursor below which all entries are in the index, and no others; {@link Shard#END} if that is all. */
    long builtUpTo;

    private final ShardIndex shared;
    private final int partition;
    private long rows;

    PartitionIndex(ShardIndex shared, int partition, boolean isEmpty) {
        this.shared = shared;
        this.partition = partition;
        indexer = shared.indexer;
        tag = Terms.tagOf(partition, shared.generation);
        advanceTo(isEmpty ? Shard.END : Shard.START);
    }

    /** Takes up what {@link #save} wrote. */
    PartitionIndex(ShardIndex shared, int partition, ImageInput in) throws IOException {
        this.shared = shared;
        this.partition = partition;
        indexer = shared.indexer;
        tag = in.readLong();
        rows = in.readLong();
        advanceTo(in.readLong());
    }

    void save(ImageOutput out) throws IOException {
        out.writeLong(tag);
        out.writeLong(rows);
        out.writeLong(builtUpTo);
    }

    boolean isBuilt() {
        return builtUpTo == Shard.END;
    }

    void advanceTo(long cursor) {
        builtUpTo = cursor;
        shared.unbuilt.set(partition, !isBuilt());
    }

    boolean covers(long cursor) {
        return isBuilt() || cursor < builtUpTo;
    }

    long bytes() {
        return shared.bytesOf(rows);
    }

    /** Adds one item of a list. Returns false, with nothing changed, if there is no room. */
    boolean add(long[] words, int item) {
        boolean added = shared.add(flipTag(words, item), item);
        flipTag(words, item);
        rows += added ? 1 : 0;
        return added;
    }

    void remove(long[] words, int item) {
        rows -= shared.remove(flipTag(words, item), item) ? 1 : 0;
        flipTag(words, item);
    }

    boolean contains(long[] words, int item) {
        boolean found = shared.contains(flipTag(words, item), item);
        flipTag(words, item);
        return found;
    }

    boolean hasUnreadable() {
        return shared.hasUnreadable();
    }

    /** Gives up all its rows. It is not used again. */
    void discard() {
        if (rows > 0) {
            shared.abandon(rows);
        }
    }

    private long[] flipTag(long[] words, int item) {
        words[item + Terms.ROW + (int) words[item + Terms.WIDTH] - 1] ^= tag;
        return words;
    }
}
