package io.filbert.embedded;

/** A member could not start, and holds nothing. The message says what to change. */
public final class StartException extends RuntimeException {
    StartException(Throwable cause) {
        super(cause.getMessage(), cause);
    }

    StartException(String message) {
        super(message);
    }
}
