/**
 * The commands' side of backup and restore. {@code Backup} and {@code Restore} each run on one thread, and talk to one member
 * through a {@code Link}.
 */
@NullMarked
package io.filbert.server.backup.tool;

import org.jspecify.annotations.NullMarked;
