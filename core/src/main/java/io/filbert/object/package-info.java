/**
 * What all structures have in common: named objects in the store, and the effects by which replicas follow them. Nothing
 * here knows what an object's entries mean. Begin with {@code StoredObject} and {@code ObjectShard}.
 *
 * <pre>
 * Objects   The ObjectStore holds each structure's StoredObjects, which finds a StoredObject by its NameKey and gives
 *           it the ReplicaSettings that an ObjectDirectory names.
 * Changes   An ObjectShard shows each change as an Effect to an EffectConsumer, whose Reservation is published once the
 *           store has it. An operation ends with an Outcome.
 * Replicas  Between members an effect has the EffectFormat (EffectWriter, EffectReader). The Replicator applies effects
 *           and copies partitions, and the Repairer replaces entries that a disk has lost.
 * Disk      A Recorder hears of the changes that are no effects of this member's, for persistence.
 * Backups   A Watcher follows the changes while a backup file is written, and the Restorer makes them again.
 * Waiting   A WaitQueue keeps the places of callers that wait for a lock or an item.
 * Memory    A Reclaimer evicts, and Lifetimes has the arithmetic of deadlines.
 * </pre>
 *
 * <p>Unless a class says otherwise, the caller holds the shard's lock.
 */
@NullMarked
package io.filbert.object;

import org.jspecify.annotations.NullMarked;
