package io.filbert.query.value;

import java.sql.Time;
import java.sql.Timestamp;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;

/** Treats a {@link Date} as its instant. Its subclasses in {@code java.sql} do not, in {@code equals}. */
@SuppressWarnings("JavaUtilDate")
final class Dates {
    private static final String FORMAT = "EEE MMM dd HH:mm:ss zzz yyyy";
    private static final int NANOS_PER_MILLI = 1_000_000;

    private Dates() {}

    static int compare(Date first, Date second) {
        int order = Long.compare(first.getTime(), second.getTime());
        return order != 0 ? order : Integer.compare(nanosOfMilli(first), nanosOfMilli(second));
    }

    /** Reads what the {@code toString} of any of the four classes writes. */
    static Date parse(String text) throws ParseException {
        if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
            return new SimpleDateFormat(FORMAT, Locale.US).parse(text);
        } else if (!text.contains("-")) {
            return Time.valueOf(text);
        }
        return text.contains(":") ? Timestamp.valueOf(text) : java.sql.Date.valueOf(text);
    }

    private static int nanosOfMilli(Date date) {
        return date instanceof Timestamp stamp ? stamp.getNanos() % NANOS_PER_MILLI : 0;
    }
}
