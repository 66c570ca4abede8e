/**
 * The messages between members. Control threads exchange each {@code ControlMessage} through their {@code Mailbox}.
 * Replication and forwarded calls use the fixed layout of {@code PeerMessage}.
 */
@NullMarked
package io.filbert.cluster.wire;

import org.jspecify.annotations.NullMarked;
