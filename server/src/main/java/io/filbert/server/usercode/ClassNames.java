package io.filbert.server.usercode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the name of a serialized object's class, for an error, without loading anything. */
final class ClassNames {

    /** A Java stream's magic number and version, and the tags of an object and of its class. */
    private static final int JAVA_HEADER_BYTES = 6;

    private static final int MAX_NAME_BYTES = 1024;
    private static final Pattern CAPTURING_CLASS = Pattern.compile("(?s)xp.{4}ur.*?vr..([\\w.$]+)");

    private ClassNames() {}

    static String of(byte[] serialized, Adapter.SchemaStore schemas) {
        ByteBuffer in = ByteBuffer.wrap(serialized).position(Data.TYPE_OFFSET);
        int type = in.getInt();
        String byType = "of serialized type " + type;
        try {
            return switch (type) {
                case TypeId.JAVA_SERIALIZABLE -> javaName(in.position(in.position() + JAVA_HEADER_BYTES));
                case TypeId.EXTERNALIZABLE -> text(in, in.getInt());
                case TypeId.DATA_SERIALIZABLE -> in.get() == 0 ? text(in, in.getInt()) : byIds(in);
                case TypeId.PORTABLE -> byIds(in);
                case TypeId.COMPACT -> {
                    Schema schema = schemas.get(in.getLong());
                    yield schema == null ? byType : schema.typeName();
                }
                default -> byType;
            };
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            return byType;
        }
    }

    private static String javaName(ByteBuffer in) {
        String name = text(in, in.getShort());
        if (!name.equals("java.lang.invoke.SerializedLambda")) {
            return name;
        }
        Matcher owner = CAPTURING_CLASS.matcher(text(in, in.remaining()));
        return owner.find() ? owner.group(1) + " (a lambda in it)" : name;
    }

    private static String byIds(ByteBuffer in) {
        return "with factory id " + in.getInt() + " and class id " + in.getInt();
    }

    private static String text(ByteBuffer in, int length) {
        byte[] bytes = new byte[Math.max(0, Math.min(length, MAX_NAME_BYTES))];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }
}
