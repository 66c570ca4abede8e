package io.filbert.server.importer;

import org.jspecify.annotations.Nullable;

/** Ends an import, with a message for its user. */
public final class ImportException extends RuntimeException {
    /** Whether waiting may help, as when a cluster is out of reach. */
    final boolean mayPass;

    ImportException(String message) {
        this(message, null, false);
    }

    ImportException(String message, @Nullable Throwable cause, boolean mayPass) {
        super(message, cause);
        this.mayPass = mayPass;
    }
}
