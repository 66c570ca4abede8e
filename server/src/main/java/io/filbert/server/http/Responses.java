package io.filbert.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;

/** Builds whole responses. Their bodies are heap arrays, so one that is never sent needs no release. */
final class Responses {
    private static final String TEXT = "text/plain; charset=utf-8";

    private Responses() {}

    static FullHttpResponse empty(HttpResponseStatus status) {
        return of(status, TEXT, new byte[0]);
    }

    static FullHttpResponse text(HttpResponseStatus status, String line) {
        return of(status, TEXT, (line + "\n").getBytes(UTF_8));
    }

    static FullHttpResponse json(String json) {
        return of(HttpResponseStatus.OK, "application/json", json.getBytes(UTF_8));
    }

    static FullHttpResponse of(HttpResponseStatus status, String contentType, byte[] body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'")
                .set("x-content-type-options", "nosniff"); // Map names must never be taken for HTML.
        return response;
    }
}
