package io.filbert.server.buffer;

import io.filbert.server.sizing.BufferPools;
import io.filbert.server.sizing.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The member-wide bound on network buffers. Thread-safe.
 *
 * <p>Whoever wants much asks first, and waits if refused. Two rules keep that from deadlocking. Requests may fill three
 * quarters of the budget; when half-read ones have done so, one connection at a time may overdraw it to finish. And large
 * replies can always use the last quarter, even if requests have spilled into it, since those may be waiting for them.
 */
public final class BufferBudget {

    /** Charged on top of each buffer's bytes, so that the budget also bounds their number and the Java heap. */
    private static final int OBJECT_COST_BYTES = 2048;

    /** Copies of replies up to this size are cheaper on the Java heap. */
    private static final int MAX_HEAP_COPY_BYTES = 256;

    /** What a connection may hold while the budget is exhausted, so that small calls still get through. */
    public static final int MIN_FREE_BYTES = 4 << 10;

    private static final int MAX_CONCURRENT_COPY_BYTES = 1 << 20;

    private final MemoryBudget shares;
    private final ResultMemory results;
    private final ByteBufAllocator allocator;
    private final long maxPeerQueueBytes;

    /** Messages up to this size are queued for other members without asking. */
    private final long freeForwardBytes;

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong largeReplyBytes = new AtomicLong();
    private final AtomicReference<@Nullable Object> overdrawing = new AtomicReference<>();
    private final AtomicBoolean copyingLarge = new AtomicBoolean();

    private volatile LongSupplier peerQueueBytes = () -> 0;
    private volatile int maxValueBytes;

    /** {@code limitBytes} is the share for buffers, except in tests. */
    public BufferBudget(MemoryBudget shares, long limitBytes) {
        this(shares, limitBytes, BufferPools.allocatorFor(shares));
    }

    public BufferBudget(MemoryBudget shares, long limitBytes, ByteBufAllocator allocator) {
        this.shares = shares;
        this.limitBytes = limitBytes;
        this.allocator = allocator;
        results = new ResultMemory(shares.resultHeapBytes());
        maxValueBytes = shares.maxValueBytes();
        maxPeerQueueBytes = shares.forwardedBytes();
        freeForwardBytes = Math.max(MIN_FREE_BYTES, Math.min(maxPeerQueueBytes / 512, Backlog.FREE_BYTES));
    }

    /** The plan that this budget is a part of. */
    public MemoryBudget shares() {
        return shares;
    }

    /** The largest value that this member and all its peers can take. */
    public int maxValueBytes() {
        return maxValueBytes;
    }

    /** Says what the cluster's smallest member can take, since any value may reach it as a backup or by migration. */
    public void limitValuesTo(int bytes) {
        maxValueBytes = Math.min(bytes, shares.maxValueBytes());
    }

    public ResultMemory results() {
        return results;
    }

