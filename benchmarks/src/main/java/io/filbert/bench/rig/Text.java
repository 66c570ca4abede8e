package io.filbert.bench.rig;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks figures out of what other programs print. One that is missing is an error, never a zero. */
final class Text {
    private Text() {}

    /** The first group of the first match. */
    static String find(String text, String regex) throws IOException {
        Matcher matcher = Pattern.compile(regex, Pattern.MULTILINE).matcher(text);
        if (!matcher.find()) {
            throw new IOException("no match for " + regex + " in: " + text.substring(0, Math.min(text.length(), 500)));
        }
        return matcher.group(1);
    }

    static long number(String text, String regex) throws IOException {
        return Long.parseLong(find(text, regex));
    }
}
