package io.filbert.server.backup.format;

import io.filbert.catalog.Configuration;
import io.filbert.catalog.ObjectType;
import java.util.List;

/**
 * What a cluster can be given. It is the answer to {@code RESTORE_DESCRIBE}.
 *
 * @param configuration what is in force of the members' files
 */
public record Capabilities(int maxValueBytes, List<Kind> kinds, int members, Configuration configuration) {
    /**
     * One structure.
     *
     * @param service its name in the client protocol
     * @param spread as {@code StoredObjects.isSpread} says
     */
    public record Kind(ObjectType type, String service, boolean stored, boolean spread) {}
}
