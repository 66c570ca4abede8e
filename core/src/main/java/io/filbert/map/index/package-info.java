/**
 * A map's secondary indexes. {@code Indexes} keeps them up: an {@code Indexer} turns an entry into {@code Terms}, which a
 * {@code ShardIndex} files. A {@code PartitionIndex} is one partition's share of that.
 */
@NullMarked
package io.filbert.map.index;

import org.jspecify.annotations.NullMarked;
