package io.filbert.e2e.query;

import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Compact values of several schemas, short and long enough for offsets of one and of two bytes. */
final class CompactValues {
    static final List<Attribute> ATTRIBUTES = List.of(
            new Attribute("tiny", Domain.BYTE),
            new Attribute("small", Domain.SHORT),
            new Attribute("count", Domain.INT),
            new Attribute("huge", Domain.EXTREME),
            new Attribute("share", Domain.TENTHS),
            new Attribute("price", Domain.DOUBLE),
            new Attribute("mixed", Domain.MIXED),
            new Attribute("open", Domain.BOOLEAN),
            new Attribute("paid", Domain.BOOLEAN),
            new Attribute("maybe", Domain.LONG),
            new Attribute("name", Domain.TEXT),
            new Attribute("total", Domain.DECIMAL),
            new Attribute("day", Domain.DATE),
            new Attribute("hour", Domain.TIME),
            new Attribute("stamp", Domain.TIMESTAMP),
            new Attribute("zoned", Domain.ZONED),
            new Attribute("absent", Domain.INT),
            new Attribute("part.count", Domain.INT),
            new Attribute("part.name", Domain.TEXT),
            new Attribute("part.sizes[any]", Domain.INT),
            new Attribute("sizes[0]", Domain.INT),
            new Attribute("sizes[2]", Domain.INT),
            new Attribute("sizes[any]", Domain.INT),
            new Attribute("flags[1]", Domain.BOOLEAN),
            new Attribute("flags[any]", Domain.BOOLEAN),
            new Attribute("weights[any]", Domain.DOUBLE),
            new Attribute("tags[any]", Domain.TEXT),
            new Attribute("parts[1].name", Domain.TEXT),
            new Attribute("parts[any].count", Domain.INT),
            new Attribute("parts[any].sizes[0]", Domain.INT),
            new Attribute("parts[any].sizes[any]", Domain.INT));

    private CompactValues() {}

    static Object draw(Dice dice) {
        GenericRecordBuilder value = GenericRecordBuilder.compact("item")
                .setInt32("count", Domain.INT.<Integer>draw(dice))
                .setBoolean("open", dice.oneIn(2))
                .setString("name", dice.sometimesNull(Domain.TEXT.<String>draw(dice)))
                .setString("padding", "x".repeat(dice.oneIn(3) ? 250 : 0))
                .setGenericRecord("part", dice.sometimesNull(part(dice)));
        switch (dice.below(4)) {
            case 0 -> {
                return value.setInt16("mixed", Domain.SHORT.<Short>draw(dice)).build();
            }
            case 1 -> value.setInt64("mixed", Domain.LONG.<Long>draw(dice));
            case 2 -> value.setFloat32("mixed", Domain.FLOAT.<Float>draw(dice));
            default -> value.setNullableFloat64("mixed", dice.sometimesNull(Domain.DOUBLE.<Double>draw(dice)));
        }
        boolean[] flags = new boolean[dice.below(4)];
        for (int i = 0; i < flags.length; i++) {
            flags[i] = dice.oneIn(2);
        }
        return value.setInt8("tiny", Domain.BYTE.<Byte>draw(dice))
                .setInt16("small", Domain.SHORT.<Short>draw(dice))
                .setInt64("huge", Domain.EXTREME.<Long>draw(dice))
                .setFloat32("share", Domain.TENTHS.<Float>draw(dice))
                .setFloat64("price", Domain.DOUBLE.<Double>draw(dice))
                .setBoolean("paid", dice.oneIn(2))
                .setNullableInt64("maybe", dice.sometimesNull(Domain.LONG.<Long>draw(dice)))
                .setDecimal("total", dice.sometimesNull(Domain.DECIMAL.<BigDecimal>draw(dice)))
                .setDate("day", dice.sometimesNull(Domain.DATE.<LocalDate>draw(dice)))
                .setTime("hour", dice.sometimesNull(Domain.TIME.<LocalTime>draw(dice)))
                .setTimestamp("stamp", dice.sometimesNull(Domain.TIMESTAMP.<LocalDateTime>draw(dice)))
                .setTimestampWithTimezone("zoned", dice.sometimesNull(Domain.ZONED.<OffsetDateTime>draw(dice)))
                .setArrayOfInt32("sizes", sizes(dice))
                .setArrayOfBoolean("flags", dice.sometimesNull(flags))
                .setArrayOfNullableFloat64("weights", items(dice, Double[]::new, () -> Domain.DOUBLE.draw(dice)))
                .setArrayOfString("tags", items(dice, String[]::new, () -> Domain.TEXT.draw(dice)))
                .setArrayOfGenericRecord("parts", items(dice, GenericRecord[]::new, () -> part(dice)))
                .build();
    }

    static int[] sizes(Dice dice) {
        return dice.sometimesNull(IntStream.generate(() -> Domain.INT.<Integer>draw(dice))
                .limit(dice.below(4))
                .toArray());
    }

    private static <T> T[] items(Dice dice, IntFunction<T[]> array, Supplier<T> item) {
        return dice.sometimesNull(
                dice.several(0, 3, () -> dice.sometimesNull(item.get())).toArray(array));
    }

    private static GenericRecord part(Dice dice) {
        return GenericRecordBuilder.compact("part")
                .setInt32("count", Domain.INT.<Integer>draw(dice))
                .setString("name", dice.sometimesNull(Domain.TEXT.<String>draw(dice)))
                .setArrayOfInt32("sizes", sizes(dice))
                .build();
    }
}
