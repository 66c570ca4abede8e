package io.filbert.e2e.query;

import com.hazelcast.nio.serialization.ClassDefinition;
import com.hazelcast.nio.serialization.ClassDefinitionBuilder;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;

/** Portable values of two classes, one of which lacks most fields. */
@SuppressWarnings({"removal", "deprecation"}) // Portable is deprecated, and still in use.
final class PortableValues {
    static final List<Attribute> ATTRIBUTES = List.of(
            new Attribute("__key", Domain.LONG),
            new Attribute("tiny", Domain.BYTE),
            new Attribute("letter", Domain.CHAR),
            new Attribute("count", Domain.INT),
            new Attribute("huge", Domain.EXTREME),
            new Attribute("share", Domain.TENTHS),
            new Attribute("mixed", Domain.MIXED),
            new Attribute("open", Domain.BOOLEAN),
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
            new Attribute("tags[any]", Domain.TEXT),
            new Attribute("parts[1].name", Domain.TEXT),
            new Attribute("parts[any].count", Domain.INT),
            new Attribute("parts[any].sizes[0]", Domain.INT),
            new Attribute("parts[any].sizes[any]", Domain.INT));

    private static final int FACTORY = 41;
    private static final ClassDefinition PART = new ClassDefinitionBuilder(FACTORY, 1)
            .addIntField("count")
            .addStringField("name")
            .addIntArrayField("sizes")
            .build();
    private static final ClassDefinition SHORT_ITEM =
            common(2).addShortField("mixed").build();
    private static final ClassDefinition ITEM = common(3)
            .addDoubleField("mixed")
            .addByteField("tiny")
            .addCharField("letter")
            .addLongField("huge")
            .addFloatField("share")
            .addDecimalField("total")
            .addDateField("day")
            .addTimeField("hour")
            .addTimestampField("stamp")
            .addTimestampWithTimezoneField("zoned")
            .addIntArrayField("sizes")
            .addStringArrayField("tags")
            .addPortableArrayField("parts", PART)
            .build();

    private PortableValues() {}

    static Object draw(Dice dice) {
        boolean isShort = dice.oneIn(4);
        GenericRecordBuilder value = GenericRecordBuilder.portable(isShort ? SHORT_ITEM : ITEM)
                .setInt32("count", Domain.INT.<Integer>draw(dice))
                .setBoolean("open", dice.oneIn(2))
                .setString("name", dice.sometimesNull(Domain.TEXT.<String>draw(dice)))
                .setGenericRecord("part", dice.sometimesNull(part(dice)));
        if (isShort) {
            return value.setInt16("mixed", Domain.SHORT.<Short>draw(dice)).build();
        }
        String[] tags = dice.several(0, 3, () -> Domain.TEXT.<String>draw(dice)).toArray(String[]::new);
        GenericRecord[] parts = dice.several(0, 3, () -> part(dice)).toArray(GenericRecord[]::new);
        return value.setFloat64("mixed", Domain.DOUBLE.<Double>draw(dice))
                .setInt8("tiny", Domain.BYTE.<Byte>draw(dice))
                .setChar("letter", Domain.CHAR.<Character>draw(dice))
                .setInt64("huge", Domain.EXTREME.<Long>draw(dice))
                .setFloat32("share", Domain.TENTHS.<Float>draw(dice))
                .setDecimal("total", dice.sometimesNull(Domain.DECIMAL.<BigDecimal>draw(dice)))
                .setDate("day", dice.sometimesNull(Domain.DATE.<LocalDate>draw(dice)))
                .setTime("hour", dice.sometimesNull(Domain.TIME.<LocalTime>draw(dice)))
                .setTimestamp("stamp", dice.sometimesNull(Domain.TIMESTAMP.<LocalDateTime>draw(dice)))
                .setTimestampWithTimezone("zoned", dice.sometimesNull(Domain.ZONED.<OffsetDateTime>draw(dice)))
                .setArrayOfInt32("sizes", CompactValues.sizes(dice))
                .setArrayOfString("tags", dice.sometimesNull(tags))
                .setArrayOfGenericRecord("parts", dice.sometimesNull(parts))
                .build();
    }

    private static ClassDefinitionBuilder common(int classId) {
        return new ClassDefinitionBuilder(FACTORY, classId)
                .addIntField("count")
                .addBooleanField("open")
                .addStringField("name")
                .addPortableField("part", PART);
    }

    private static GenericRecord part(Dice dice) {
        return GenericRecordBuilder.portable(PART)
                .setInt32("count", Domain.INT.<Integer>draw(dice))
                .setString("name", dice.sometimesNull(Domain.TEXT.<String>draw(dice)))
                .setArrayOfInt32("sizes", CompactValues.sizes(dice))
                .build();
    }
}
