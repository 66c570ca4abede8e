package io.filbert.server.structure.map;

import io.filbert.map.Write;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A write without a condition. */
public record PlainWrite(
        Key key,
        @Nullable Value value,
        long ttlMillis,
        @Nullable UUID client) implements Write {}
