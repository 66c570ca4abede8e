package io.filbert.server.request;

import io.filbert.map.Write;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A write without a condition. */
record PlainWrite(Key key, @Nullable Value value, long ttlMillis, @Nullable UUID client) implements Write {}
