package io.filbert.object;

import io.filbert.store.Prefetcher;
import java.nio.ByteBuffer;

/**
 * Loads the entries that a backup's next effects will change, so that their cache misses overlap. It takes no lock and
 * changes nothing. One thread uses an instance.
 */
public final class EffectPrefetcher {
    private final EffectReader reader;
    private final Prefetcher prefetcher;

    public EffectPrefetcher(ObjectStore objects, int maxEffects) {
        reader = new EffectReader(objects);
        prefetcher = new Prefetcher(objects.store(), maxEffects);
    }

    /** Adds the effect that lies in this range of a little-endian buffer. */
    public void add(ByteBuffer buffer, int from, int to) {
        StoredObject object;
        try {
            reader.wrap(buffer, from, to);
            object = reader.next() && reader.hasKey() ? reader.objectIfPresent() : null;
        } catch (RuntimeException malformed) {
            return; // It is refused in its turn, after the effects before it have been applied.
        }
        if (object != null) {
            prefetcher.add(object.keyspace(), reader.key());
        }
    }

    /** Prefetches what the added effects need, and forgets them. */
    public void run() {
        prefetcher.run();
    }
}
