/**
 * The control plane. It runs on one thread, and agrees on the {@code PartitionTable}:
 *
 * <pre>
 * Every member     ControlPlane takes each ControlMessage from the Mailbox. Its Voter and Acceptor agree to
 *                  tables, and its StatusReporter confirms them to the GroupView's coordinator. Its Pinger renews the
 *                  Lease, which says whether the member may serve. Announcer and Vitals tell the rest of the member.
 * On leaving       Handover waits until the others have the member's partitions.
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
