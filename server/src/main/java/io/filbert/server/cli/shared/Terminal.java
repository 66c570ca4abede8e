package io.filbert.server.cli.shared;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps other people's text from steering a terminal. */
public final class Terminal {
    /** With the marks that turn the rest of a line around. */
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

    private static final Path STANDARD_OUTPUT = Path.of("/proc/self/fd/1");

    private Terminal() {}

    /** {@code System.console()} cannot tell, since it is null under {@code xargs} too, where only the input is no terminal. */
    public static boolean mayBeStandardOutput() {
        try {
            return Files.readSymbolicLink(STANDARD_OUTPUT).toString().matches("/dev/(pts/|tty|console).*");
        } catch (IOException unknown) {
            return true;
        }
    }

    /** JSON has to escape only the first 32 control characters. */
    public static String escapeInJson(String json) {
        return CONTROL.matcher(json)
                .replaceAll(control -> "\\\\" + "u"
                        + HexFormat.of().toHexDigits(control.group().charAt(0)));
    }

    public static String escape(String text) {
        return CONTROL.matcher(text).replaceAll(control -> {
            char c = control.group().charAt(0);
            return Matcher.quoteReplacement(
                    c > 0xff
                            ? escapeInJson(control.group())
                            : "\\x" + HexFormat.of().toHexDigits((byte) c));
        });
    }
}
