package io.filbert.server.structure.map;

import io.filbert.map.Condition;
import io.filbert.map.Write;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A reusable view of a decoded {@link KeyCall} as a write. Each shard has one, under its lock. */
@SuppressWarnings("NullAway.Init") // It is wrapped before every use.
final class KeyWrite implements Write {
    /** Adds the value that the write replaces to the response. */
    final Predicate<EntryRecord> oldValueWriter = this::writeOldValue;

    private KeyCall call;
    private Request request;
    private Outbox out;
    private long ttlMillis;
    private long maxIdleMillis;

    KeyWrite wrap(KeyCall newCall, Request newRequest, Outbox newOut) {
        // Storing a reference costs a collector barrier, and these two are nearly always the same.
        if (call != newCall || out != newOut) {
            call = newCall;
            out = newOut;
        }
        request = newRequest;
        ttlMillis = call.lifetime(request, 0);
        maxIdleMillis = call.lifetime(request, 1);
        return this;
    }

    @Override
    public Key key() {
        return request.key;
    }

    @Override
    public @Nullable Value value() {
        return call.does == KeyCall.Does.REMOVE ? null : request.value;
    }

    @Override
    public Condition condition() {
        return call.condition;
    }

    @Override
    public Value expected() {
        return request.expected;
    }

    @Override
    public long ttlMillis() {
        return ttlMillis;
    }

    @Override
    public long maxIdleMillis() {
        return maxIdleMillis;
    }

    @Override
    public boolean isEviction() {
        return call == KeyCall.EVICT;
    }

    @Override
    public @Nullable UUID client() {
        return request.client;
    }

    private boolean writeOldValue(EntryRecord entry) {
        return Entries.writeValue(entry, out);
    }
}
