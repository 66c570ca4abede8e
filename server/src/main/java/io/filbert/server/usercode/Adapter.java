package io.filbert.server.usercode;

import io.filbert.protocol.Schema;
import io.filbert.query.read.UserCode;
import io.filbert.server.config.MapStoreConfig;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that the member asks of the operator's classes. Keys, values and processors cross it serialized. Thread-safe.
 * Whatever user code throws passes through.
 */
public interface Adapter {
    /** The cluster's Compact schemas. */
    interface SchemaStore {
        @Nullable
        Schema get(long id);

        /** Returns once every member has it. */
        void put(Schema schema);
    }

    /**
     * Runs an {@code EntryProcessor}.
     *
     * @param value null if the key has no entry
     * @param lock with {@link Lock#OF_ANOTHER}, only a {@code ReadOnly} processor runs
     * @param objectFormat whether a change to the value counts without {@code setValue}
     */
    Processed process(byte[] processor, byte[] key, byte @Nullable [] value, Lock lock, boolean objectFormat);

    @Nullable
    Object read(byte[] serialized);

    /** Runs the {@code BiFunction} of {@code replaceAll}. */
    Processed replace(byte[] function, byte[] key, byte[] value);

    /** Reads the {@code IFunction} by which a ringbuffer's reader picks items. */
    Predicate<byte[]> filter(byte[] function);

    /** Throws unless the jars have JCache. */
    CacheCode caches();

    /** Runs the {@code IFunction} of a call on an atomic value. */
    @Nullable
    Object apply(byte[] function, @Nullable Object value);

    Callbacks callbacks();

    /** Throws unless the class is a {@code ValueExtractor}. */
    void loadExtractor(String className);

    /** As {@link StoreHost#check}. */
    void checkStore(MapStoreConfig config);

    /** Makes and initializes a map's loader or store. */
    BackingStore openStore(String map, MapStoreConfig config);

    // These are the methods of the queries' UserCode, with a map's extractor classes by attribute in place of its name.

    @Nullable
    Object attribute(Map<String, String> extractors, byte[] data, String path);

    @Nullable
    Object read(ByteBuffer object);

    byte[] serialize(Object value);

    boolean test(Map<String, String> extractors, Object predicate, byte[] key, byte[] value);

    int compare(
            Map<String, String> extractors, Object comparator, byte[] key1, byte[] value1, byte[] key2, byte[] value2);

    byte @Nullable [] project(Map<String, String> extractors, Object projection, byte[] key, byte[] value);

    UserCode.Aggregator aggregator(Map<String, String> extractors, Object aggregator);

    boolean isInstance(byte[] data, String className);

    /** Who holds the lock on a processor's key. */
    enum Lock {
        NONE,
        OF_CALLER,
        OF_ANOTHER
    }
}
