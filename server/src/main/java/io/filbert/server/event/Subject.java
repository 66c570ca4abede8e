package io.filbert.server.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;

/** What a listener listens to. Between members it is: kind (1 byte), length of the name (2), name. */
public record Subject(Kind kind, String name) {
    /** The creation and destruction of maps and topics. */
    public static final Subject OBJECTS = new Subject(Kind.OBJECTS, "");

    /** The sorts of subject. */
    public enum Kind {
        MAP,
        TOPIC,
        OBJECTS,
        /** Migrations and lost partitions, which every member sees for itself. The name is a map's, or empty. */
        CLUSTER
    }

    private static final Kind[] KINDS = Kind.values();

    public static Subject map(String name) {
        return new Subject(Kind.MAP, name);
    }

    public static Subject topic(String name) {
        return new Subject(Kind.TOPIC, name);
    }

    /** The partition that clients compute for the name. Its owner speaks for the object as a whole. */
    public int partition(int partitionCount) {
        byte[] text = name.getBytes(UTF_8);
        byte[] data = new byte[Data.HEADER_BYTES + Integer.BYTES + text.length];
        ByteBuffer.wrap(data)
                .putInt(0)
                .putInt(TypeId.STRING)
                .putInt(text.length)
                .put(text);
        return Data.partition(HeapMessageWriter.littleEndian(data), 0, data.length, partitionCount);
    }

    @SuppressWarnings("EnumOrdinal") // Only members of one wire version talk to each other.
    byte[] encode() {
        byte[] text = name.getBytes(UTF_8);
        byte[] bytes = new byte[1 + Short.BYTES + text.length];
        ByteBuffer.wrap(bytes)
                .put((byte) kind.ordinal())
                .putShort((short) text.length)
                .put(text);
        return bytes;
    }

    static Subject decode(ByteBuffer in) {
        Kind kind = KINDS[in.get()];
        byte[] text = new byte[Short.toUnsignedInt(in.getShort())];
        in.get(text);
        return new Subject(kind, new String(text, UTF_8));
    }
}
