package io.filbert.wire;

import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static com.google.protobuf.WireFormat.getTagFieldNumber;
import static com.google.protobuf.WireFormat.getTagWireType;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import io.filbert.wire.Schema.Count;
import io.filbert.wire.Schema.Field;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link Encoder} wrote, in this release or another. What it allocates is proportional to the bytes that are
 * there, whatever lengths they claim, and it recurses only as deep as the records are nested.
 */
public final class Decoder {

    private final List<byte[]> sharedBytes = new ArrayList<>();

    /** By the same index, once they have been read. */
    private final List<@Nullable Object> shared = new ArrayList<>();

    private Decoder() {}

    /**
     * Skips the fields that the type does not have, and leaves the buffer as it is.
     *
     * @throws IllegalArgumentException if the bytes are malformed, or name an unknown kind or constant
     */
    public static <T> T decode(Class<T> type, ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        try {
            Decoder decoder = new Decoder();
            decoder.findShared(CodedInputStream.newInstance(bytes));
            return type.cast(decoder.message(Schema.of(type), CodedInputStream.newInstance(bytes)));
        } catch (IOException e) {
            throw new IllegalArgumentException("A malformed " + type.getSimpleName(), e);
        }
    }

    private void findShared(CodedInputStream in) throws IOException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (getTagFieldNumber(tag) == Encoder.SHARED_FIELD) {
                sharedBytes.add(in.readByteArray());
                shared.add(null);
            } else {
                in.skipField(tag);
            }
        }
    }

    @SuppressWarnings("unchecked") // The value of a repeated field is a list until the message ends.
    private Object message(Schema schema, CodedInputStream in) throws IOException {
        List<Field> fields = schema.fields();
        @Nullable Object[] values = new Object[fields.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = fields.get(i).count() == Count.ONE ? fields.get(i).zero() : new ArrayList<>();
        }
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            int index = schema.indexOf(getTagFieldNumber(tag));
            if (index < 0) {
                in.skipField(tag);
            } else if (fields.get(index).count() == Count.ONE) {
                values[index] = read(fields.get(index), getTagWireType(tag), in);
            } else {
                ((List<@Nullable Object>) requireNonNull(values[index]))
                        .add(read(fields.get(index), getTagWireType(tag), in));
            }
        }
        for (int i = 0; i < values.length; i++) {
            values[i] = finish(fields.get(i), values[i]);
        }
        return schema.join().apply(values);
    }

    private static @Nullable Object finish(Field field, @Nullable Object value) {
        check(value != null || field.nullable(), field, "is missing");
        if (value == null || field.count() == Count.ONE) {
            return value;
        }
        if (field.count() == Count.LIST) {
            return Collections.unmodifiableList((List<?>) value);
        }
        Map<Object, Object> map = new LinkedHashMap<>();
        ((List<?>) value).stream().map(Map.Entry.class::cast).forEach(pair -> map.put(pair.getKey(), pair.getValue()));
        return map;
    }

    private @Nullable Object read(Field field, int wireType, CodedInputStream in) throws IOException {
        Class<?> type = field.type();
        Schema schema = field.schema();
        boolean isNumber =
                type.isPrimitive() || Number.class.isAssignableFrom(type) || (schema != null && schema.shared());
        check(wireType == (isNumber ? WIRETYPE_VARINT : WIRETYPE_LENGTH_DELIMITED), field, "has another type");
        if (schema != null && schema.shared()) {
            return resolve(field, schema, in.readInt32());
        } else if (schema != null) {
            int outerLimit = in.pushLimit(in.readRawVarint32());
            Object value = message(schema, in);
            check(in.getBytesUntilLimit() == 0, field, "is cut short");
            in.popLimit(outerLimit);
            return value;
        } else if (type == int.class || type == Integer.class) {
            return in.readInt32();
        } else if (type == long.class || type == Long.class) {
            return in.readInt64();
        } else if (type == boolean.class) {
            return in.readBool();
        } else if (type == String.class) {
            return in.readString();
        } else if (type.isEnum()) {
            String name = in.readString();
            return Arrays.stream(type.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(field.name() + " is an unknown constant"));
        }
        ByteBuffer bytes = ByteBuffer.wrap(in.readByteArray());
        check(type != UUID.class || bytes.remaining() == 2 * Long.BYTES, field, "is no UUID");
        return type == UUID.class ? new UUID(bytes.getLong(), bytes.getLong()) : bytes;
    }

    private @Nullable Object resolve(Field field, Schema schema, int number) throws IOException {
        if (number == 0 && field.nullable()) {
            return null;
        }
        check(number > 0 && number <= sharedBytes.size(), field, "points to nothing");
        if (!field.type().isInstance(shared.get(number - 1))) {
            check(shared.get(number - 1) == null, field, "points to another type");
            shared.set(number - 1, message(schema, CodedInputStream.newInstance(sharedBytes.get(number - 1))));
        }
        return shared.get(number - 1);
    }

    private static void check(boolean holds, Field field, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(field.name() + " " + problem);
        }
    }
}
