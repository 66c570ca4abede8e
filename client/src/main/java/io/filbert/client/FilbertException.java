package io.filbert.client;

import org.jspecify.annotations.Nullable;

/** A call has failed. Unless it is an {@link OutcomeUnknownException}, a write to one key has changed nothing. */
public class FilbertException extends RuntimeException {
    /** Makes one with a message. */
    public FilbertException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public FilbertException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
