package io.filbert.client;

/** A write was sent and no answer came. It may have happened, or may still happen, but at most once. */
public final class OutcomeUnknownException extends FilbertException {
    /** Makes one with a message. */
    public OutcomeUnknownException(String message) {
        super(message);
    }
}
