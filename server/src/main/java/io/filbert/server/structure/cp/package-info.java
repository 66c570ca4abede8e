/**
 * The structures of Hazelcast's CP subsystem, on the cluster's own replication rather than Raft. An object is called
 * {@code name@group}, and lies with its group's sessions in the partition of the group's name. Its state is one entry, so
 * that a failover finds each call made or not made.
 *
 * <pre>
 * CpStructure     is what the five structures share: their CpObjects, and how a call is named and routed
 * Visit           is one call's view of an object, which it founds, finds lost or finishes destroying
 * GroupStructure  serves the calls on groups, whose sessions a Group keeps
 * Receipts        let a call that is sent again get its first answer
 * Waiters         are the calls that wait for one object
 * AtomicTurns     run the calls on an atomic value one at a time, and its functions on other threads
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.cp;

import org.jspecify.annotations.NullMarked;
