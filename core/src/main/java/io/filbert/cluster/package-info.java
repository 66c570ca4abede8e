/**
 * Membership, replication, migration and merging, as deterministic state machines. Nothing here starts a thread,
 * blocks, reads a wall clock or knows a socket. {@link io.filbert.cluster.Cluster} is the way in. The design is in
 * docs/cluster-protocol.md. None of these packages is public API, and each imports only those below it:
 *
 * <pre>
 * control      agrees on the table, on one thread
 * replication  keeps a partition's replicas equal, under the partition's lock
 * wire         the messages between members
 * port         what the rest of the member supplies and uses
 * table        who the members are and what each holds
 * </pre>
 */
@NullMarked
package io.filbert.cluster;

import org.jspecify.annotations.NullMarked;
