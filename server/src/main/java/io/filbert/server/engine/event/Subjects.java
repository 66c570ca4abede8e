package io.filbert.server.engine.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;

/**
 * What listeners listen to: an object, or one of the two subjects here. Between members a subject is:
 *
 * <pre>
 * | type bytes: 1 | name bytes: 2 | type | name |
 * </pre>
 */
public final class Subjects {
    /** The creation and destruction of objects. */
    public static final ObjectName OBJECTS = new ObjectType("objects").named("");

    /** Migrations and lost partitions, which every member sees for itself. The name is an object's, or empty. */
    static final ObjectType CLUSTER = new ObjectType("cluster");

    private Subjects() {}

    /** The partition that clients compute for the name. Its owner speaks for the object as a whole. */
    public static int partitionOf(ObjectName subject, int partitionCount) {
        return partitionOf(subject.name(), partitionCount);
    }

    /** Where an object that has one partition lies. As in clients, only what follows an {@code @} counts. */
    public static int homeOf(String name, int partitionCount) {
        return partitionOf(name.substring(name.indexOf('@') + 1), partitionCount);
    }

    private static int partitionOf(String name, int partitionCount) {
        byte[] text = name.getBytes(UTF_8);
        byte[] data = new byte[Data.HEADER_BYTES + Integer.BYTES + text.length];
        ByteBuffer.wrap(data)
                .putInt(0)
                .putInt(TypeId.STRING)
                .putInt(text.length)
                .put(text);
        return Data.partition(HeapMessageWriter.littleEndian(data), 0, data.length, partitionCount);
    }

    public static byte[] encode(ObjectName subject) {
        byte[] type = subject.type().label().getBytes(UTF_8);
        byte[] name = subject.name().getBytes(UTF_8);
        byte[] bytes = new byte[1 + Short.BYTES + type.length + name.length];
        ByteBuffer.wrap(bytes)
                .put((byte) type.length)
                .putShort((short) name.length)
                .put(type)
                .put(name);
        return bytes;
    }

    /** Reads on in a big-endian buffer. */
    public static ObjectName decode(ByteBuffer in) {
        byte[] type = new byte[Byte.toUnsignedInt(in.get())];
        byte[] name = new byte[Short.toUnsignedInt(in.getShort())];
        in.get(type).get(name);
        return new ObjectType(new String(type, UTF_8)).named(new String(name, UTF_8));
    }
}
