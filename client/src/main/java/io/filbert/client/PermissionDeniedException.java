package io.filbert.client;

/** The user may not make this call. The message names the permission that is missing. */
public final class PermissionDeniedException extends FilbertException {
    /** Makes one with a message. */
    public PermissionDeniedException(String message) {
        super(message);
    }
}
