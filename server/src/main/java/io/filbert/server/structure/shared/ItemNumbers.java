package io.filbert.server.structure.shared;

import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.BitSet;
import java.util.TreeMap;

/**
 * The numbers of one object's items, in about one bit each. They are derived from the entries on every replica and never stored among them: a row for head and tail would double the effects, and a poll would need free memory to rewrite it. Guarded by the
 * partition's lock.
 */
public final class ItemNumbers {
    public static final long NONE = -1;

    private static final int BLOCK_SHIFT = 12;
    private static final int BLOCK_MASK = (1 << BLOCK_SHIFT) - 1;

    /** Leaves room for a million items between the runs that begin in successive milliseconds. */
    private static final int MILLIS_SHIFT = 20;

    /** None is empty. */
    private final TreeMap<Long, BitSet> blocks = new TreeMap<>();

    /** The cluster's size when this member last chose a number. */
    private int members;

    void add(long number) {
        blocks.computeIfAbsent(number >> BLOCK_SHIFT, unused -> new BitSet()).set((int) number & BLOCK_MASK);
    }

    public void remove(long number) {
        blocks.computeIfPresent(number >> BLOCK_SHIFT, (unused, bits) -> {
            bits.clear((int) number & BLOCK_MASK);
            return bits.isEmpty() ? null : bits;
        });
    }

    /** The lowest number that is higher than this one, or {@link #NONE}. After {@code NONE} comes the first. */
    public long after(long number) {
        long from = number + 1;
        for (var block = blocks.ceilingEntry(from >> BLOCK_SHIFT);
                block != null;
                block = blocks.higherEntry(block.getKey())) {
            long start = block.getKey() << BLOCK_SHIFT;
            int bit = block.getValue().nextSetBit((int) Math.max(0, from - start));
            if (bit >= 0) {
                return start + bit;
            }
        }
        return NONE;
    }

    /** The highest number, or {@link #NONE}. */
    public long last() {
        var last = blocks.lastEntry();
        return last == null
                ? NONE
                : (last.getKey() << BLOCK_SHIFT) + last.getValue().length() - 1;
    }

    /**
     * The number for a new item. It jumps ahead to the clock whenever the cluster's size has changed, so that the two sides
     * of a split use different numbers, and their merge keeps the items of both.
     */
    public long next(long nowMillis, int membersNow) {
        long next = last() + 1;
        boolean jumps = blocks.isEmpty() || members != membersNow;
        members = membersNow;
        return jumps ? Math.max(next, nowMillis << MILLIS_SHIFT) : next;
    }

    void save(ImageOutput out) throws IOException {
        out.writeInt(blocks.size());
        for (var block : blocks.entrySet()) {
            out.writeLong(block.getKey());
            out.writeLongs(block.getValue().toLongArray());
        }
    }

    void load(ImageInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            blocks.put(in.readLong(), BitSet.valueOf(in.readLongs()));
        }
    }
}
