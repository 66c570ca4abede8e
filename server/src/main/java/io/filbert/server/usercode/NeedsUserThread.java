package io.filbert.server.usercode;

/** Says that work which was tried on a worker needs user code, and has to be begun again on one of its threads. */
public final class NeedsUserThread extends RuntimeException {
    NeedsUserThread() {
        super("user code was needed on a worker", null, false, false);
    }
}
