/** Gives a member's journal its directory, its clocks and its threads. Begin with {@code Persistence}. */
@NullMarked
package io.filbert.server.persistence;

import org.jspecify.annotations.NullMarked;
