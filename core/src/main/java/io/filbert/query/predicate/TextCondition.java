package io.filbert.query.predicate;

import io.filbert.protocol.RequestException;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.ValueKind;

/** A pattern. Matching one value is bounded, so that none can hold up a shard. */
abstract class TextCondition extends Criterion {
    static final int MAX_PATTERN_CHARS = 4096;

    private static final int BASE_STEPS = 1 << 20;
    private static final int STEPS_PER_CHAR = 16;

    final String pattern;

    TextCondition(AttributePath path, String pattern) {
        super(path, false);
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw Errors.invalid("A pattern may have " + MAX_PATTERN_CHARS + " characters");
        }
        this.pattern = pattern;
    }

    abstract boolean matches(Cell text, long maxSteps, EntryReader reader);

    @Override
    final boolean holdsFor(Cell value, EntryReader reader) {
        if (value.kind == ValueKind.NULL) {
            return false;
        }
        checkIsText(value.kind);
        return matches(value, BASE_STEPS + (long) STEPS_PER_CHAR * value.textLength, reader);
    }

    final void checkIsText(ValueKind kind) {
        if (kind != ValueKind.TEXT) {
            throw Errors.wrongType("A pattern needs a string, but the attribute " + Errors.quote(path.text)
                    + " is of the kind '" + kind.label() + "'");
        }
    }

    static RequestException runaway(String pattern) {
        return Errors.query("The pattern " + Errors.quote(pattern) + " takes too long on a value: the limit is "
                + BASE_STEPS + " steps and " + STEPS_PER_CHAR + " for each character, within the thread's stack");
    }
}
