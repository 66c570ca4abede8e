package io.filbert.client.cp;

import io.filbert.client.DistributedObject;
import org.jspecify.annotations.Nullable;

/** One value, which may be null. Values are compared by their serialized bytes. */
public interface IAtomicReference<E> extends DistributedObject {
    /** Returns the value. */
    @Nullable
    E get();

    /** Sets the value. */
    void set(@Nullable E value);

    /** Sets the value, and returns the one before. */
    @Nullable
    E getAndSet(@Nullable E value);

    /** Sets the value if it is the expected one, and returns whether it did. */
    boolean compareAndSet(@Nullable E expected, @Nullable E value);

    /** Returns whether this is the value. */
    boolean contains(@Nullable E value);

    /** Returns whether the value is null. */
    default boolean isNull() {
        return contains(null);
    }

    /** Sets the value to null. */
    default void clear() {
        set(null);
    }
}
