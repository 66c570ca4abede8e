package io.filbert.cluster;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes the big-endian fields of a control message into a growing array. {@link WireReader} is its inverse. */
final class WireWriter {
    private ByteBuffer out = ByteBuffer.allocate(128);

    private ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            out = ByteBuffer.allocate(2 * out.capacity() + bytes).put(out.flip());
        }
        return out;
    }

    WireWriter putByte(int value) {
        room(1).put((byte) value);
        return this;
    }

    WireWriter putBoolean(boolean value) {
        return putByte(value ? 1 : 0);
    }

    WireWriter putInt(int value) {
        room(4).putInt(value);
        return this;
    }

    WireWriter putLong(long value) {
        room(8).putLong(value);
        return this;
    }

    WireWriter putUuid(UUID value) {
        return putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits());
    }

    WireWriter putBytes(ByteBuffer value) {
        putInt(value.remaining()).room(value.remaining()).put(value.duplicate());
        return this;
    }

    WireWriter putString(String value) {
        return putBytes(ByteBuffer.wrap(value.getBytes(StandardCharsets.UTF_8)));
    }

    <T> WireWriter putAll(Collection<T> items, Consumer<T> putItem) {
        putInt(items.size());
        items.forEach(putItem);
        return this;
    }

    byte[] toArray() {
        return Arrays.copyOf(out.array(), out.position());
    }
}
