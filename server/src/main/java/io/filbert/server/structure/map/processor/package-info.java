/**
 * Calls that run code on an entry, away from the workers. A request takes one of the {@code Claims}, a {@code ProcessorJob}
 * works on a copy, and the request then runs again to store the outcome.
 */
@NullMarked
package io.filbert.server.structure.map.processor;

import org.jspecify.annotations.NullMarked;
