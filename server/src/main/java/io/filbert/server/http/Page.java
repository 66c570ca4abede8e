package io.filbert.server.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Supplier;

/** What a route other than health answers. The body is made by one thread at a time, which is no worker. */
public record Page(String contentType, Supplier<byte[]> body) {
    private static final String UTF_8_TEXT = "; charset=utf-8";

    /** All such routes, by their paths. */
    public static Map<String, Page> all(Supplier<byte[]> metrics, Supplier<byte[]> status) {
        return Map.of(
                "/metrics", new Page("text/plain; version=0.0.4" + UTF_8_TEXT, metrics),
                "/status.json", new Page("application/json", status),
                "/", resource("status.html", "text/html"),
                "/status.css", resource("status.css", "text/css"),
                "/status.js", resource("status.js", "text/javascript"),
                "/icon.svg", resource("icon.svg", "image/svg+xml"));
    }

    private static Page resource(String name, String type) {
        return new Page(type + UTF_8_TEXT, () -> {
            try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
