package io.filbert.query;

/** Ends the reading of an entry that needs {@link UserCode}, where that may not run. Never leaves this package. */
final class NeedsUserCode extends RuntimeException {
    NeedsUserCode() {
        super(null, null, false, false);
    }
}
