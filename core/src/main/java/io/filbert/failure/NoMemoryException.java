package io.filbert.failure;

/** The JVM has no room for a copy of a user's bytes. Nothing has changed, and the member can go on. */
public final class NoMemoryException extends RuntimeException {

    public NoMemoryException(String message) {
        super(message, null, false, false);
    }

    /** For an allocation that has failed in code that changes nothing. */
    public static NoMemoryException of(OutOfMemoryError refusal) {
        return new NoMemoryException("The member has no memory for this call (" + refusal.getMessage() + ")");
    }

    public static NoMemoryException ofBuffer(long bytes) {
        return new NoMemoryException("The member has no direct memory left for a buffer of " + bytes + " bytes");
    }
}
