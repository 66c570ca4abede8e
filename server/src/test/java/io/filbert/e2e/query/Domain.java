package io.filbert.e2e.query;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** The values of an attribute. They are few, so that predicates match and results tie. */
enum Domain {
    BYTE(dice -> (byte) dice.between(-3, 12)),
    SHORT(dice -> (short) dice.between(-3, 12)),
    INT(dice -> dice.between(-3, 12)),
    LONG(dice -> (long) dice.between(-3, 12)),
    // Quarters add up exactly, in any order.
    FLOAT(dice -> dice.between(-8, 40) / 4f),
    DOUBLE(dice -> dice.between(-8, 40) / 4d),
    DECIMAL(dice -> BigDecimal.valueOf(dice.between(-8, 40) * 25L, 2)),
    BIG_INTEGER(dice -> BigInteger.valueOf(dice.between(-3, 12))),
    /** Numbers whose type differs from entry to entry. */
    MIXED(dice -> dice.among(List.of(BYTE, SHORT, INT, LONG, FLOAT, DOUBLE)).draw(dice)),
    /** Numbers at which a conversion would lose something. */
    EXTREME(dice -> dice.among(List.<Comparable<?>>of(
            Long.MIN_VALUE, Long.MAX_VALUE, Long.MAX_VALUE - 1, 1L << 53, (1L << 53) + 1, 1L << 31, 0L, -1L))),
    TENTHS(dice -> dice.between(1, 9) / 10f),
    BOOLEAN(dice -> dice.oneIn(2)),
    CHAR(dice -> (char) dice.between('a', 'f')),
    TEXT(dice -> dice.among(List.of(
            "",
            "a",
            "ab",
            "abc",
            "Abc",
            "ABC",
            "b",
            "ba",
            "a b",
            "a%",
            "a_c",
            "a.c",
            "it's",
            "say \"a\"",
            "a\nc",
            "10",
            "9",
            "true",
            "Ärger",
            "ärger",
            "\uff5e",
            "\ud83d\ude00",
            "a long text, of which only the very end differs: 1",
            "a long text, of which only the very end differs: 2"))),
    ID(dice -> new UUID(dice.between(-1, 1), dice.between(-2, 2))),
    DATE(dice -> LocalDate.of(2023, 12, 28).plusDays(dice.below(8))),
    TIME(dice -> LocalTime.of(dice.below(3), 30, 0, dice.below(3))),
    TIMESTAMP(dice -> LocalDateTime.of(2023, 12, 31, 21, 0).plusHours(dice.below(8))),
    ZONED(dice -> OffsetDateTime.of(2024, 1, 1, dice.below(4), 0, 0, 0, ZoneOffset.ofHours(dice.below(2))));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<Dice, Comparable<?>> values;

    Domain(Function<Dice, Comparable<?>> values) {
        this.values = values;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <T extends Comparable<?>> T draw(Dice dice) {
        return (T) values.apply(dice);
    }

    /** Something to compare with: often of another type, which the member has to convert. */
    Comparable<?> operand(Dice dice) {
        Comparable<?> own = draw(dice);
        if (dice.oneIn(2)) {
            return own;
        }
        return switch (this) {
            case BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, MIXED, DECIMAL, BIG_INTEGER -> {
                Comparable<?> number = MIXED.draw(dice);
                yield dice.oneIn(3) ? (this == BIG_INTEGER ? own : number).toString() : number;
            }
            case EXTREME, TENTHS -> dice.oneIn(2) ? own.toString() : (Comparable<?>) ((Number) own).doubleValue();
            case BOOLEAN, CHAR, ID -> own.toString();
            case TEXT -> dice.oneIn(6) ? (Comparable<?>) dice.between(9, 10) : own;
            case DATE, TIME, TIMESTAMP, ZONED -> own;
        };
    }

    boolean addsUpExactly() {
        return compareTo(MIXED) <= 0;
    }

    /** Whether a literal in an SQL string can stand for a value. */
    boolean hasLiterals() {
        return compareTo(ID) <= 0;
    }
}
