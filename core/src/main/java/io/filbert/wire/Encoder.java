package io.filbert.wire;

import com.google.protobuf.CodedOutputStream;
import io.filbert.wire.Schema.Count;
import io.filbert.wire.Schema.Field;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes one message. Equal values give equal bytes, provided that their maps are in the same order. */
public final class Encoder {
    /** The field of the outermost message that holds the {@link Shared} records. */
    static final int SHARED_FIELD = 1000;

    private static final int BUFFER_BYTES = 64;

    private final Map<Object, Integer> sharedNumbers = new HashMap<>();
    private final List<byte[]> shared = new ArrayList<>();

    private Encoder() {}

    /** The type is that of a record or of a sealed interface. */
    public static <T> byte[] encode(Class<T> type, T value) {
        try {
            Encoder encoder = new Encoder();
            return encoder.message(Schema.of(type), value, encoder.shared);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] message(Schema schema, Object value, List<byte[]> sharedRecords) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);
        @Nullable Object[] values = schema.split().apply(value);
        for (int i = 0; i < values.length; i++) {
            Field field = schema.fields().get(i);
            Object part = values[i];
            if (part != null && field.count() != Count.ONE) {
                for (Object item : field.count() == Count.MAP ? ((Map<?, ?>) part).entrySet() : (List<?>) part) {
                    write(out, field, item);
                }
            } else if (part != null && !part.equals(field.zero())) {
                write(out, field, part);
            }
        }
        for (byte[] each : sharedRecords) {
            out.writeByteArray(SHARED_FIELD, each);
        }
        out.flush();
        return bytes.toByteArray();
    }

    private void write(CodedOutputStream out, Field field, @Nullable Object value) throws IOException {
        int number = field.number();
        Schema schema = field.schema();
        if (schema != null && schema.shared()) {
            out.writeInt32(number, value == null ? 0 : share(schema, value));
        } else if (schema != null && value != null) {
            out.writeByteArray(number, message(schema, value, List.of()));
        } else if (value instanceof Integer || value instanceof Long) {
            out.writeInt64(number, ((Number) value).longValue());
        } else if (value instanceof Boolean flag) {
            out.writeBool(number, flag);
        } else if (value instanceof String text) {
            out.writeString(number, text);
        } else if (value instanceof Enum<?> constant) {
            out.writeString(number, constant.name());
        } else if (value instanceof UUID id) {
            ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).putLong(id.getMostSignificantBits());
            out.writeByteArray(
                    number, bytes.putLong(id.getLeastSignificantBits()).array());
        } else if (value instanceof ByteBuffer buffer) {
            // The library would write all of the buffer, whatever its position and limit.
            out.writeByteBuffer(number, buffer.slice());
        } else {
            throw new IllegalStateException(field.name() + " has no encoding for " + value);
        }
    }

    private int share(Schema schema, Object value) throws IOException {
        Integer number = sharedNumbers.get(value);
        if (number == null) {
            shared.add(message(schema, value, List.of()));
            number = shared.size();
            sharedNumbers.put(value, number);
        }
        return number;
    }
}
