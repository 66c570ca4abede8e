/** Joins the stored objects to the cluster: their effects go to backups, and their copies and repairs come back. */
@NullMarked
package io.filbert.server.engine.replica;

import org.jspecify.annotations.NullMarked;
