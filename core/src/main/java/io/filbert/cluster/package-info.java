/**
 * Membership, replication, migration and merging, as deterministic state machines. Nothing here starts a thread,
 * blocks, reads a wall clock or knows a socket: {@link io.filbert.cluster.Cluster} is the way in and {@link
 * io.filbert.cluster.Ports} the way out. The design is in docs/cluster.md. This package is not public API.
 */
@NullMarked
package io.filbert.cluster;

import org.jspecify.annotations.NullMarked;
