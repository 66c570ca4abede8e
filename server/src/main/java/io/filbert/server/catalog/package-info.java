/**
 * The server's side of {@link io.filbert.catalog}: {@code MemberOffers} turns a file into what the member offers its
 * cluster, {@code BlockCodec} encodes a map's block, {@code ClusterCatalog} gives requests the settings in force, and
 * {@code PendingSettings} says how the members' files differ from those.
 */
@NullMarked
package io.filbert.server.catalog;

import org.jspecify.annotations.NullMarked;
