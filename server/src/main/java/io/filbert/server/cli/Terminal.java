package io.filbert.server.cli;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Keeps other people's text from steering a terminal. */
final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Terminal() {}

    static String escape(String text) {
        return CONTROL.matcher(text)
                .replaceAll(control -> "\\\\x"
                        + HexFormat.of().toHexDigits((byte) control.group().charAt(0)));
    }
}
