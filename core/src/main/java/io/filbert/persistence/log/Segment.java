package io.filbert.persistence.log;

import java.util.Locale;
import java.util.regex.Pattern;

/** One file of the log. The byte at offset n has the address {@code start + n}. Its header's {@code first} is the start. */
final class Segment {
    private static final Pattern NAME = Pattern.compile("[0-3][0-9a-f]{15}\\.log");

    final long start;

    /** The file's size. It is often more than its frames take. */
    volatile long bytes;

    /** Such a file is never deleted or recycled. */
    volatile boolean damaged;

    Segment(long start, long bytes) {
        this.start = start;
        this.bytes = bytes;
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static long startOf(String name) {
        return Long.parseLong(name, 0, 16, 16);
    }

    String name() {
        return String.format(Locale.ROOT, "%016x.log", start);
    }
}
