/**
 * The control plane. It runs on one thread, and agrees on the {@code PartitionTable}:
 *
 * <pre>
 * Every member     ControlPlane takes each ControlMessage from the Mailbox. Its Acceptor votes, its Lease says
 *                  whether the member may serve, and its Announcer tells the rest of the member.
 * The coordinator  Coordinator holds an Election, which a Side wins if it has a Quorum. It then has TableEditor write
 *                  tables towards the Balancer's plan.
 * The catalog      travels with the tables. CatalogReplica keeps a member's copy, and CatalogCoordinator edits it.
 * During a split   Outages decides when calls that wait for missing members are refused.
 * After a split    Merger offers the loser's entries.
 * </pre>
 */
@NullMarked
package io.filbert.cluster.control;

import org.jspecify.annotations.NullMarked;
