package io.filbert.client.cp;

/** The cluster has taken a lock from this thread, because the client was silent for too long. */
public final class LockOwnershipLostException extends IllegalMonitorStateException {
    /** Makes one with a message. */
    public LockOwnershipLostException(String message) {
        super(message);
    }
}
