package io.filbert.server.cli.shared;

import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Lays out rows for a terminal. */
public final class Table {
    private static final int MAX_NAME_CHARS = 48;
    private static final String LEFT = "<";

    private Table() {}

    /** The headings are separated by spaces. The first column is aligned left, and so are those whose heading begins with {@code <}. */
    public static List<String> of(String headings, Stream<List<String>> body) {
        List<String> marked = List.of(headings.split(" ", -1));
        List<List<String>> rows = Stream.concat(
                        Stream.of(marked.stream()
                                .map(heading -> heading.replace(LEFT, ""))
                                .toList()),
                        body)
                .toList();
        int[] widths = new int[marked.size()];
        Arrays.setAll(
                widths,
                column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0));
        return rows.stream()
                .map(row -> {
                    StringJoiner line = new StringJoiner("  ");
                    for (int i = 0; i < widths.length; i++) {
                        String padding = " ".repeat(widths[i] - row.get(i).length());
                        line.add(
                                i == 0 || marked.get(i).startsWith(LEFT) ? row.get(i) + padding : padding + row.get(i));
                    }
                    return line.toString().stripTrailing();
                })
                .toList();
    }

    public static String shortened(String name) {
        return name.codePointCount(0, name.length()) <= MAX_NAME_CHARS
                ? name
                : name.substring(0, name.offsetByCodePoints(0, MAX_NAME_CHARS - 3)) + "...";
    }

    /** Serialized keys of one class begin alike, so the end is kept too. */
    public static String shortenedKey(String key) {
        return key.codePointCount(0, key.length()) <= 3 * MAX_NAME_CHARS
                ? key
                : key.substring(0, key.offsetByCodePoints(0, 2 * MAX_NAME_CHARS)) + "..."
                        + key.substring(key.offsetByCodePoints(key.length(), 3 - MAX_NAME_CHARS));
    }
}
