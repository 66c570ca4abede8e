package io.filbert.server.net;

import io.filbert.protocol.Frames;
import io.filbert.protocol.FramingException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins the fragments of one connection's messages, which may interleave. */
final class Fragments {
    static final int MAX_OPEN_MESSAGES = 64;

    private final BufferBudget budget;
    private final Map<Long, Buffer> open = new HashMap<>();
    private long bytes;

    Fragments(BufferBudget budget) {
        this.budget = budget;
    }

    /** The bytes of all messages that are begun and not ended. */
    long bytes() {
        return bytes;
    }

    /** Takes a fragment. After the last of a message, returns that message for the caller to release. */
    @Nullable
    Buffer add(ByteBuffer source, int from, int to, int maxBytes) {
        int flags = source.getShort(from + Frames.FLAGS_OFFSET);
        int content = from + source.getInt(from);
        if (content - from < Frames.FRAGMENT_HEADER_BYTES || content == to) {
            throw new FramingException("a fragment without an id or without frames");
        }
        long id = source.getLong(from + Frames.HEADER_BYTES);
        Buffer message = open.get(id);
        if ((message == null) != ((flags & Frames.BEGIN_FRAGMENT) != 0)) {
            throw new FramingException("a fragment out of order");
        }
        if (bytes + (to - content) > maxBytes || (message == null && open.size() == MAX_OPEN_MESSAGES)) {
            throw new FramingException(
                    "fragments of more than " + maxBytes + " bytes or " + MAX_OPEN_MESSAGES + " messages");
        }
        if (message == null) {
            message = budget.allocate(to - content);
        } else if (message.capacity() - message.end < to - content) {
            message = budget.grow(message, Math.min(Math.max(2 * message.end, message.end + to - content), maxBytes));
        }
        open.put(id, message);
        int firstFrame = message.end;
        message.append(source, content, to);
        bytes += to - content;
        if ((flags & Frames.END_FRAGMENT) == 0) {
            clearFinalFlag(message, firstFrame);
            return null;
        }
        open.remove(id);
        bytes -= message.length();
        return message;
    }

    void release() {
        open.values().forEach(Buffer::release);
        open.clear();
        bytes = 0;
    }

    /** Every fragment ends with the final flag, which in the joined message belongs to the last frame alone. */
    private static void clearFinalFlag(Buffer message, int firstFrame) {
        int frame = firstFrame;
        while (frame + message.bytes.getInt(frame) < message.end) {
            frame += message.bytes.getInt(frame);
        }
        int at = frame + Frames.FLAGS_OFFSET;
        message.bytes.putShort(at, (short) (message.bytes.getShort(at) & ~Frames.FINAL));
    }
}
