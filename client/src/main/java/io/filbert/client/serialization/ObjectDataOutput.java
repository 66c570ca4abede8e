package io.filbert.client.serialization;

import org.jspecify.annotations.Nullable;

/** Where a {@link StreamSerializer} writes. Numbers are big-endian. */
public interface ObjectDataOutput {
    /** Writes a byte that is 0 or 1. */
    void writeBoolean(boolean value);

    /** Writes 1 byte. */
    void writeByte(int value);

    /** Writes 2 bytes. */
    void writeChar(int value);

    /** Writes 2 bytes. */
    void writeShort(int value);

    /** Writes 4 bytes. */
    void writeInt(int value);

    /** Writes 8 bytes. */
    void writeLong(long value);

    /** Writes 4 bytes. */
    void writeFloat(float value);

    /** Writes 8 bytes. */
    void writeDouble(double value);

    /** Writes a length and UTF-8 text. */
    void writeString(@Nullable String value);

    /** Writes a length and the bytes. */
    void writeByteArray(byte @Nullable [] value);

    /** Writes a length and the items. */
    void writeIntArray(int @Nullable [] items);

    /** Writes a length and the items. */
    void writeLongArray(long @Nullable [] items);

    /** Writes a length and the items. */
    void writeDoubleArray(double @Nullable [] items);

    /** Writes a length and the items. */
    void writeFloatArray(float @Nullable [] items);

    /** Writes a length and the items. */
    void writeBooleanArray(boolean @Nullable [] items);

    /** Writes a length and the items. */
    void writeStringArray(String @Nullable [] items);

    /** The older name of {@link #writeString}. */
    default void writeUTF(@Nullable String value) {
        writeString(value);
    }

    /** Writes the bytes alone. */
    void write(byte[] bytes);

    /** Writes anything that the client can serialize, after its type id. */
    void writeObject(@Nullable Object value);
}
