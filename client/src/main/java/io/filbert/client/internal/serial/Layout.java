package io.filbert.client.internal.serial;

import io.filbert.protocol.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where the fields of a Compact schema lie.
 *
 * <pre>
 * | schema id: 8 | [data length: 4] | numbers, largest first | booleans, a bit each | other fields | [their offsets] |
 * </pre>
 *
 * Within each part the order is that of the names, except that the other fields lie as they were written.
 */
final class Layout {
    /** {@code place} is a number's offset, a boolean's bit after the numbers, or the index of another field's offset. */
    record Slot(Kind.Type type, int place) {}

    final Schema schema;
    final long id;
    final Map<String, Slot> slots = new HashMap<>();
    final int numberBytes;
    final int fixedBytes;
    final int variableFields;

    Layout(Schema schema) {
        this.schema = schema;
        id = schema.id();
        List<Schema.Field> fields = new ArrayList<>(schema.fields());
        fields.sort(Comparator.comparingInt(field -> -sizeOf(Kind.Type.of(field.kind()))));
        int bytes = 0;
        int bits = 0;
        int others = 0;
        for (Schema.Field field : fields) {
            Kind.Type type = Kind.Type.of(field.kind());
            slots.put(
                    field.name(),
                    new Slot(type, !type.isFixed() ? others++ : type.kind() == Kind.BOOLEAN ? bits++ : bytes));
            bytes += sizeOf(type);
        }
        numberBytes = bytes;
        fixedBytes = bytes + bytesForBits(bits);
        variableFields = others;
    }

    static int bytesForBits(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE;
    }

    /** The offsets after so much data are as narrow as they can be. All ones stand for null. */
    static int offsetBytes(int dataBytes) {
        return dataBytes < 0xff ? Byte.BYTES : dataBytes < 0xffff ? Short.BYTES : Integer.BYTES;
    }

    private static int sizeOf(Kind.Type type) {
        return type.isFixed() ? type.kind().bytes : 0;
    }
}
