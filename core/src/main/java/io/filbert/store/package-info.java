/**
 * Entries as bytes, off the Java heap. Not public API. Begin with {@link io.filbert.store.Shard}, which joins the
 * packages below: a {@code Store} has keyspaces and shards, and a shard takes a key and a value and shows a record.
 *
 * <pre>
 * alloc    Pages and slots
 * record   The stored form of an entry
 * index    Hash tables, and the walks over them
 * term     The rows of secondary indexes
 * tier     Placing entries, and moving them in the background
 * disk     Reading entries that are on disk, and repairing them
 * </pre>
 *
 * <p>Unless a class says otherwise, the caller holds the shard's lock.
 */
@NullMarked
package io.filbert.store;

import org.jspecify.annotations.NullMarked;
