package io.filbert.server.net;

import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a connection has read and not yet used: the beginning of a message, or whole ones while it is pushed
 * back. It grows with the bytes that arrive, not with the lengths that they announce.
 */
final class Leftover {
    private static final int MIN_CAPACITY = 4 << 10;

    private final BufferBudget budget;
    private @Nullable Buffer buffer;

    Leftover(BufferBudget budget) {
        this.budget = budget;
    }

    int length() {
        return buffer == null ? 0 : buffer.length();
    }

    /** Null if nothing is left over. Its user moves {@code start} past what it has used, then calls {@link #trim}. */
    @Nullable
    Buffer bytes() {
        return length() == 0 ? null : buffer;
    }

    void append(ByteBuffer source, int from, int to) {
        int needed = length() + to - from;
        if (buffer == null) {
            buffer = budget.allocate(Math.max(MIN_CAPACITY, needed));
        } else if (buffer.capacity() - buffer.end < to - from) {
            buffer = budget.grow(buffer, Math.max(needed, Math.min(2 * needed, needed + ReadBuffer.BYTES)));
        }
        buffer.append(source, from, to);
    }

    /**
     * The capacity that a long message should have before the next read, or 0 if it has enough.
     *
     * @param totalBytes the message's length if that is known, and else the most that it can be
     */
    int capacityWanted(int totalBytes) {
        if (buffer == null || length() < ReadBuffer.BYTES) {
            return 0;
        }
        int room = buffer.capacity() - buffer.end;
        return room >= Math.min(ReadBuffer.BYTES, totalBytes - length()) ? 0 : Math.min(4 * length(), totalBytes);
    }

    void grow(int capacity) {
        if (buffer != null && capacity > 0) {
            buffer = budget.grow(buffer, capacity);
        }
    }

    /** A small buffer is kept for the next read that ends inside a message. */
    void trim() {
        if (buffer != null && buffer.length() == 0) {
            buffer.start = 0;
            buffer.end = 0;
            if (buffer.capacity() > Backlog.FREE_BYTES) {
                release();
            }
        } else if (buffer != null && buffer.start > Math.max(ReadBuffer.BYTES, buffer.length())) {
            grow(buffer.length());
        }
    }

    void release() {
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
    }
}
