package io.filbert.query;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.ClassDefinition;
import com.hazelcast.nio.serialization.ClassDefinitionBuilder;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Values with the same attributes in each format, as far as it has their types. A number decides their contents. */
@SuppressWarnings("removal") // Portable is deprecated, and still in use.
final class Samples {
    static final LocalDate DAY = LocalDate.of(2020, 2, 27);

    private static final ClassDefinition PET = new ClassDefinitionBuilder(1, 2)
            .addStringField("kind")
            .addIntField("legs")
            .addDateArrayField("days")
            .build();
    private static final ClassDefinition PERSON = new ClassDefinitionBuilder(1, 1)
            .addIntField("age")
            .addLongField("id")
            .addDoubleField("score")
            .addFloatField("ratio")
            .addShortField("rank")
            .addBooleanField("active")
            .addBooleanField("admin")
            .addStringField("name")
            .addDecimalField("money")
            .addDateField("day")
            .addTimeField("time")
            .addTimestampField("stamp")
            .addTimestampWithTimezoneField("zoned")
            .addIntArrayField("marks")
            .addBooleanArrayField("flags")
            .addStringArrayField("tags")
            .addPortableField("pet", PET)
            .addPortableArrayField("pets", PET)
            .build();

    private static final String[] NAMES = {"Ann", "ann", "Bob", "Zoë", "日本", "\uD83D\uDE00x", "\uFFFD", "50%", "", null
    };

    private Samples() {}

    static List<Object> inEachFormat(int n) {
        return List.of(json(n), compact(n), portable(n));
    }

    static HazelcastJsonValue json(int n) {
        String name = NAMES[n % NAMES.length];
        return new HazelcastJsonValue("""
                {"skipped": {"age": [1, {}]}, "age": %d, "id": %d, "score": %s, "active": %b, "name": %s, "marks": %s,
                 "tags": ["t%d", null], "pet": %s, "pets": [{"legs": %d, "x": []}, {"kind": "cat", "legs": 4}]}""".formatted(
                        n % 50,
                        id(n),
                        n / 4.0,
                        n % 2 == 0,
                        name == null ? null : '"' + name + '"',
                        Arrays.toString(marks(n)),
                        n % 3,
                        n % 4 == 0 ? null : "{\"kind\": \"k" + n % 3 + "\"}",
                        n % 5));
    }

    static GenericRecord compact(int n) {
        return person(n, GenericRecordBuilder.compact("person"), () -> GenericRecordBuilder.compact("pet"))
                .setNullableInt32("maybe", n % 2 == 0 ? null : n)
                // Long enough for offsets of each width.
                .setString("filler", "x".repeat(n == 7 ? 70_000 : n % 3 * 100))
                .setInt8("dotted.name", (byte) n)
                .build();
    }

    static GenericRecord portable(int n) {
        return person(n, GenericRecordBuilder.portable(PERSON), () -> GenericRecordBuilder.portable(PET))
                .build();
    }

    private static GenericRecordBuilder person(int n, GenericRecordBuilder person, Supplier<GenericRecordBuilder> pet) {
        IntFunction<GenericRecord> pets = i -> pet.get()
                .setString("kind", "k" + i % 3)
                .setInt32("legs", i % 5)
                .setArrayOfDate("days", new LocalDate[] {DAY, DAY.plusDays(i)})
                .build();
        return person.setInt32("age", n % 50)
                .setInt64("id", id(n))
                .setFloat64("score", n / 4.0)
                .setFloat32("ratio", n / 10f)
                .setInt16("rank", (short) -n)
                .setBoolean("active", n % 2 == 0)
                .setBoolean("admin", n % 3 == 0)
                .setString("name", NAMES[n % NAMES.length])
                .setDecimal("money", n % 7 == 0 ? null : BigDecimal.valueOf(n, 1))
                .setDate("day", DAY.plusDays(n))
                .setTime("time", LocalTime.of(n % 24, 5, 6, 7))
                .setTimestamp("stamp", DAY.atTime(n % 24, 0))
                .setTimestampWithTimezone("zoned", DAY.atTime(12, 0).atOffset(ZoneOffset.ofHours(n % 5)))
                .setArrayOfInt32("marks", marks(n))
                .setArrayOfBoolean("flags", new boolean[] {false, n % 2 == 0})
                .setArrayOfString("tags", n % 6 == 0 ? null : new String[] {"t" + n % 3, null, "last"})
                .setGenericRecord("pet", n % 4 == 0 ? null : pets.apply(n))
                .setArrayOfGenericRecord(
                        "pets", IntStream.range(n, n + n % 3).mapToObj(pets).toArray(GenericRecord[]::new));
    }

    private static long id(int n) {
        return (1L << 53) + n;
    }

    private static int[] marks(int n) {
        return IntStream.range(n % 7, n % 7 + n % 4).toArray();
    }
}
