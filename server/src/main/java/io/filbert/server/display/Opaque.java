package io.filbert.server.display;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An object that only its class can read.
 *
 * @param strings what looks like strings in a Java-serialized one, by which a person can tell it from the next
 * @param hex its payload
 */
record Opaque(String type, List<String> strings, String hex) {
    private static final int MAX_STRINGS = 16;

    /** The stream's tag that a class's name follows. */
    private static final int CLASS_DESCRIPTION = 'r';

    /** Those of an object, an array, an enum and a class. */
    private static final String TAGS_BEFORE_DESCRIPTION = "su~v";

    private static final int STRING_TAG = 't';
    private static final int STREAM_HEADER_BYTES = 4;

    /** A field's type, which the stream writes as a string too. */
    private static final Pattern SIGNATURE = Pattern.compile("\\[*L[^;]+;|\\[+[BCDFIJSZ]");

    static Opaque of(byte[] data) {
        int type = TypeId.of(data);
        return new Opaque(
                nameOf(type, ByteBuffer.wrap(data)),
                type == TypeId.JAVA_SERIALIZABLE ? stringsIn(data) : List.of(),
                HexFormat.of().formatHex(data, Data.HEADER_BYTES, data.length));
    }

    private static String nameOf(int type, ByteBuffer in) {
        int at = Data.HEADER_BYTES;
        try {
            return switch (type) {
                case TypeId.JAVA_SERIALIZABLE -> serializedClass(in, at + STREAM_HEADER_BYTES);
                case TypeId.EXTERNALIZABLE -> (String) Scalars.read(in, TypeId.STRING, at);
                case TypeId.PORTABLE -> "Portable" + ids(in, at);
                case TypeId.DATA_SERIALIZABLE ->
                    (in.get(at) & 1) != 0
                            ? "IdentifiedDataSerializable" + ids(in, at + 1)
                            : (String) Scalars.read(in, TypeId.STRING, at + 1);
                default -> nameOf(type);
            };
        } catch (IndexOutOfBoundsException malformed) {
            return nameOf(type);
        }
    }

    private static String nameOf(int type) {
        Class<?> known = TypeId.CLASSES.get(type);
        return switch (type) {
            case TypeId.JAVA_SERIALIZABLE -> "Serializable";
            case TypeId.COMPACT -> "Compact";
            default -> known != null ? known.getTypeName() : "type(" + type + ")";
        };
    }

    private static String ids(ByteBuffer in, int at) {
        return "(factory " + in.getInt(at) + ", class " + in.getInt(at + Integer.BYTES) + ")";
    }

    private static String serializedClass(ByteBuffer in, int at) {
        boolean isDescribed = TAGS_BEFORE_DESCRIPTION.indexOf(in.get(at)) >= 0 && in.get(at + 1) == CLASS_DESCRIPTION;
        if (!isDescribed) {
            return nameOf(TypeId.JAVA_SERIALIZABLE);
        }
        byte[] name = new byte[in.getChar(at + 2)];
        in.get(at + 2 + Short.BYTES, name);
        return new String(name, UTF_8);
    }

    /** Walking the stream properly would need the classes that write their own fields, so this looks for {@code | tag | length: 2 | text |}. */
    private static List<String> stringsIn(byte[] data) {
        ByteBuffer in = ByteBuffer.wrap(data);
        List<String> strings = new ArrayList<>();
        for (int at = Data.HEADER_BYTES; at + 1 + Short.BYTES < data.length && strings.size() < MAX_STRINGS; at++) {
            int from = at + 1 + Short.BYTES;
            // Only those below 256 bytes, since a letter t in a name is seldom followed by a zero.
            int length = data[at] == STRING_TAG && data[at + 1] == 0 ? in.getChar(at + 1) : 0;
            String text = length == 0 || from + length > data.length ? "" : new String(data, from, length, UTF_8);
            if (!text.isEmpty()
                    && text.chars().allMatch(c -> c >= ' ' && c != 0xfffd)
                    && !SIGNATURE.matcher(text).matches()) {
                strings.add(text);
                at = from + length - 1;
            }
        }
        return strings;
    }
}
