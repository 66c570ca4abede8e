package io.filbert.server.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Collects the mistakes and warnings of one file, so that all are reported at once, in the file's order. */
final class Problems {
    private static final int MAX_LINE_CHARS = 600;

    private final String fileName;
    private final List<Problem> problems = new ArrayList<>();

    /**
     * Where a setting came from.
     *
     * @param line counted from 1; 0 for a system property
     */
    record Place(int line, String key) {
        Place child(int childLine, String name) {
            return new Place(childLine, key.isEmpty() ? name : key + "." + name);
        }
    }

    private record Problem(Place place, boolean error, String message) {}

    Problems(String fileName) {
        this.fileName = fileName;
    }

    void error(Place place, String message) {
        problems.add(new Problem(place, true, message));
    }

    void warn(Place place, String message) {
        problems.add(new Problem(place, false, message));
    }

    /** Returns the warnings, or throws if there is any error. */
    List<String> warningsOrThrow() {
        List<String> errors = lines(true);
        if (!errors.isEmpty()) {
            throw new ConfigException(String.join("\n", errors));
        }
        return lines(false);
    }

    private List<String> lines(boolean errors) {
        return problems.stream()
                .filter(problem -> problem.error() == errors)
                .sorted(Comparator.comparingInt(problem -> problem.place().line()))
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
        return (place.line() == 0 ? "" : fileName + ":" + place.line() + ": ") + text.replaceAll("\\p{Cc}", "?");
    }
}
