package io.filbert.server.structure.cache;

import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.usercode.CacheCode;
import java.util.concurrent.TimeUnit;

/**
 * What an expiry policy answers: how long an entry lives after it is created, read or updated. Each is in milliseconds, or one
 * of the two constants. With 0 the entry expires at once.
 *
 * <p>{@code setExpiryPolicy} leaves a policy on one entry, as a note of 43 bits. A duration takes 21 of them. So one that is
 * above 262 seconds is rounded up to seconds, above 3 days to minutes, and above 182 days to hours.
 *
 * <pre>
 * note:     | 1 | access | update |
 * duration: | 0 for unchanged, the unit's number from 1, or 7 for eternal: 3 | amount: 18 |
 * </pre>
 */
record Expiry(long creation, long access, long update) {
    static final long UNCHANGED = CacheCode.UNCHANGED;
    static final long ETERNAL = Long.MAX_VALUE;

    /** Anything longer is eternal. */
    static final long MAX_MILLIS = TimeUnit.DAYS.toMillis(25 * 365);

    static final Expiry NEVER = new Expiry(ETERNAL, UNCHANGED, UNCHANGED);

    private static final int AMOUNT_BITS = 18;
    private static final int DURATION_BITS = AMOUNT_BITS + 3;
    private static final long ETERNAL_UNIT = 7;
    private static final long[] UNIT_MILLIS = {1, 1000, 60_000, 3_600_000};

    Expiry {
        creation = creation < 0 || creation > MAX_MILLIS ? ETERNAL : creation;
        access = access > MAX_MILLIS ? ETERNAL : access;
        update = update > MAX_MILLIS ? ETERNAL : update;
    }

    static Expiry of(PolicyType type, long millis) {
        return switch (type) {
            case CREATED -> new Expiry(millis, UNCHANGED, UNCHANGED);
            case MODIFIED -> new Expiry(millis, UNCHANGED, millis);
            case ACCESSED -> new Expiry(millis, millis, UNCHANGED);
            case TOUCHED -> new Expiry(millis, millis, millis);
            case ETERNAL -> NEVER;
        };
    }

    /** Whether an entry's time-to-live is a note. One that was loaded in a batch has its real time there. */
    static boolean isNote(long ttlMillis) {
        return ttlMillis >>> (2 * DURATION_BITS) != 0;
    }

    static Expiry ofNote(long note) {
        return new Expiry(ETERNAL, unpack(note >>> DURATION_BITS), unpack(note));
    }

    /** Never 0. */
    long toNote() {
        return (1L << DURATION_BITS | pack(access)) << DURATION_BITS | pack(update);
    }

    private static long pack(long millis) {
        if (millis == UNCHANGED) {
            return 0;
        }
        for (int unit = 0; millis != ETERNAL && unit < UNIT_MILLIS.length; unit++) {
            long amount = (millis + UNIT_MILLIS[unit] - 1) / UNIT_MILLIS[unit];
            if (amount >>> AMOUNT_BITS == 0) {
                return (unit + 1L) << AMOUNT_BITS | amount;
            }
        }
        return ETERNAL_UNIT << AMOUNT_BITS;
    }

    private static long unpack(long bits) {
        int unit = (int) (bits >>> AMOUNT_BITS & ETERNAL_UNIT);
        if (unit == 0 || unit > UNIT_MILLIS.length) {
            return unit == 0 ? UNCHANGED : ETERNAL;
        }
        return (bits & ((1 << AMOUNT_BITS) - 1)) * UNIT_MILLIS[unit - 1];
    }
}
