package io.filbert.server.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a route other than health answers. The body is made by one thread at a time, which is no worker.
 *
 * @param change what an administrator's PUT does with its query's parameters, without blocking; it refuses them with
 *     {@link IllegalArgumentException} or {@link IllegalStateException}
 */
public record HttpPage(
        String contentType, Supplier<byte[]> body, @Nullable Consumer<Map<String, String>> change) {
    private static final String UTF_8_TEXT = "; charset=utf-8";

    HttpPage(String contentType, Supplier<byte[]> body) {
        this(contentType, body, null);
    }

    /** A report that a PUT can change. */
    public static HttpPage json(Supplier<byte[]> body, Consumer<Map<String, String>> change) {
        return new HttpPage("application/json", body, change);
    }

    /** All such routes, by their paths. */
    public static Map<String, HttpPage> all(
            Supplier<byte[]> metrics,
            Supplier<byte[]> status,
            HttpPage capacity,
            HttpPage recover,
            HttpPage upgrade,
            HttpPage leave) {
        return Map.ofEntries(
                Map.entry("/metrics", new HttpPage("text/plain; version=0.0.4" + UTF_8_TEXT, metrics)),
                Map.entry("/status.json", new HttpPage("application/json", status)),
                Map.entry("/capacity", capacity),
                Map.entry("/recover", recover),
                Map.entry("/upgrade", upgrade),
                Map.entry("/leave", leave),
                Map.entry("/", resource("status.html", "text/html")),
                Map.entry("/status.css", resource("status.css", "text/css")),
                Map.entry("/status.js", resource("status.js", "text/javascript")),
                Map.entry("/inquiries.js", resource("inquiries.js", "text/javascript")),
                Map.entry("/icon.svg", resource("icon.svg", "image/svg+xml")));
    }

    private static HttpPage resource(String name, String type) {
        return new HttpPage(type + UTF_8_TEXT, () -> {
            try (InputStream in = requireNonNull(HttpPage.class.getResourceAsStream(name), name)) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
