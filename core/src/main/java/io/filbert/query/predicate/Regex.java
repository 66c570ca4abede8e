package io.filbert.query.predicate;

import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.IndexRow;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.ValueKind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A regular expression of Java's, which has to match the whole string.
 *
 * <p>A linear-time engine was turned down, since it would answer differently from Hazelcast. Instead the text counts how
 * often it is asked. A pattern such as {@code (|)(|)(|)...} backtracks without reading a character, so an empty
 * lookahead, which asks for the text's length, is put wherever matching can branch.
 */
final class Regex extends TextCondition {
    private static final String TICK = "(?=)";
    private static final int MAX_REPEAT_DIGITS = 4;
    private static final int WORK_PER_STEP = 4;

    private static final Pattern QUOTED = Pattern.compile("\\\\Q(.*?)(?:\\\\E|\\z)|\\\\.", Pattern.DOTALL);

    /** An escape with its argument. */
    private static final String ESCAPE = "\\\\(?:[pPxN]\\{[^}]*}|b\\{g}|c.|.)";

    private static final Pattern TOKEN = Pattern.compile(
            "(?<escape>" + ESCAPE + ")|(?<open>\\[\\^?]?)|\\(\\?(?<flags>[a-zA-Z-]*)[:)]|\\(\\?"
                    + "|(?<repeat>(?:[*+?]|\\{(?<least>\\d+),?\\d*})[?+]?)|.",
            Pattern.DOTALL);

    private static final Pattern CLASS_TOKEN = Pattern.compile(ESCAPE + "|\\[\\^?]?|.", Pattern.DOTALL);

    private final Pattern compiled;

    /** The text of one match. */
    private final class Counted implements CharSequence {
        private final Cell cell;
        private long stepsLeft;

        Counted(Cell cell, long maxSteps) {
            this.cell = cell;
            stepsLeft = maxSteps;
        }

        @Override
        public int length() {
            step();
            return cell.textLength;
        }

        @Override
        public char charAt(int index) {
            step();
            return cell.text[index];
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return new String(cell.text, start, end - start);
        }

        @Override
        public String toString() {
            return new String(cell.text, 0, cell.textLength);
        }

        private void step() {
            if (--stepsLeft < 0) {
                throw runaway(pattern);
            }
        }
    }

    Regex(AttributePath path, String pattern) {
        super(path, pattern);
        try {
            compiled =
                    Pattern.compile(withTicks(Pattern.compile(unquoted(pattern)).pattern()));
        } catch (PatternSyntaxException e) {
            throw Errors.invalid(
                    "The regular expression " + Errors.quote(pattern) + " is malformed: " + e.getDescription());
        }
    }

    @Override
    boolean matches(Cell text, long maxSteps, EntryReader reader) {
        Counted counted = new Counted(text, maxSteps);
        try {
            boolean matches =
                    compiled.matcher(counted).useTransparentBounds(true).matches();
            reader.spend(WORK_PER_STEP * (maxSteps - counted.stepsLeft));
            return matches;
        } catch (StackOverflowError e) {
            throw runaway(pattern);
        }
    }

    @Override
    public int spanCount() {
        return 0;
    }

    @Override
    public List<IndexRow.Span> spans(ValueKind kind) {
        return List.of(IndexRow.Span.between(kind, null, null));
    }

    /** Java replaces quoted text by escapes before it reads a pattern, so the same has to happen here. */
    private static String unquoted(String pattern) {
        return QUOTED.matcher(pattern)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1) == null
                                ? match.group()
                                : match.group(1)
                                        .replaceAll("\\p{Punct}", "\\\\$0")
                                        .replaceAll("\\d", "\\\\x3$0")));
    }

    private static String withTicks(String pattern) {
        StringBuilder result = new StringBuilder();
        Matcher token = TOKEN.matcher(pattern);
        for (int at = 0; token.find(at); ) {
            int end = token.group("open") == null ? token.end() : endOfClass(pattern, token.end());
            String text = pattern.substring(at, end);
            String flags = token.group("flags");
            String least = token.group("least");
            if ((flags != null && flags.contains("x")) || (least != null && least.length() > MAX_REPEAT_DIGITS)) {
                throw Errors.invalid("A regular expression may neither use the flag x nor demand more than 9999 "
                        + "repetitions, as " + Errors.quote(pattern) + " does");
            }
            result.append(text.equals("|") || text.equals(")") ? TICK : "").append(text);
            result.append(token.group("repeat") != null ? TICK : "");
            at = end;
        }
        return result.toString();
    }

    private static int endOfClass(String pattern, int from) {
        Matcher token = CLASS_TOKEN.matcher(pattern);
        int at = from;
        for (int depth = 1; depth > 0 && token.find(at); at = token.end()) {
            depth += pattern.charAt(at) == '[' ? 1 : pattern.charAt(at) == ']' ? -1 : 0;
        }
        return at;
    }
}
