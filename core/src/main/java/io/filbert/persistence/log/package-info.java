/**
 * The files of a member's data directory: a log of checksummed frames, and a small state file. It knows nothing of what
 * the frames hold. Begin with {@link io.filbert.persistence.log.Log}; docs/persistence-format.md draws the files.
 */
@NullMarked
package io.filbert.persistence.log;

import org.jspecify.annotations.NullMarked;
