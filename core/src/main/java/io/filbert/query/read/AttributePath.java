package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.map.index.IndexSpec;
import io.filbert.query.value.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A parsed attribute, such as {@code this}, {@code __key.region} or {@code orders[any].lines[0].price}. */
public final class AttributePath {
    static final int MAX_STEPS = 64;

    private static final Pattern STEP = Pattern.compile("(?:^|\\.)([^.\\[\\]]+)|\\[(any|\\d{1,9})]");

    /** The key and the value themselves, which are not looked into even if they are JSON. */
    public static final AttributePath KEY = new AttributePath("__key", true, "", false, true);

    public static final AttributePath VALUE = new AttributePath("this", false, "", false, true);

    /** As an index knows it. */
    public final String text;

    final boolean isOfKey;

    /** The part that lies within the key or value. */
    final String inner;

    final boolean hasExtractor;
    public final boolean isOpaque;

    /** None if it has an extractor. */
    public final Step[] steps;

    /** Records may have a field whose own name has dots or brackets. Null for a single step. */
    final @Nullable Step undivided;

    /** A field's name, an index, or {@code [any]}. */
    public static final class Step {
        static final int NAME = -1;
        static final int ANY = -2;

        final int index;
        final String name;
        final byte[] utf8;

        // Where it was last found. Threads race for these, which does no harm.
        CompactReader.@Nullable Place compactPlace;
        int portableField;

        private Step(int index, String name) {
            this.index = index;
            this.name = name;
            utf8 = name.getBytes(UTF_8);
        }
    }

    private AttributePath(String text, boolean isOfKey, String inner, boolean hasExtractor, boolean isOpaque) {
        this.text = text;
        this.isOfKey = isOfKey;
        this.inner = inner;
        this.hasExtractor = hasExtractor;
        this.isOpaque = isOpaque;
        steps = hasExtractor ? new Step[0] : stepsOf(inner);
        undivided = steps.length > 1 ? new Step(Step.NAME, inner) : null;
    }

    public static AttributePath parse(@Nullable String given, Predicate<String> hasExtractor) {
        if (given == null || given.isBlank() || given.endsWith(".") || given.length() > IndexSpec.MAX_ATTRIBUTE_CHARS) {
            throw Errors.invalid("An attribute has 1 to " + IndexSpec.MAX_ATTRIBUTE_CHARS
                    + " characters and does not end in a dot, unlike " + Errors.quote(given));
        }
        String text = given.startsWith("this.") ? given.substring("this.".length()) : given;
        if (text.equals("this") || text.equals("__key")) {
            return new AttributePath(text, text.equals("__key"), "", false, false);
        }
        boolean isOfKey = text.startsWith("__key.");
        String inner = isOfKey ? text.substring("__key.".length()) : text;
        int argument = inner.lastIndexOf('[');
        String name = argument > 0 && inner.endsWith("]") ? inner.substring(0, argument) : inner;
        return new AttributePath(text, isOfKey, inner, hasExtractor.test(name), false);
    }

    public boolean mayHaveSeveralValues() {
        return hasExtractor || inner.contains("[any]");
    }

    private static Step[] stepsOf(String path) {
        if (!path.isEmpty() && path.indexOf('.') < 0 && path.indexOf('[') < 0 && path.indexOf(']') < 0) {
            return new Step[] {new Step(Step.NAME, path)};
        }
        List<Step> steps = new ArrayList<>();
        Matcher matcher = STEP.matcher(path).useAnchoringBounds(false);
        for (int at = 0; at < path.length(); at = matcher.end()) {
            if (!matcher.region(at, path.length()).lookingAt() || steps.size() == MAX_STEPS) {
                throw Errors.invalid("The attribute " + Errors.quote(path) + " is malformed, or has more than "
                        + MAX_STEPS + " steps");
            }
            String index = matcher.group(2);
            steps.add(
                    index == null
                            ? new Step(Step.NAME, matcher.group(1))
                            : new Step(index.equals("any") ? Step.ANY : Integer.parseInt(index), index));
        }
        return steps.toArray(Step[]::new);
    }
}
