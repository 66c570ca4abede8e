package io.filbert.client.internal.serial;

import io.filbert.client.serialization.SerializationException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;

/** What a Compact field holds, apart from being nullable or an array. Each is written as its Java class is on its own. */
enum Kind {
    BOOLEAN(1, 33, 0, Boolean.class),
    INT8(3, 35, Byte.BYTES, Byte.class),
    INT16(7, 37, Short.BYTES, Short.class),
    INT32(9, 39, Integer.BYTES, Integer.class),
    INT64(11, 41, Long.BYTES, Long.class),
    FLOAT32(13, 43, Float.BYTES, Float.class),
    FLOAT64(15, 45, Double.BYTES, Double.class),
    STRING(17, String.class),
    DECIMAL(19, BigDecimal.class),
    TIME(21, LocalTime.class),
    DATE(23, LocalDate.class),
    TIMESTAMP(25, LocalDateTime.class),
    TIMESTAMP_WITH_ZONE(27, OffsetDateTime.class),
    COMPACT(29, Record.class);

    /** The size of the form that cannot be null. That of a boolean is one bit. */
    final int bytes;

    final Class<?> javaClass;

    private final int fixedId;
    private final int nullableId;

    /** A field's whole type. */
    record Type(Kind kind, boolean nullable, boolean array) {
        static Type of(int id) {
            for (Kind kind : values()) {
                int itemId = id % 2 == 0 ? id - 1 : id;
                if (itemId == kind.fixedId || itemId == kind.nullableId) {
                    return new Type(kind, itemId == kind.nullableId, itemId != id);
                }
            }
            throw new SerializationException("A Compact field has the unknown kind " + id);
        }

        int id() {
            return (nullable ? kind.nullableId : kind.fixedId) + (array ? 1 : 0);
        }

        boolean isFixed() {
            return !nullable && !array;
        }
    }

    Kind(int id, Class<?> javaClass) {
        this(id, id, 0, javaClass);
    }

    Kind(int fixedId, int nullableId, int bytes, Class<?> javaClass) {
        this.fixedId = fixedId;
        this.nullableId = nullableId;
        this.bytes = bytes;
        this.javaClass = javaClass;
    }
}
