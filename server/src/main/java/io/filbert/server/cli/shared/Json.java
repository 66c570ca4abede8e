package io.filbert.server.cli.shared;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.server.config.Sizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One object of a member's JSON answer. Its text comes back safe to print. */
public record Json(Map<?, ?> fields) {
    public static Json parse(String text) throws IOException {
        return new Json(JSON.std.mapFrom(text));
    }

    /** On one line, and safe to print. */
    public static String write(@Nullable Object value) {
        try {
            return Terminal.escapeInJson(
                    JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With a decimal only where it matters. */
    public String rate(String name) {
        double rate = ((Number) requireNonNull(fields.get(name))).doubleValue();
        return String.format(Locale.ROOT, rate > 0 && rate < 10 ? "%.1f" : "%,.0f", rate);
    }

    /** Of a number of milliseconds. */
    public String duration(String name) {
        long millis = number(name);
        if (millis < 10_000) {
            return millis + " ms";
        }
        return millis < 120_000
                ? millis / 1000 + " s"
                : millis < 7_200_000 ? millis / 60_000 + " min" : millis / 3_600_000 + " h";
    }

    public Stream<String> texts(String name) {
        return list(name).stream().map(item -> Terminal.escape(String.valueOf(item)));
    }

    public long number(String name) {
        return ((Number) requireNonNull(fields.get(name))).longValue();
    }

    public String count(String name) {
        return String.format(Locale.ROOT, "%,d", number(name));
    }

    public String size(String name) {
        return Sizes.rounded(number(name));
    }

    public String text(String name) {
        return Terminal.escape(String.valueOf(fields.get(name)));
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    public boolean is(String name) {
        return Boolean.TRUE.equals(fields.get(name));
    }

    public Json object(String name) {
        return new Json((Map<?, ?>) requireNonNull(fields.get(name)));
    }

    public List<?> list(String name) {
        return (List<?>) requireNonNull(fields.get(name));
    }

    public Stream<Json> objects(String name) {
        return list(name).stream().map(item -> new Json((Map<?, ?>) item));
    }
}
