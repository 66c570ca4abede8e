package io.filbert.server.cli;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Keeps other people's text from steering a terminal. */
final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Terminal() {}

    /** JSON has to escape only the first 32 control characters. */
    static String escapeInJson(String json) {
        return CONTROL.matcher(json)
                .replaceAll(control -> "\\\\" + "u"
                        + HexFormat.of().toHexDigits(control.group().charAt(0)));
    }

    static String escape(String text) {
        return CONTROL.matcher(text)
                .replaceAll(control -> "\\\\x"
                        + HexFormat.of().toHexDigits((byte) control.group().charAt(0)));
    }
}
