package io.filbert.query.read;

/** Ends the reading of an entry that needs {@link UserCode}, where that may not run. Never leaves the query packages. */
public final class NeedsUserCode extends RuntimeException {
    NeedsUserCode() {
        super(null, null, false, false);
    }
}
