package io.filbert.catalog;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state that some requests have resulted in, or a snapshot of a whole catalog. Applying one twice does no harm.
 *
 * @param agreement present in a snapshot, which replaces all but the schemas: those are never forgotten
 * @param lastId the highest id or token that has been given out
 * @param mark see {@link Catalog#mark}
 */
public record CatalogUpdate(
        @Nullable Agreement agreement,
        long lastId,
        int backupsVersion,
        Map<ObjectName, ObjectSettings> addedBlocks,
        List<CatalogEntry> entries,
        List<ObjectName> removed,
        List<ByteBuffer> schemas,
        long mark) {
    /** How many objects of a type a snapshot has. */
    long count(Set<ObjectType> types) {
        return entries.stream()
                .filter(entry -> types.contains(entry.name().type()))
                .count();
    }
}
