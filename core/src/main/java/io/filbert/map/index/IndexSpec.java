package io.filbert.map.index;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A secondary index, as it is asked for. Two equal ones are the same index.
 *
 * @param sorted whether it serves ranges as well as equality
 */
public record IndexSpec(boolean sorted, List<String> attributes) {
    public static final int MAX_ATTRIBUTES = 8;
    public static final int MAX_ATTRIBUTE_CHARS = 1024;

    /** Beside those in its settings. */
    public static final int MAX_ADDED_PER_MAP = 32;

    public IndexSpec {
        attributes = List.copyOf(attributes);
        if (attributes.isEmpty()
                || attributes.size() > MAX_ATTRIBUTES
                || attributes.stream().anyMatch(attribute -> attribute.length() > MAX_ATTRIBUTE_CHARS)) {
            throw new IllegalArgumentException("An index has 1 to " + MAX_ATTRIBUTES + " attributes, each of at most "
                    + MAX_ATTRIBUTE_CHARS + " characters");
        }
    }

    /** Little-endian: a byte for {@code sorted}, then each attribute as two bytes of length and its UTF-8. */
    public byte[] toBytes() {
        List<byte[]> names =
                attributes.stream().map(name -> name.getBytes(UTF_8)).toList();
        int length =
                1 + names.stream().mapToInt(name -> Short.BYTES + name.length).sum();
        byte[] bytes = new byte[length];
        ByteBuffer target = littleEndian(bytes).put((byte) (sorted ? 1 : 0));
        names.forEach(name -> target.putShort((short) name.length).put(name));
        return bytes;
    }

    public static IndexSpec read(ByteBuffer source) {
        try {
            boolean sorted = source.get() != 0;
            List<String> attributes = new ArrayList<>();
            while (source.hasRemaining() && attributes.size() <= MAX_ATTRIBUTES) {
                byte[] name = new byte[Short.toUnsignedInt(source.getShort())];
                source.get(name);
                attributes.add(new String(name, UTF_8));
            }
            return new IndexSpec(sorted, attributes);
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("An effect has wrong lengths", e);
        }
    }
}
