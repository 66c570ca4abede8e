package io.filbert.server.structure.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ObjectStreamConstants;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the small part of Java's serialization that the standard expiry policies use: objects without a
 * serializable superclass, whose fields are longs, strings, enum constants and other such objects. It loads no class.
 */
final class JavaStream {
    private static final int MAX_DEPTH = 8;

    /**
     * An object, or an enum constant with the one field {@code name}.
     *
     * @param fields those that are not null
     */
    record Instance(String type, Map<String, Object> fields) {}

    /** {@code type} is the descriptor of an object's class, or {@code J} for a long. */
    record Field(String name, String type) {}

    private record ClassDescription(String name, List<Field> fields) {}

    private final ByteBuffer in;
    private final List<@Nullable Object> handles = new ArrayList<>();

    private JavaStream(ByteBuffer in) {
        this.in = in;
    }

    /** Returns null if the stream holds anything else. */
    static @Nullable Instance read(ByteBuffer in) {
        try {
            boolean isStream = in.getShort() == ObjectStreamConstants.STREAM_MAGIC
                    && in.getShort() == ObjectStreamConstants.STREAM_VERSION;
            return isStream && new JavaStream(in).next(0) instanceof Instance found ? found : null;
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException other) {
            return null;
        }
    }

    static ByteBuffer begin(ByteBuffer out) {
        return out.putShort(ObjectStreamConstants.STREAM_MAGIC).putShort(ObjectStreamConstants.STREAM_VERSION);
    }

    /** The values of its fields have to follow. */
    static ByteBuffer beginObject(ByteBuffer out, String type, long serialVersion, Field... fields) {
        describe(out.put(ObjectStreamConstants.TC_OBJECT), type, serialVersion, 0, fields);
        return out.put(ObjectStreamConstants.TC_NULL);
    }

    static void putConstant(ByteBuffer out, Enum<?> constant) {
        describe(
                out.put(ObjectStreamConstants.TC_ENUM),
                constant.getDeclaringClass().getName(),
                0,
                ObjectStreamConstants.SC_ENUM);
        describe(out, Enum.class.getName(), 0, ObjectStreamConstants.SC_ENUM);
        putText(out.put(ObjectStreamConstants.TC_NULL).put(ObjectStreamConstants.TC_STRING), constant.name());
    }

    /** The description of its superclass has to follow. */
    private static void describe(ByteBuffer out, String type, long serialVersion, int flags, Field... fields) {
        putText(out.put(ObjectStreamConstants.TC_CLASSDESC), type);
        out.putLong(serialVersion)
                .put((byte) (ObjectStreamConstants.SC_SERIALIZABLE | flags))
                .putShort((short) fields.length);
        for (Field field : fields) {
            putText(out.put((byte) field.type.charAt(0)), field.name);
            if (field.type.length() > 1) {
                putText(out.put(ObjectStreamConstants.TC_STRING), field.type);
            }
        }
        out.put(ObjectStreamConstants.TC_ENDBLOCKDATA);
    }

    private static void putText(ByteBuffer out, String ascii) {
        out.putShort((short) ascii.length()).put(ascii.getBytes(UTF_8));
    }

    private @Nullable Object next(int depth) {
        require(depth < MAX_DEPTH);
        return switch (in.get()) {
            case ObjectStreamConstants.TC_NULL -> null;
            case ObjectStreamConstants.TC_REFERENCE -> handles.get(in.getInt() - ObjectStreamConstants.baseWireHandle);
            case ObjectStreamConstants.TC_STRING -> remember(nextText());
            case ObjectStreamConstants.TC_CLASSDESC -> nextDescription(depth);
            case ObjectStreamConstants.TC_ENUM -> nextInstance(depth, true);
            case ObjectStreamConstants.TC_OBJECT -> nextInstance(depth, false);
            default -> throw new IllegalArgumentException();
        };
    }

    private ClassDescription nextDescription(int depth) {
        ClassDescription description = remember(new ClassDescription(nextText(), new ArrayList<>()));
        in.getLong();
        int flags = in.get();
        require((flags & ~ObjectStreamConstants.SC_ENUM) == ObjectStreamConstants.SC_SERIALIZABLE);
        for (int left = in.getShort(); left > 0; left--) {
            char code = (char) in.get();
            require(code == 'J' || code == 'L');
            description.fields.add(new Field(nextText(), String.valueOf(code)));
            require(code == 'J' || next(depth + 1) instanceof String);
        }
        require(in.get() == ObjectStreamConstants.TC_ENDBLOCKDATA);
        require(next(depth + 1) == null || (flags & ObjectStreamConstants.SC_ENUM) != 0);
        return description;
    }

    private Instance nextInstance(int depth, boolean isConstant) {
        if (!(next(depth + 1) instanceof ClassDescription description)) {
            throw new IllegalArgumentException();
        }
        Instance instance = remember(new Instance(description.name, new HashMap<>()));
        for (Field field : isConstant ? List.of(new Field("name", "L")) : description.fields) {
            Object value = field.type.equals("J") ? (Object) in.getLong() : next(depth + 1);
            if (value != null) {
                instance.fields.put(field.name, value);
            }
        }
        return instance;
    }

    private String nextText() {
        int length = Short.toUnsignedInt(in.getShort());
        require(length <= in.remaining());
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private <T> T remember(T object) {
        handles.add(object);
        return object;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException();
        }
    }
}
