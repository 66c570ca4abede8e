package io.filbert.memory;

import java.util.Locale;

/** Units in bytes, and their form in messages. */
final class Units {
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;
    static final int HUGE_PAGE_BYTES = 2 * MIB;

    private static final String[] UNITS = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    private Units() {}

    static long roundUp(long bytes, long powerOfTwo) {
        return (bytes + powerOfTwo - 1) & -powerOfTwo;
    }

    static long roundDown(long bytes, long powerOfTwo) {
        return bytes & -powerOfTwo;
    }

    static String format(long bytes) {
        int unit = bytes <= 0 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        long unitBytes = 1L << (10 * unit);
        return bytes % unitBytes == 0
                ? bytes / unitBytes + " " + UNITS[unit]
                : String.format(Locale.ROOT, "%.1f %s", (double) bytes / unitBytes, UNITS[unit]);
    }
}
