/**
 * PNCounter. A counter lies in the partition of its name, whichever member a client takes for its replica.
 *
 * <pre>
 * PnCounterStructure  describes it to the member, and serves its calls
 * Counter             is the sum of its parts, of which a split adds one
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.counter;

import org.jspecify.annotations.NullMarked;
