package io.filbert.server;

/** A member cannot start. The message is one line for its operator. */
public final class StartupException extends RuntimeException {
    public StartupException(String message) {
        super(message);
    }
}