    public ByteBufAllocator allocator() {
        return allocator;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    public long limitBytes() {
        return limitBytes;
    }

    /** Whether the share for requests is used up. */
    public boolean isTight() {
        return usedBytes.get() > requestLimitBytes();
    }

    /** Whether all of it is used up, so that even what each connection may hold without asking has to shrink. */
    public boolean isExhausted() {
        return usedBytes.get() > limitBytes;
    }

    /** Whether a connection that holds so much has to ask before it takes more. */
    public boolean isAboveFree(long bytes) {
        return bytes > MIN_FREE_BYTES && (bytes > Backlog.FREE_BYTES || isExhausted());
    }

    /** Whether somebody may be waiting for buffers. */
    public boolean isScarce() {
        return isTight() || overdrawing.get() != null;
    }

    /** Whether a connection that holds half-read requests may read on, and take so many more bytes. */
    public boolean admitsRequest(Object connection, long moreBytes) {
        return usedBytes.get() + moreBytes <= requestLimitBytes()
                || overdrawing.get() == connection
                || overdrawing.compareAndSet(null, connection);
    }

    /** Says that a connection holds no half-read request any more. */
    public void endOverdraft(Object connection) {
        if (overdrawing.get() == connection) {
            overdrawing.set(null);
        }
    }

    public boolean admitsReply(long bytes) {
        return usedBytes.get() + bytes <= limitBytes || largeReplyBytes.get() < limitBytes - requestLimitBytes();
    }

    /** Returns an empty direct buffer for a reply that does not fit the outbox. */
    Buffer allocateReply(int capacity) {
        Buffer reply = allocate(capacity);
        reply.isLargeReply = true;
        largeReplyBytes.addAndGet(capacity);
        return reply;
    }

    /**
     * Copies another member's answer, which cannot be pushed back, or returns null if there is no room for it.
     *
     * @param canBeRepeated whether its call can be made again; the answer to any other may overdraw the budget by half
     */
    public @Nullable Buffer copyOfAnswer(ByteBuffer answer, boolean canBeRepeated) {
        int bytes = answer.remaining();
        if (!isAboveFree(bytes)) {
            return copyOfReply(answer, answer.position(), answer.limit());
        }
        if (!admitsReply(bytes) && (canBeRepeated || usedBytes.get() + bytes > limitBytes / 2 * 3)) {
            return null;
        }
        Buffer copy = allocateReply(bytes);
        copy.append(answer, answer.position(), answer.limit());
        return copy;
    }

    /** The bytes that are queued for all other members. It takes a lock for each link. */
    public long peerQueueBytes() {
        return peerQueueBytes.getAsLong();
    }

    /** Says where to learn how many bytes are queued for other members. */
    public void watchPeerQueues(LongSupplier queuedBytes) {
        peerQueueBytes = queuedBytes;
    }

    /**
     * Runs a task that copies a message to the Java heap and queues it for another member, or returns false if that has
     * to wait. Large ones take turns, or all workers could find the queues short at the same moment.
     */
    public boolean tryHeapCopy(int bytes, Runnable copyAndSend) {
        if (bytes <= freeForwardBytes) {
            copyAndSend.run();
            return true;
        }
        boolean large = bytes > MAX_CONCURRENT_COPY_BYTES;
        if (large && !copyingLarge.compareAndSet(false, true)) {
            return false;
        }
        try {
            if (peerQueueBytes() > maxPeerQueueBytes) {
                return false;
            }
            copyAndSend.run();
            return true;
        } finally {
            if (large) {
                copyingLarge.set(false);
            }
        }
    }

    /** Returns an empty direct buffer without asking: it is small, or the caller has asked. */
    public Buffer allocate(int capacity) {
        return adopt(allocator.directBuffer(capacity, capacity));
    }

    /** Returns a larger buffer with the same content, at its start, and releases the old one. */
    public Buffer grow(Buffer old, int capacity) {
        Buffer larger = allocate(capacity);
        larger.append(old.bytes, old.start, old.end);
        old.release();
        return larger;
    }

    /** Requests are always copied to direct memory, so that the code that reads them sees one class of buffer. */
    public Buffer copyOfRequest(ByteBuffer source, int from, int to) {
        Buffer copy = allocate(to - from);
        copy.append(source, from, to);
        return copy;
    }

    public Buffer copyOfReply(ByteBuffer source, int from, int to) {
        if (to - from > MAX_HEAP_COPY_BYTES) {
            return copyOfRequest(source, from, to);
        }
        usedBytes.addAndGet(costOf(to - from));
        Buffer copy = new Buffer(this, ByteBuffer.allocate(to - from).order(ByteOrder.LITTLE_ENDIAN), null);
        copy.append(source, from, to);
        return copy;
    }

    Buffer adopt(ByteBuf memory) {
        usedBytes.addAndGet(costOf(memory.capacity()));
        return new Buffer(this, viewOf(memory), memory);
    }

    public static ByteBuffer viewOf(ByteBuf memory) {
        return memory.nioBuffer(0, memory.capacity()).order(ByteOrder.LITTLE_ENDIAN);
    }

    void refund(Buffer buffer) {
        usedBytes.addAndGet(-costOf(buffer.capacity()));
        if (buffer.isLargeReply) {
            largeReplyBytes.addAndGet(-buffer.capacity());
        }
    }

    static long costOf(int capacity) {
        return (long) capacity + OBJECT_COST_BYTES;
    }

    private long requestLimitBytes() {
        return limitBytes / 4 * 3;
    }
}
