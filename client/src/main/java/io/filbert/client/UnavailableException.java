package io.filbert.client;

/** No member could be reached, or none served the call in time. It has changed nothing, and may be tried again. */
public final class UnavailableException extends FilbertException {
    /** Makes one with a message. */
    public UnavailableException(String message) {
        super(message);
    }
}
