package io.filbert.query.predicate;

import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.IndexRow;
import io.filbert.query.value.Cell;
import io.filbert.query.value.ValueKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** {@code LIKE} and {@code ILIKE}. A backslash is special only before a wildcard. */
final class Like extends TextCondition {
    private static final int ANY_TEXT = -1;
    private static final int ANY_CHAR = -2;

    private final boolean ignoresCase;

    /** Code points and wildcards. */
    private final int[] parts;

    /** What comes before the first wildcard. */
    private final String prefix;

    Like(AttributePath path, String pattern, boolean ignoresCase) {
        super(path, pattern);
        this.ignoresCase = ignoresCase;
        int[] points = pattern.codePoints().toArray();
        IntStream.Builder builder = IntStream.builder();
        for (int i = 0; i < points.length; i++) {
            if (points[i] == '\\' && i + 1 < points.length && (points[i + 1] == '%' || points[i + 1] == '_')) {
                builder.add(points[++i]);
            } else {
                builder.add(points[i] == '%' ? ANY_TEXT : points[i] == '_' ? ANY_CHAR : fold(points[i]));
            }
        }
        parts = builder.build().toArray();
        prefix = new String(parts, 0, (int)
                Arrays.stream(parts).takeWhile(part -> part >= 0).count());
    }

    /** After a mismatch only the latest {@code %} has to take more, so this is at worst quadratic. */
    @Override
    boolean matches(Cell text, long maxSteps, EntryReader reader) {
        int length = text.textLength;
        int part = 0;
        int at = 0;
        int retryPart = -1;
        int retryAt = 0;
        long steps = 0;
        while (at < length && retryPart != parts.length) {
            if (++steps > maxSteps) {
                throw runaway(pattern);
            }
            int point = Character.codePointAt(text.text, at, length);
            if (part < parts.length && parts[part] == ANY_TEXT) {
                retryPart = ++part;
                retryAt = at;
            } else if (part < parts.length && (parts[part] == ANY_CHAR || parts[part] == fold(point))) {
                part++;
                at += Character.charCount(point);
            } else if (retryPart >= 0) {
                retryAt += Character.charCount(Character.codePointAt(text.text, retryAt, length));
                part = retryPart;
                at = retryAt;
            } else {
                reader.spend(steps);
                return false;
            }
        }
        while (part < parts.length && parts[part] == ANY_TEXT) {
            part++;
        }
        reader.spend(steps + part);
        return part == parts.length;
    }

    @Override
    public int spanCount() {
        return ignoresCase || prefix.isEmpty() ? 0 : 1;
    }

    @Override
    public List<IndexRow.Span> spans(ValueKind kind) {
        if (kind == ValueKind.NULL) {
            return List.of();
        }
        checkIsText(kind);
        return List.of(IndexRow.Span.startingWith(prefix));
    }

    private int fold(int point) {
        return ignoresCase ? Character.toLowerCase(Character.toUpperCase(point)) : point;
    }
}
