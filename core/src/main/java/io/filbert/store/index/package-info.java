/**
 * The hash index. Each {@code Keyspace} has a {@code Table} for each partition, which is a directory of segments, and
 * {@code Index} finds, adds and removes their slots. The walks are {@code Scanner} for entries in order, {@code Sampler}
 * for eviction, {@code ExpirySweep}, {@code SlotCursor} for the tiers, and {@code TableReclaimer} for dropped tables.
 */
@NullMarked
package io.filbert.store.index;

import org.jspecify.annotations.NullMarked;
