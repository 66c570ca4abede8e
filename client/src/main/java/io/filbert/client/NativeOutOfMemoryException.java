package io.filbert.client;

/** A member or its backup has no room for a write. The old value stays, and reads and removals go on working. */
public final class NativeOutOfMemoryException extends FilbertException {
    /** Makes one with a message. */
    public NativeOutOfMemoryException(String message) {
        super(message);
    }
}
