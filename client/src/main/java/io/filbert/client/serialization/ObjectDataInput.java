package io.filbert.client.serialization;

import org.jspecify.annotations.Nullable;

/** Where a {@link StreamSerializer} reads what it wrote to an {@link ObjectDataOutput}. */
public interface ObjectDataInput {
    /** Reads a byte that is 0 or 1. */
    boolean readBoolean();

    /** Reads 1 byte. */
    byte readByte();

    /** Reads 2 bytes. */
    char readChar();

    /** Reads 2 bytes. */
    short readShort();

    /** Reads 4 bytes. */
    int readInt();

    /** Reads 8 bytes. */
    long readLong();

    /** Reads 4 bytes. */
    float readFloat();

    /** Reads 8 bytes. */
    double readDouble();

    /** Reads a length and UTF-8 text. */
    @Nullable
    String readString();

    /** Reads a length and that many bytes. */
    byte @Nullable [] readByteArray();

    /** Reads a length and that many items. */
    int @Nullable [] readIntArray();

    /** Reads a length and that many items. */
    long @Nullable [] readLongArray();

    /** Reads a length and that many items. */
    double @Nullable [] readDoubleArray();

    /** Reads a length and that many items. */
    float @Nullable [] readFloatArray();

    /** Reads a length and that many items. */
    boolean @Nullable [] readBooleanArray();

    /** Reads a length and that many items. */
    String @Nullable [] readStringArray();

    /** The older name of {@link #readString}. */
    default @Nullable String readUTF() {
        return readString();
    }

    /** Reads as many bytes as the array has. */
    void readFully(byte[] bytes);

    /** Reads a type id and the object that follows it. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Hazelcast's.
    <T> @Nullable T readObject();
}
