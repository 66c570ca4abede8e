package io.filbert.server.structure.collection;

import io.filbert.failure.JavaHeap;
import io.filbert.protocol.Data;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.store.alloc.Bytes;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/**
 * The values in a request's list, for looking items up. It is an open hash table of their offsets, so it takes less memory
 * than the request. The hash has the store's seed, so a client cannot choose values that collide.
 */
final class GivenSet {
    private static final int FREE = 0;

    private final long seed;

    /** An offset is negated once its value has been seen. */
    private final IntBuffer slots;

    private int next;
    private int unread;
    private int unseen;

    GivenSet(MessageReader request, long seed) {
        this.seed = seed;
        unread = request.beginDataList();
        next = request.position() - request.start();
        slots = HeapMessageWriter.littleEndian(JavaHeap.allocate(Integer.BYTES * (2 * unread + 1)))
                .asIntBuffer();
    }

    /** A value's partition hash takes no part in equality. */
    static boolean equal(ByteBuffer one, int oneAt, ByteBuffer other, int otherAt, int length) {
        return Bytes.equal(one, oneAt + Data.TYPE_OFFSET, other, otherAt + Data.TYPE_OFFSET, length - Data.TYPE_OFFSET);
    }

    /** Takes in a step's worth of values, and returns true if it has them all. */
    boolean fill(MessageReader request) {
        request.seek(request.start() + next);
        long bytes = 0;
        for (int count = 0; unread > 0 && !Items.isEnough(count, bytes); count++, unread--) {
            request.nextData();
            int slot = slotOf(request, request.buffer(), request.frameOffset(), request.frameLength());
            if (slots.get(slot) == FREE) {
                slots.put(slot, next);
                unseen++;
            }
            next = request.position() - request.start();
            bytes += request.frameLength();
        }
        return unread == 0;
    }

    /** Whether it has the item that the cursor is at. That value then counts as seen. */
    boolean sees(Items items) {
        if (items.length() == 0) {
            return false;
        }
        int slot = slotOf(items.request.message, items.copy(), 0, items.length());
        if (slots.get(slot) > 0) {
            slots.put(slot, -slots.get(slot));
            unseen--;
        }
        return slots.get(slot) != FREE;
    }

    boolean hasSeenAll() {
        return unseen == 0;
    }

    /** The slot that has a value, or else the one that it would get. */
    private int slotOf(MessageReader request, ByteBuffer source, int at, int length) {
        long hash = Bytes.hash(seed, 0, source, at + Data.TYPE_OFFSET, length - Data.TYPE_OFFSET);
        int slot = (int) (((hash >>> Integer.SIZE) * slots.capacity()) >>> Integer.SIZE);
        for (; slots.get(slot) != FREE; slot = (slot + 1) % slots.capacity()) {
            int frame = request.start() + Math.abs(slots.get(slot));
            if (request.buffer().getInt(frame) == Frames.HEADER_BYTES + length
                    && equal(request.buffer(), frame + Frames.HEADER_BYTES, source, at, length)) {
                break;
            }
        }
        return slot;
    }
}
