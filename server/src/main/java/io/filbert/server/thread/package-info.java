/** The member's threads other than workers. */
@NullMarked
package io.filbert.server.thread;

import org.jspecify.annotations.NullMarked;
