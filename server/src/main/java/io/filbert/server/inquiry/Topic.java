package io.filbert.server.inquiry;

import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One kind of question. Its methods are called on the inquiries' thread, and must not block for long.
 *
 * @param <A> a member's answer, which goes between members as {@code Encoder} writes it
 */
interface Topic<A> {
    /**
     * How it is asked over HTTP.
     *
     * @param seconds for how long it watches the requests by default; 0 if it never does
     * @param limit the default for {@link Question#limit}
     */
    record Route(String path, boolean changes, int seconds, int limit, int maxLimit) {
        /** For a report that has a row for each member. */
        Route(String path, boolean changes) {
            this(path, changes, 0, 1, 1);
        }
    }

    /**
     * What has come of asking every member.
     *
     * @param answers by address, oldest member first
     * @param unanswered by address, the reason
     */
    record Round<A>(Question question, String self, Map<String, A> answers, Map<String, String> unanswered) {}

    Route route();

    Class<A> answerType();

    /** This member's part. It may throw {@link IllegalStateException} to refuse. */
    CompletableFuture<A> answer(Question question);

    JsonObject report(Round<A> round, Viewer viewer);
}
