package io.filbert.query;

import io.filbert.protocol.RequestException;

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

    abstract boolean matches(Cell text, long maxSteps, Reading reading);

    @Override
    final boolean holdsFor(Cell value, Reading reading) {
        if (value.family == Family.NULL) {
            return false;
        }
        checkIsText(value.family);
        return matches(value, BASE_STEPS + (long) STEPS_PER_CHAR * value.textLength, reading);
    }

    final void checkIsText(Family family) {
        if (family != Family.TEXT) {
            throw Errors.wrongType("A pattern needs a string, but the attribute " + Errors.quote(path.text)
                    + " is of the kind '" + family.label() + "'");
        }
    }

    static RequestException runaway(String pattern) {
        return Errors.query("The pattern " + Errors.quote(pattern) + " takes too long on a value: the limit is "
                + BASE_STEPS + " steps and " + STEPS_PER_CHAR + " for each character, within the thread's stack");
    }
}
