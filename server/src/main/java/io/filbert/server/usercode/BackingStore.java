package io.filbert.server.usercode;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The database behind one map. Keys and values cross it serialized. Its methods may block and throw anything, and are called
 * on several threads at once, but never to change one key twice at a time.
 */
public interface BackingStore {

    /** An expiry that never comes. The others are milliseconds since 1970. */
    long NEVER = Long.MAX_VALUE;

    /** In place of an expiry: the map's settings decide. */
    long UNSAID = Long.MIN_VALUE;

    /** What the database has for a key. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Row(byte[] value, long expiresMillis) {}

    /** One key's new value, or its deletion. */
    final class Change {

        public final byte[] key;
        public final byte @Nullable [] value;
        public final long expiresMillis;

        /** What the map keeps instead of the value, if the store has changed that. */
        public byte @Nullable [] kept;

        /** Whether the database has it. A store need only say so for the part of a batch that precedes a failure. */
        public boolean done;

        public Change(byte[] key, byte @Nullable [] value, long expiresMillis) {
            this.key = key;
            this.value = value;
            this.expiresMillis = expiresMillis;
        }

        public long bytes() {
            return key.length + (value == null ? 0L : value.length);
        }
    }

    /** If not, it only loads, and its writes do nothing. */
    default boolean writes() {
        return true;
    }

    /** Whether it keeps the expiry of what it is given. */
    default boolean keepsExpiry() {
        return false;
    }

    @Nullable
    Row load(byte[] key);

    /** Returns a row or null for each key, in their order. */
    List<@Nullable Row> loadAll(List<byte[]> keys);

    /** The keys of an initial load. The caller closes the stream, and may read on from another thread. */
    default Stream<byte[]> keys() {
        return Stream.empty();
    }

    void write(Change change);

    /** The keys are distinct, and either all changes are deletions or none is. */
    void writeAll(List<Change> changes);

    default void close() {}
}
