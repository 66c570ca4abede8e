package io.filbert.server.structure.cache;

import static java.util.Objects.requireNonNullElse;

import io.filbert.server.usercode.BackingStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A cache's loader and writer, as the database behind its map. */
record CacheDatabase(Cache cache, LongSupplier clock) implements BackingStore {

    @Override
    public boolean writes() {
        return cache.writesThrough();
    }

    @Override
    public @Nullable Row load(byte[] key) {
        return rowOf(cache.parts().get().load(key));
    }

    @Override
    public List<@Nullable Row> loadAll(List<byte[]> keys) {
        List<@Nullable Row> rows = new ArrayList<>();
        cache.parts().get().loadAll(keys).forEach(value -> rows.add(rowOf(value)));
        return rows;
    }

    @Override
    public void write(Change change) {
        byte[] value = change.value;
        if (value == null) {
            cache.parts().get().delete(change.key);
        } else {
            cache.parts().get().write(change.key, value);
        }
    }

    @Override
    public void writeAll(List<Change> changes) {
        for (Change change : changes) {
            write(change);
            change.done = true;
        }
    }

    @Override
    public void close() {
        cache.parts().close().join();
    }

    /** Its expiry counts only where {@link Cache#loadsInBatches}. A {@link KeyTurn} asks the policy by itself. */
    private @Nullable Row rowOf(byte @Nullable [] value) {
        long millis = requireNonNullElse(cache.expiry(), Expiry.NEVER).creation();
        return value == null ? null : new Row(value, millis == Expiry.ETERNAL ? NEVER : clock.getAsLong() + millis);
    }
}
