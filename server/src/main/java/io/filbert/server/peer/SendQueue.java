package io.filbert.server.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that wait for one link. Small messages are packed into direct chunks. A large payload is kept by reference,
 * and leaves in slices, so it is never copied whole. Guarded by its link.
 */
final class SendQueue {
    /** The largest size that Netty's allocator serves from a cache of the thread. */
    private static final int CHUNK_BYTES = 32 << 10;

    private static final int MIN_REFERENCE_BYTES = 4 * CHUNK_BYTES;
    private static final int SLICE_BYTES = 256 << 10;

    private final ByteBufAllocator allocator;
    private final ArrayDeque<ByteBuf> pieces = new ArrayDeque<>();

    /** The last piece, if more can be added to it. */
    private @Nullable ByteBuf open;

    private long bytes;

    SendQueue(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    long bytes() {
        return bytes;
    }

    void add(byte[] header, int headerLength, byte[] payload, int payloadLength, @Nullable ByteBuf tail) {
        int length = headerLength + payloadLength + (tail == null ? 0 : tail.readableBytes());
        withRoom(Integer.BYTES).writeInt(length);
        copy(header, headerLength);
        if (payloadLength < MIN_REFERENCE_BYTES) {
            copy(payload, payloadLength);
        } else {
            pieces.add(Unpooled.wrappedBuffer(payload, 0, payloadLength));
            open = null;
        }
        if (tail != null) {
            addTail(tail);
        }
        bytes += Integer.BYTES + length;
    }

    /** Moves pieces to the batch until it has at least {@code enoughBytes} or none is left, and returns its bytes. */
    int take(List<ByteBuf> batch, int enoughBytes) {
        int taken = 0;
        while (taken < enoughBytes && !pieces.isEmpty()) {
            ByteBuf first = pieces.element();
            ByteBuf piece =
                    first.readableBytes() > SLICE_BYTES ? first.readRetainedSlice(SLICE_BYTES) : pieces.remove();
            taken += piece.readableBytes();
            batch.add(piece);
        }
        if (pieces.isEmpty()) {
            open = null;
        }
        bytes -= taken;
        return taken;
    }

    void clear() {
        while (!pieces.isEmpty()) {
            pieces.remove().release();
        }
        open = null;
        bytes = 0;
    }

    private void addTail(ByteBuf tail) {
        if (tail.readableBytes() >= MIN_REFERENCE_BYTES) {
            pieces.add(tail.retainedSlice());
            open = null;
            return;
        }
        for (int at = tail.readerIndex(); at < tail.writerIndex(); ) {
            ByteBuf chunk = withRoom(1);
            int count = Math.min(tail.writerIndex() - at, chunk.writableBytes());
            chunk.writeBytes(tail, at, count);
            at += count;
        }
    }

    private void copy(byte[] source, int length) {
        for (int at = 0; at < length; ) {
            ByteBuf chunk = withRoom(1);
            int count = Math.min(length - at, chunk.writableBytes());
            chunk.writeBytes(source, at, count);
            at += count;
        }
    }

    private ByteBuf withRoom(int needed) {
        if (open == null || open.writableBytes() < needed) {
            open = allocator.directBuffer(CHUNK_BYTES, CHUNK_BYTES);
            pieces.add(open);
        }
        return open;
    }
}
