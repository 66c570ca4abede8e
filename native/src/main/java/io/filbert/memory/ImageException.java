package io.filbert.memory;

/** What an earlier process has left cannot be attached. The message says why, as a clause for an operator. */
public final class ImageException extends RuntimeException {
    public ImageException(String message) {
        super(message);
    }
}
