package io.filbert.server.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as people write them. Every unit is a step of 1024, as in Hazelcast. */
public final class Sizes {
    public static final long MIB = 1L << 20;
    public static final long TIB = 1L << 40;

    private static final Pattern SIZE = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,20})?)\\h*([a-z]*)");
    private static final List<String> SYMBOLS = List.of("B", "KiB", "MiB", "GiB", "TiB");
    private static final List<String> SPELLINGS =
            List.of("|b|bytes?", "ki?b?|kilobytes?", "mi?b?|megabytes?", "gi?b?|gigabytes?", "ti?b?|terabytes?");

    private Sizes() {}

    /** Reads {@code 4 GB}, {@code 4G}, {@code 1.5 GiB}, {@code 4 GIGABYTES} or a number of bytes. */
    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (size.matches()) {
            for (int step = 0; step < SPELLINGS.size(); step++) {
                if (size.group(2).matches(SPELLINGS.get(step))) {
                    return new BigDecimal(size.group(1))
                            .multiply(BigDecimal.valueOf(1L << (10 * step)))
                            .toBigInteger()
                            .min(BigInteger.valueOf(Long.MAX_VALUE))
                            .longValue();
                }
            }
        }
        throw new BadValue("'" + text + "' is not a size; write one such as 512 MB, 1.5 GiB or 4G");
    }

    /** The size in the largest unit that loses nothing. */
    public static String exact(long bytes) {
        int step = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, SYMBOLS.size() - 1);
        return (bytes >> (10 * step)) + " " + SYMBOLS.get(step);
    }

    /** The size to one decimal place, rounded down. */
    public static String rounded(long bytes) {
        int step = Math.min((63 - Long.numberOfLeadingZeros(bytes | 1)) / 10, SYMBOLS.size() - 1);
        BigDecimal value =
                BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(1L << (10 * step)), 1, RoundingMode.DOWN);
        return value.stripTrailingZeros().toPlainString() + " " + SYMBOLS.get(step);
    }
}
