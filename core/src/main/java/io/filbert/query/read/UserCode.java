package io.filbert.query.read;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What only the operator's classes can do. Where they are missing, a method throws the error for the client. Nothing
 * that is given an {@code EntryRecord} calls it, so it never runs under a shard's lock or for a write.
 */
public interface UserCode {
    /**
     * The values of a path with {@code [any]}, or of an extractor.
     *
     * @param hasEmptyTarget whether the first null among them only stands for a null or empty collection
     */
    record Many(List<?> values, boolean hasEmptyTarget) {}

    /** The methods of a user's aggregator. */
    interface Aggregator {
        void accumulate(byte[] key, byte[] value);

        void finishAccumulation();

        void combine(Object other);

        /** Finishes the combination, and serializes the answer. */
        byte @Nullable [] result();
    }

    /** Whether an attribute has an extractor. May be asked under a lock, and never fails. */
    boolean hasExtractor(String map, String name);

    /** An attribute of a key or value, as a plain Java object or as {@link Many}. */
    @Nullable
    Object attribute(String map, byte[] data, String path);

    /** Reads the type id and payload at the position of a buffer that wraps a whole array, and moves past them. */
    @Nullable
    Object read(ByteBuffer object);

    byte[] serialize(Object value);

    /** A Compact or Portable key, with the partition hash that its class gives it. Without the class it is unchanged. */
    byte[] withPartitionHash(byte[] key);

    boolean test(String map, Object predicate, byte[] key, byte[] value);

    int compare(String map, Object comparator, byte[] key1, byte[] value1, byte[] key2, byte[] value2);

    byte @Nullable [] project(String map, Object projection, byte[] key, byte[] value);

    Aggregator aggregator(String map, Object aggregator);

    boolean isInstance(byte[] data, String className);

    /** Whether a class or one of its supertypes has this name. */
    static boolean isOrExtends(@Nullable Class<?> type, String name) {
        return type != null
                && (type.getName().equals(name)
                        || isOrExtends(type.getSuperclass(), name)
                        || Arrays.stream(type.getInterfaces()).anyMatch(each -> isOrExtends(each, name)));
    }
}
