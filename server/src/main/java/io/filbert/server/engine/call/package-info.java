/**
 * Calls that are not done in one partition. A {@code Call} takes steps in the catalog or along a {@code PartitionWalk}. The
 * other classes serve what belongs to no structure: connecting, the cluster's view, schemas, objects and listeners.
 */
@NullMarked
package io.filbert.server.engine.call;

import org.jspecify.annotations.NullMarked;
