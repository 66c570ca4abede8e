package io.filbert.server.buffer;

import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes of requests or replies that outlive the read that brought them. It counts against the {@link BufferBudget}
 * until its one owner releases it. Its content lies between {@link #start} and {@link #end}.
 */
public final class Buffer {
    /** Little-endian; use absolute positions only. */
    public final ByteBuffer bytes;

    public int start;
    public int end;

    /** Whether it counts against the share that the budget keeps for replies. */
    boolean isLargeReply;

    private final BufferBudget budget;

    /** Null when the bytes are on the Java heap. */
    private final @Nullable ByteBuf memory;

    private @Nullable LongConsumer account;

    Buffer(BufferBudget budget, ByteBuffer bytes, @Nullable ByteBuf memory) {
        this.budget = budget;
        this.bytes = bytes;
        this.memory = memory;
    }

    public int length() {
        return end - start;
    }

    public int capacity() {
        return bytes.capacity();
    }

    public void append(ByteBuffer source, int from, int to) {
        bytes.put(end, source, from, to - from);
        end += to - from;
    }

    /** A reader of its content, which is one response. */
    public MessageReader asResponse() {
        return new MessageReader().wrapResponse(bytes, start, end);
    }

    /** Narrows a response that is one list to the frames of its items. */
    public Buffer trimToList() {
        start += Frames.RESPONSE_HEADER_BYTES + Frames.HEADER_BYTES;
        end -= Frames.HEADER_BYTES;
        return this;
    }

    public byte[] toArray() {
        byte[] copy = new byte[length()];
        bytes.get(start, copy);
        return copy;
    }

    /** The content for Netty to write, with a reference of its own. */
    public ByteBuf retainContent() {
        return memory == null
                ? Unpooled.wrappedBuffer(bytes.slice(start, length()))
                : memory.retain().setIndex(start, end);
    }

    /** Also counts this buffer against the given account, and no longer against an earlier one. */
    public Buffer chargeTo(@Nullable LongConsumer newAccount) {
        LongConsumer old = account;
        account = newAccount;
        if (newAccount != null) {
            newAccount.accept(BufferBudget.costOf(capacity()));
        }
        if (old != null) {
            old.accept(-BufferBudget.costOf(capacity()));
        }
        return this;
    }

    public void release() {
        if (memory != null) {
            memory.release();
        }
        budget.refund(this);
        chargeTo(null);
    }
}
