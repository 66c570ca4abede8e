package io.filbert.server.config;

import io.filbert.map.index.IndexSpec;
import io.filbert.protocol.RequestException;
import io.filbert.query.Queries;
import java.util.List;

/** One of a map's indexes. A bitmap index is served as a hash index. */
public record IndexConfig(boolean sorted, List<String> attributes) {
    public IndexConfig {
        attributes = List.copyOf(attributes);
    }

    /** Throws {@link RequestException} if there can be no such index. */
    public IndexSpec toSpec() {
        return Queries.index(sorted, attributes);
    }
}
