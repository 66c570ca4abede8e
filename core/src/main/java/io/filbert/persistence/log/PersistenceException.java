package io.filbert.persistence.log;

/** A refusal to start on a data directory. The message names the file and says how to go on. */
public final class PersistenceException extends RuntimeException {
    public PersistenceException(String message) {
        super(message);
    }

    public PersistenceException(String message, Throwable cause) {
        super(message, cause);
    }
}
