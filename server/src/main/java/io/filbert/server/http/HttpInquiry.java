package io.filbert.server.http;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A route whose answer has to be gathered first.
 *
 * @param changes whether it takes an administrator's PUT, and nothing else
 */
public record HttpInquiry(boolean changes, Handler handler) {
    /** Called on a worker, so it must not block. */
    public interface Handler {
        /**
         * Returns JSON, within the time that an exchange has. It refuses with {@link IllegalArgumentException} or, if it may
         * work later, with {@link IllegalStateException}.
         */
        CompletableFuture<byte[]> ask(Map<String, String> parameters, Viewer viewer);
    }
}
