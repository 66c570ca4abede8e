package io.filbert.client.internal.net;

import io.filbert.protocol.Frames;
import io.filbert.protocol.FramingException;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A reply or an event that owns its bytes. One thread at a time reads it. */
public final class Message {
    public final byte[] bytes;
    public final MessageReader reader = new MessageReader();

    public Message(byte[] bytes) {
        this.bytes = bytes;
        ByteBuffer buffer = HeapMessageWriter.littleEndian(bytes);
        if ((flags() & Frames.UNFRAGMENTED) != Frames.UNFRAGMENTED) {
            throw new FramingException("a fragmented message");
        }
        if (isEvent()) {
            reader.wrapRequest(buffer, 0, bytes.length);
        } else {
            reader.wrapResponse(buffer, 0, bytes.length);
        }
    }

    boolean isEvent() {
        return (flags() & Frames.EVENT) != 0;
    }

    /** Of an event: which of its listener's events it is, from 0. */
    public int eventNumber() {
        return (reader.type() & 0xff) - 2;
    }

    /** Whether the first fixed-size parameter is true. */
    public boolean isTrue() {
        return reader.fixedByte(0) != 0;
    }

    /** Copies the next frame, unless it is null. */
    public byte @Nullable [] nextBytesOrNull() {
        if (reader.skipNull()) {
            return null;
        }
        reader.nextBytes();
        return Arrays.copyOfRange(bytes, reader.frameOffset(), reader.frameOffset() + reader.frameLength());
    }

    /** Returns the content of the next frame, to read its numbers in order. */
    public ByteBuffer nextFrame() {
        reader.nextBytes();
        return reader.buffer().slice(reader.frameOffset(), reader.frameLength()).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Reads a list, each of whose items takes one or more frames. */
    public <T extends @Nullable Object> List<T> nextList(Function<Message, T> item) {
        List<T> items = new ArrayList<>();
        for (reader.begin(); !reader.skipEnd(); ) {
            items.add(item.apply(this));
        }
        return items;
    }

    public static UUID readUuid(ByteBuffer frame) {
        frame.get();
        return new UUID(frame.getLong(), frame.getLong());
    }

    private int flags() {
        return (bytes[Frames.FLAGS_OFFSET + 1] & 0xff) << Byte.SIZE;
    }
}
