package io.filbert.query.value;

import java.util.Locale;

/** The types of attributes, grouped by how an operand is converted for them. An index's signature holds their codes. */
public enum ValueKind {
    NULL,
    INTEGRAL,
    FLOATING,
    TEXT,
    BOOLEAN,
    CHAR,
    BIG_INTEGER,
    BIG_DECIMAL,
    UUID,
    DATE,
    LOCAL_DATE,
    LOCAL_TIME,
    LOCAL_DATE_TIME,
    OFFSET_DATE_TIME,
    /** A JSON object or array, which no condition matches. */
    NESTED_JSON,
    /** A record, an array, or an object of a user's class. */
    OTHER;

    public static final int CODE_BITS = 4;
    public static final int COUNT = 1 << CODE_BITS;

    private static final ValueKind[] BY_CODE = values();

    public static ValueKind ofCode(long code) {
        return BY_CODE[(int) code & (COUNT - 1)];
    }

    @SuppressWarnings("EnumOrdinal") // Indexes never leave the process.
    public int code() {
        return ordinal();
    }

    public boolean isNumber() {
        return this == INTEGRAL || this == FLOATING;
    }

    public boolean isBigNumber() {
        return this == BIG_INTEGER || this == BIG_DECIMAL;
    }

    boolean isAnyNumber() {
        return isNumber() || isBigNumber();
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
