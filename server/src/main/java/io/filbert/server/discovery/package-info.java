/**
 * Where a member's peers may be. A {@link io.filbert.server.discovery.SeedSource} only names addresses; the package
 * {@code peer} asks them through JGroups, so passwords and TLS guard every kind of join alike.
 *
 * <ul>
 *   <li>{@code ListedSeeds} are those of the file.
 *   <li>{@code MulticastSeeds} sends and hears {@code Beacon}s.
 *   <li>{@code KubernetesSeeds} picks {@code Pod}s, which it gets from the {@code KubernetesApi}.
 *   <li>{@code PeerFile} keeps the {@code FormerPeers}, which a restarted member asks as well.
 * </ul>
 */
@NullMarked
package io.filbert.server.discovery;

import org.jspecify.annotations.NullMarked;
