package io.filbert.server.usercode.hazelcast;

import static java.util.Objects.requireNonNull;

import io.filbert.server.usercode.CacheCode;
import io.filbert.server.usercode.CacheCode.Change;
import java.util.function.Function;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** The entry of a cache's processor. It changes nothing, and only notes what the processor's calls come to. */
final class InvokedEntry implements MutableEntry<Object, Object> {
    private final HazelcastAdapter objects;
    private final byte[] serializedKey;
    private final byte @Nullable [] stored;
    private final Function<@Nullable Object, @Nullable Object> loader;

    private @Nullable Object key;
    private @Nullable Object value;
    private Change change = Change.NONE;

    /** What the loader has given, before the processor could change the object. */
    private byte @Nullable [] loaded;

    private boolean hasAskedLoader;

    /** Whether the database may have the key although the cache has not, so that a removal has to reach it. */
    private boolean mayBeInDatabase;

    InvokedEntry(
            HazelcastAdapter objects,
            byte[] key,
            byte @Nullable [] stored,
            Function<@Nullable Object, @Nullable Object> loader) {
        this.objects = objects;
        serializedKey = key;
        this.stored = stored;
        this.loader = loader;
    }

    @Override
    public @Nullable Object getKey() {
        if (key == null) {
            key = objects.read(serializedKey);
        }
        return key;
    }

    @Override
    public @Nullable Object getValue() {
        if (change == Change.NONE && stored != null) {
            value = objects.read(stored);
            change = Change.READ;
        } else if (change == Change.NONE && !hasAskedLoader) {
            value = loader.apply(getKey());
            hasAskedLoader = true;
            loaded = objects.write(value);
            mayBeInDatabase = value != null;
            change = value == null ? Change.NONE : Change.LOADED;
        }
        return value;
    }

    @Override
    public boolean exists() {
        return change == Change.NONE ? stored != null : value != null;
    }

    @Override
    public void setValue(Object newValue) {
        value = requireNonNull(newValue, "A cache cannot hold null");
        change = Change.STORED;
    }

    /** Removing what the processor has only just created leaves nothing to do. */
    @Override
    public void remove() {
        boolean undoes = change == Change.STORED && stored == null && !mayBeInDatabase;
        change = undoes ? Change.NONE : Change.REMOVED;
        mayBeInDatabase |= !undoes;
        hasAskedLoader = true;
        value = null;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return CacheEntry.unwrap(this, type);
    }

    CacheCode.Invoked outcome(@Nullable Object result) {
        byte[] made = change == Change.STORED ? objects.write(value) : change == Change.LOADED ? loaded : null;
        return new CacheCode.Invoked(change, made, objects.write(result));
    }
}
