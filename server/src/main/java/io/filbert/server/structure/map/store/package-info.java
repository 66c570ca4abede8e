/**
 * Maps that have a database behind them: read-through, write-through and write-behind. Begin with {@link
 * io.filbert.server.structure.map.store.Backing}, which names the parts that one such map has.
 */
@NullMarked
package io.filbert.server.structure.map.store;

import org.jspecify.annotations.NullMarked;
