package io.filbert.client.serialization;

import io.filbert.client.FilbertException;
import org.jspecify.annotations.Nullable;

/** A key or a value cannot be turned into bytes, or back. */
public final class SerializationException extends FilbertException {
    /** Makes one with a message. */
    public SerializationException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public SerializationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
