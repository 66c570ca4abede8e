package io.filbert.server.structure.cache;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogEntry;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import org.jspecify.annotations.Nullable;

/**
 * A cache as the catalog has it at one moment.
 *
 * @param name in the cluster, with its manager's prefix
 * @param expiry null if only the user's policy can tell
 */
record Cache(
        String name,
        CatalogEntry entry,
        BlockConfig block,
        CacheConfig config,
        @Nullable Expiry expiry,
        UserParts parts,
        CacheStatistics statistics) {
    /** The name by which its users know it. */
    String ownName() {
        return requireNonNull(entry.settings().own()).name();
    }

    String prefix() {
        return name.substring(0, Math.max(0, name.length() - ownName().length()));
    }

    boolean readsThrough() {
        return config.readThrough() && config.loader() != null;
    }

    boolean writesThrough() {
        return config.writeThrough() && config.writer() != null;
    }

    boolean hasDatabase() {
        return config.loader() != null || writesThrough();
    }

    /** Whether a {@code loadAll} gives all entries the same lifetime, new or not, and so needs no step for each key. */
    boolean loadsInBatches(boolean replaces) {
        return expiry != null && (!replaces || expiry.update() == expiry.creation() || expiry.equals(Expiry.NEVER));
    }
}
