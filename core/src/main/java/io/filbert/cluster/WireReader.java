package io.filbert.cluster;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** Reads what {@link WireWriter} wrote. A malformed message ends in a runtime exception, never a huge allocation. */
final class WireReader {
    private final ByteBuffer in;

    WireReader(byte[] message) {
        in = ByteBuffer.wrap(message);
    }

    int getByte() {
        return in.get();
    }

    boolean getBoolean() {
        return in.get() != 0;
    }

    int getInt() {
        return in.getInt();
    }

    long getLong() {
        return in.getLong();
    }

    UUID getUuid() {
        return new UUID(in.getLong(), in.getLong());
    }

    /** Returns a buffer that wraps the whole of a new array. */
    ByteBuffer getBytes() {
        byte[] bytes = new byte[getCount()];
        in.get(bytes);
        return ByteBuffer.wrap(bytes);
    }

    String getString() {
        return StandardCharsets.UTF_8.decode(getBytes()).toString();
    }

    <T> List<T> getAll(Supplier<T> getItem) {
        int count = getCount();
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(getItem.get());
        }
        return Collections.unmodifiableList(items);
    }

    private int getCount() {
        int count = in.getInt();
        if (count < 0 || count > in.remaining()) {
            throw new IllegalArgumentException("A count of " + count + " with " + in.remaining() + " bytes left");
        }
        return count;
    }
}
