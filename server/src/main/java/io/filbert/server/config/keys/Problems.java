package io.filbert.server.config.keys;

import io.filbert.server.config.ConfigException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.Node;

/** Collects the mistakes and warnings of one file, so that all are reported at once, in the file's order. */
public final class Problems {
    private static final int MAX_LINE_CHARS = 600;

    private final String fileName;
    private final List<Problem> problems = new ArrayList<>();
    private final List<Problem> ignoredKeys = new ArrayList<>();

    /**
     * Where a setting came from.
     *
     * @param source a file, a variable or a property; empty for the main file
     * @param line counted from 1; 0 outside a file
     */
    public record Place(String source, int line, String key) {
        public static Place of(Node node, String key) {
            return node.getStartMark()
                    .map(mark -> new Place(mark.getName(), mark.getLine() + 1, key))
                    .orElse(new Place("", 1, key));
        }

        public Place child(Node node, String name) {
            return of(node, key.isEmpty() ? name : key + "." + name);
        }
    }

    private record Problem(Place place, boolean error, String message) {}

    public Problems(String fileName) {
        this.fileName = fileName;
    }

    public void error(Place place, String message) {
        problems.add(new Problem(place, true, message));
    }

    public void warn(Place place, String message) {
        problems.add(new Problem(place, false, message));
    }

    /** A warning that is shown beside errors too, since none of them can have caused it. */
    public void ignoreKey(Place place, String message) {
        warn(place, message);
        ignoredKeys.add(new Problem(place, false, message));
    }

    boolean hasErrorUnder(String section) {
        return problems.stream()
                .anyMatch(problem -> problem.error() && problem.place().key().startsWith(section + "."));
    }

    /** Returns the warnings, or throws if there is any error. */
    public List<String> warningsOrThrow() {
        List<String> errors = lines(true);
        if (!errors.isEmpty()) {
            throw new ConfigException(Stream.concat(
                            errors.stream(), ignoredKeys.stream().map(ignored -> "warning: " + format(ignored)))
                    .collect(Collectors.joining("\n")));
        }
        return lines(false);
    }

    private List<String> lines(boolean errors) {
        return problems.stream()
                .filter(problem -> problem.error() == errors)
                .sorted(Comparator.comparing(
                                (Problem problem) -> problem.place().line() > 0)
                        .thenComparing(problem -> sourceOf(problem.place()))
                        .thenComparingInt(problem -> problem.place().line()))
                .map(this::format)
                .toList();
    }

    private String format(Problem problem) {
        Place place = problem.place();
        String text = (place.key().isEmpty() ? "" : place.key() + ": ") + problem.message();
        if (text.length() > MAX_LINE_CHARS) {
            text = text.substring(0, MAX_LINE_CHARS) + "...";
        }
        // Keys and values are the user's text, and must not start a new line or steer a terminal.
        return (sourceOf(place) + (place.line() == 0 ? "" : ":" + place.line()) + ": " + text)
                .replaceAll("\\p{Cc}", "?");
    }

    private String sourceOf(Place place) {
        return place.source().isEmpty() ? fileName : place.source();
    }
}
