package io.filbert.cluster.control;

import io.filbert.catalog.CatalogUpdate;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that binds a member beyond its entries. It is a stored format: components are only ever added at the end.
 *
 * @param highestVersion 0 if the member has never accepted a table, and then only its id and its promise count
 * @param accepted null between losing a merge and joining again
 * @param catalog a snapshot, as of the accepted table
 */
record StoredState(
        UUID id,
        long promisedTerm,
        int highestVersion,
        @Nullable PartitionTable accepted,
        Quorum quorum,
        CatalogUpdate catalog,
        long hashSeed) {}
