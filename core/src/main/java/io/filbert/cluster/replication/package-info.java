/**
 * The data plane. It runs on any thread, under a partition's lock, and sends each {@code PeerMessage} itself. {@code
 * DataPlane} has a {@code Partition} for each, to which {@code LinkReader} hands its messages. A member's role there is
 * one of these:
 *
 * <pre>
 * Owner         numbers effects in an EffectLog, with a BackupStream to each backup, within the member's SendWindow.
 *               A BackupCredit says whether that backup has room for a write.
 *               During a Migration it has a CopySender for each learner.
 * Backup        applies the effects in order.
 * CopyReceiver  learns a partition.
 * </pre>
 *
 * Whatever the role, {@code Forwards} keeps the calls that were sent on to the owner, and {@code Repairs} fetches each
 * damaged entry from another replica. A {@code ReplicaScan} looks for those, for the {@code Scrubber} and before a copy
 * is given up.
 */
@NullMarked
package io.filbert.cluster.replication;

import org.jspecify.annotations.NullMarked;
