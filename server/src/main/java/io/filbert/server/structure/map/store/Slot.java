package io.filbert.server.structure.map.store;

import io.filbert.protocol.Data;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One key that some {@link Visit} is about. Guarded by its partition's lock. */
final class Slot {

    final byte[] key;

    /** Those that wait for the holder, in order. */
    final Set<Visit> queue = new LinkedHashSet<>(2);

    /** The visit whose store call has the key, or whose turn it is. */
    @Nullable
    Visit holder;

    /** The latest load. */
    Load.@Nullable Read read;

    /** Rises with each write, which so voids what was loaded before it. */
    int version;

    /** The visits that have a read of it. */
    int readers;

    Slot(byte[] key) {
        this.key = key;
    }

    /** Equal for equal keys, whatever their partition hashes. */
    static ByteBuffer idOf(byte[] key) {
        return ByteBuffer.wrap(key).position(Data.TYPE_OFFSET);
    }

    void voidReads() {
        version++;
        if (read != null) {
            read.finish();
            read = null;
        }
    }

    boolean isUnused() {
        return holder == null && readers == 0;
    }
}
