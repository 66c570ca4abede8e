package io.filbert.object;

/** An object cannot be made, or cannot take a write. The message is for the user who asked. */
public final class ObjectRefusedException extends RuntimeException {
    public ObjectRefusedException(String reason) {
        super(reason, null, false, false);
    }
}
