/**
 * What an IMap means. Not public API. Begin with {@code MapShard}, which executes a {@code Write} on one {@code GridMap}.
 * Unless a class says otherwise, the caller holds the shard's lock.
 */
@NullMarked
package io.filbert.map;

import org.jspecify.annotations.NullMarked;
