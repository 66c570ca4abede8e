package io.filbert.server.buffer;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The buffer into which a worker writes replies, for one connection at a time. It is lent to the socket and reused, so
 * it stays in the cache and a reply allocates nothing. Only a reply that does not fit gets memory of its own.
 */
public final class Outbox extends MessageWriter {
    private static final int CAPACITY = 512 << 10;

    /** While the budget is exhausted, it is sent at this size, so that a client that does not read is noticed early. */
    private static final int SCARCE_BYTES = 8 << 10;

    /** Room for the frames around a reserved key or value. */
    private static final int SLACK_BYTES = 256;

    private final BufferBudget budget;
    private final int maxReplyBytes;
    private ByteBuf memory;
    private ByteBuffer view;
    private @Nullable Buffer overflow;

    public Outbox(BufferBudget budget) {
        this(budget, newMemory(budget));
    }

    private Outbox(BufferBudget budget, ByteBuf memory) {
        super(BufferBudget.viewOf(memory));
        this.budget = budget;
        this.memory = memory;
        maxReplyBytes = budget.shares().maxReplyBytes();
        view = buffer;
    }

    /** Called once its worker has ended. */
    public void release() {
        memory.release();
    }

    public int maxReplyBytes() {
        return maxReplyBytes;
    }

    public RequestException resultTooLarge() {
        return new RequestException(
                ErrorCode.RESULT_TOO_LARGE,
                "The result is larger than " + (maxReplyBytes >> 20) + " MiB; use an iterator or ask for fewer keys");
    }

    /** Whether it should be sent before the next request is executed. */
    public boolean isHalfFull() {
        return position > SCARCE_BYTES && (position > CAPACITY / 2 || budget.isExhausted());
    }

    /** Makes room for a user's bytes before they are added. Returns false if the request has to wait for the budget. */
    public boolean reserve(long bytes) {
        long needed = position + bytes + SLACK_BYTES;
        boolean fits = needed <= buffer.limit();
        // Once the budget is exhausted, only small replies get by without asking.
        if (fits && (bytes <= BufferBudget.MIN_FREE_BYTES || overflow != null || !budget.isExhausted())) {
            return true;
        }
        if (needed > maxReplyBytes) {
            throw resultTooLarge();
        }
        int capacity = fits ? (int) needed : capacityFor((int) needed);
        if (!budget.admitsReply(capacity)) {
            return false;
        }
        moveTo(budget.allocateReply(capacity));
        return true;
    }

    /** Takes out what was written after {@code mark}. */
    public Buffer cut(int mark) {
        Buffer large = overflow;
        Buffer taken;
        if (large != null && mark < CAPACITY && position > large.capacity() / 2) {
            view.put(0, large.bytes, 0, mark);
            large.start = mark;
            large.end = position;
            overflow = null;
            buffer = view;
            taken = large;
        } else {
            taken = budget.copyOfReply(buffer, mark, position);
        }
        position = mark;
        return taken;
    }

    /** Like {@link #cut}, for a message that is a request. */
    public Buffer cutRequest(int mark) {
        Buffer taken = budget.copyOfRequest(buffer, mark, position);
        position = mark;
        return taken;
    }

    /** Returns the content for a write, to be followed by {@link #reclaim}; or null if it has to be {@link #cut}. */
    public @Nullable ByteBuf lend() {
        return overflow == null ? memory.retain().setIndex(0, position) : null;
    }

    public void clear() {
        position = 0;
        if (overflow != null) {
            overflow.release();
            overflow = null;
            buffer = view;
        }
    }

    /** If the socket still holds what was lent, gives that memory up and returns it, for release after the write. */
    public @Nullable Buffer reclaim() {
        if (memory.refCnt() == 1) {
            return null;
        }
        Buffer lost = budget.adopt(memory);
        memory = newMemory(budget);
        view = BufferBudget.viewOf(memory);
        buffer = view;
        return lost;
    }

    @Override
    protected void grow(int moreBytes) {
        moveTo(budget.allocateReply(capacityFor(position + moreBytes + SLACK_BYTES)));
    }

    private int capacityFor(int needed) {
        return Math.max(needed, Math.min(2 * buffer.limit(), maxReplyBytes));
    }

    private void moveTo(Buffer larger) {
        larger.bytes.put(0, buffer, 0, position);
        if (overflow != null) {
            overflow.release();
        }
        overflow = larger;
        buffer = larger.bytes;
    }

    private static ByteBuf newMemory(BufferBudget budget) {
        return budget.allocator().directBuffer(CAPACITY, CAPACITY);
    }
}
