package io.filbert.server.structure.flake;

import io.filbert.server.config.BadValue;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.BlockType.WideKey;

/**
 * How one generator's ids are made up. A <em>slot</em> is an id without its node id. Arithmetic that leaves 64 bits throws
 * {@link ArithmeticException}.
 *
 * <pre>
 * | milliseconds since the epoch | sequence | node id |
 * </pre>
 */
record IdLayout(long epochMillis, int sequenceBits, int nodeBits, int nodeOffset, int futureMillis) {
    static final WideKey EPOCH = new WideKey("epoch-start", 1_514_764_800_000L);
    static final NumberKey SEQUENCE_BITS = bits("bits-sequence", 6);
    static final NumberKey NODE_BITS = bits("bits-node-id", 16);
    static final NumberKey NODE_OFFSET = new NumberKey("node-id-offset", 0, offset -> offset >= 0, "write 0 or more");
    static final NumberKey FUTURE =
            new NumberKey("allowed-future-millis", 15_000, millis -> millis >= 0, "write 0 or more");

    /** The node ids of a cluster that was given an offset, so that it keeps out of those of other clusters. */
    private static final int NODES_AFTER_OFFSET = 64;

    private static final int MAX_BITS = 62;

    static IdLayout of(BlockConfig block) {
        return new IdLayout(
                block.get(EPOCH),
                block.get(SEQUENCE_BITS),
                block.get(NODE_BITS),
                block.get(NODE_OFFSET),
                block.get(FUTURE));
    }

    /** Throws {@link BadValue} unless the block's keys fit together. */
    static BlockConfig check(BlockConfig block) {
        IdLayout layout = of(block);
        if (layout.sequenceBits + layout.nodeBits > MAX_BITS) {
            throw new BadValue("bits-sequence and bits-node-id leave no bits for the time; lower one of them");
        }
        if (layout.nodeCount() < 1) {
            throw new BadValue("node-id-offset does not fit into bits-node-id; lower it");
        }
        return block;
    }

    long increment() {
        return 1L << nodeBits;
    }

    /** The first slot of a millisecond since 1970. */
    long slotAt(long millis) {
        return Math.multiplyExact(Math.subtractExact(millis, epochMillis), 1L << sequenceBits);
    }

    long slotAfter(long id) {
        return Math.addExact(id >> nodeBits, 1);
    }

    long idOf(long slot, long nodeId) {
        return Math.multiplyExact(slot, increment()) | nodeId;
    }

    long nodeCount() {
        return nodeOffset == 0 ? increment() : Math.min(NODES_AFTER_OFFSET, increment() - nodeOffset);
    }

    /** Nearby turns get different node ids, and the two kinds of sides never the same. */
    long nodeId(long turn, boolean hasMajority) {
        return nodeOffset + 2 * Math.floorMod(turn, Math.max(1, nodeCount() / 2)) + (hasMajority ? 0 : 1);
    }

    private static NumberKey bits(String name, int fallback) {
        return new NumberKey(
                name, fallback, bits -> bits >= 0 && bits <= MAX_BITS, "write a number from 0 to " + MAX_BITS);
    }
}
