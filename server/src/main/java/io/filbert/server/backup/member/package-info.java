/**
 * A member's part in backup and restore, for the objects of any structure. Begin with {@code Capture}.
 *
 * <pre>
 * BackupCalls   serves the command's connection, and passes its orders on to the partitions' owners (Relay)
 * Captures      carries them out on each member, for one Capture at a time, which has a Tap for each partition
 * Harvest       answers one order to read
 * RestoreCalls  writes records, and what else the ordinary client calls cannot restore
 * </pre>
 */
@NullMarked
package io.filbert.server.backup.member;

import org.jspecify.annotations.NullMarked;
