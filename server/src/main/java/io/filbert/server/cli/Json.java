package io.filbert.server.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.server.config.Sizes;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** One object of a member's JSON answer. Its text comes back safe to print. */
record Json(Map<?, ?> fields) {
    static Json parse(String text) throws IOException {
        return new Json(JSON.std.mapFrom(text));
    }

    long number(String name) {
        return ((Number) requireNonNull(fields.get(name))).longValue();
    }

    String count(String name) {
        return String.format(Locale.ROOT, "%,d", number(name));
    }

    String size(String name) {
        return Sizes.rounded(number(name));
    }

    String text(String name) {
        return Terminal.escape(String.valueOf(fields.get(name)));
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    boolean is(String name) {
        return Boolean.TRUE.equals(fields.get(name));
    }

    Json object(String name) {
        return new Json((Map<?, ?>) requireNonNull(fields.get(name)));
    }

    List<?> list(String name) {
        return (List<?>) requireNonNull(fields.get(name));
    }

    Stream<Json> objects(String name) {
        return list(name).stream().map(item -> new Json((Map<?, ?>) item));
    }
}
