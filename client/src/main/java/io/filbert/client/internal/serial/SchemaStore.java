package io.filbert.client.internal.serial;

import io.filbert.protocol.Schema;
import org.jspecify.annotations.Nullable;

/** The cluster's Compact schemas. Both methods wait for a member the first time that they meet a schema. */
public interface SchemaStore {
    /** Returns once every member has the schema. */
    void publish(long id, Schema schema);

    @Nullable
    Schema fetch(long id);
}
