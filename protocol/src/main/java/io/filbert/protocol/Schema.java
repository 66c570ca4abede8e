package io.filbert.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The description of a Compact type. Values name their schema only by its {@link #id}. */
public record Schema(String typeName, List<Field> fields) {
    public static final int MAX_FIELDS = 8192;
    public static final int MAX_NAME_BYTES = 4096;

    /** Both the initial value and the polynomial of the 64-bit Rabin fingerprint that Avro specifies. */
    private static final long RABIN = 0xc15d213aa4d7a795L;

    public record Field(String name, int kind) {}

    public Schema {
        fields = fields.stream().sorted(Comparator.comparing(Field::name)).toList();
    }

    public static Schema read(MessageReader reader) {
        reader.begin();
        String typeName = reader.nextString(MAX_NAME_BYTES);
        List<Field> fields = new ArrayList<>();
        reader.begin();
        while (!reader.skipEnd()) {
            if (fields.size() == MAX_FIELDS) {
                throw RequestException.malformed("a schema with more than " + MAX_FIELDS + " fields");
            }
            reader.begin();
            int kind = reader.nextInt();
            fields.add(new Field(reader.nextString(MAX_NAME_BYTES), kind));
            reader.skipToEnd();
        }
        reader.skipToEnd();
        return new Schema(typeName, fields);
    }

    public void write(MessageWriter writer) {
        writer.begin().string(typeName).begin();
        for (Field field : fields) {
            writer.begin().frame().putInt(field.kind).string(field.name).end();
        }
        writer.end().end();
    }

    public long id() {
        long print = addInt(addString(RABIN, typeName), fields.size());
        for (Field field : fields) {
            print = addInt(addString(print, field.name), field.kind);
        }
        return print;
    }

    private static long addString(long print, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        long result = addInt(print, bytes.length);
        for (byte next : bytes) {
            result = addBits(result, next & 0xff, Byte.SIZE);
        }
        return result;
    }

    private static long addInt(long print, int value) {
        return addBits(print, Integer.toUnsignedLong(value), Integer.SIZE);
    }

    private static long addBits(long print, long bits, int count) {
        long result = print ^ bits;
        for (int i = 0; i < count; i++) {
            result = (result >>> 1) ^ (RABIN & -(result & 1));
        }
        return result;
    }
}
