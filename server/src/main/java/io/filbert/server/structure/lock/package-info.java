/** The calls on the locks of a map's keys, and the release of those whose clients are gone. */
@NullMarked
package io.filbert.server.structure.lock;

import org.jspecify.annotations.NullMarked;
