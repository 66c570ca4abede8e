/**
 * Who the members are and what each holds, as immutable values. A {@code PartitionTable} has a {@code Placement} for
 * each partition, whose replicas are a {@code ReplicaList}. The {@code Balancer} says where they should be, and a {@code
 * Quorum} whose votes the next table needs. Clients are told a {@code ClusterView}.
 */
@NullMarked
package io.filbert.cluster.table;

import org.jspecify.annotations.NullMarked;
