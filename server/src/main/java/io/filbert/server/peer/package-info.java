/**
 * How members reach each other. {@link io.filbert.server.peer.Group} runs JGroups for discovery, views and control
 * messages; {@link io.filbert.server.peer.PeerLinks} carries backups, copies and forwarded calls over Netty.
 */
@NullMarked
package io.filbert.server.peer;

import org.jspecify.annotations.NullMarked;
