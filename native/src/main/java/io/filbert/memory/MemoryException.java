package io.filbert.memory;

/** Memory or CPUs cannot be had as asked. The message is one line, written for an operator. Public API. */
public final class MemoryException extends RuntimeException {
    public MemoryException(String message) {
        super(message);
    }

    public MemoryException(String message, Throwable cause) {
        super(message, cause);
    }
}
