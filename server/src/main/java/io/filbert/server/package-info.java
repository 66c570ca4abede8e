/** A member: wires memory, store, workers and network together. Not public API. */
@NullMarked
package io.filbert.server;

import org.jspecify.annotations.NullMarked;
