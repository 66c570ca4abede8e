package io.filbert.server.backup.format;

import io.filbert.catalog.ObjectType;
import java.util.List;

/** What a cluster can be given. It is the answer to {@code RESTORE_DESCRIBE}. */
public record Capabilities(int maxValueBytes, List<Kind> kinds) {
    /**
     * One structure.
     *
     * @param service its name in the client protocol
     * @param spread as {@code StoredObjects.isSpread} says
     */
    public record Kind(ObjectType type, String service, boolean stored, boolean spread) {}
}
