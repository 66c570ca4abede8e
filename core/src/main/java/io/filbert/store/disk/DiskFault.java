package io.filbert.store.disk;

/** An entry on disk could not be read. Nothing has changed. */
public final class DiskFault extends RuntimeException {

    /** Whether another try may succeed: too much was being read at once, or a replica has not answered. */
    public final boolean overloaded;

    DiskFault(String message, boolean overloaded) {
        super(message, null, false, false);
        this.overloaded = overloaded;
    }
}
