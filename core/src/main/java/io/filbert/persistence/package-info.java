/**
 * Keeps a member's partitions in a log on its disk, and brings them back. Nothing here has a thread or a clock of its own.
 * Begin with {@code Journal} and {@code RecordFormat}.
 *
 * <pre>
 * Writing     The JournalFeed puts each change into its shard's Lane, whose Sections the BatchWriter appends.
 *             A PartitionLog says how far one partition has got.
 * Compaction  The Compactor copies partitions into the log when LogSpace says so, which makes older segments obsolete.
 * Recovery    A Survey finds where each partition starts, and the Replay's Loaders apply the rest (RecordReader).
 * </pre>
 */
@NullMarked
package io.filbert.persistence;

import org.jspecify.annotations.NullMarked;
