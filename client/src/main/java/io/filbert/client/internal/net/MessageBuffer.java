package io.filbert.client.internal.net;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageScanner;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers the bytes of one connection, and cuts them into messages. */
final class MessageBuffer {
    /** Twice what a Filbert member sends. */
    private static final int MAX_MESSAGE_BYTES = 512 << 20;

    private static final int USUAL_BYTES = 128 << 10;

    private final MessageScanner scanner = new MessageScanner();
    private byte[] bytes = new byte[USUAL_BYTES];
    private ByteBuffer view = HeapMessageWriter.littleEndian(bytes);
    private int start;
    private int end;

    void add(ByteBuf received) {
        int count = received.readableBytes();
        if (count > bytes.length - end) {
            int needed = end - start + count;
            moveTo(needed > bytes.length ? new byte[Math.max(needed, 2 * (end - start))] : bytes);
        }
        received.readBytes(bytes, end, count);
        end += count;
    }

    /** Returns null if no whole message is left. */
    @Nullable
    Message next() {
        int length = scanner.scan(view, start, end, MAX_MESSAGE_BYTES);
        if (length == MessageScanner.INCOMPLETE) {
            if (start == end) {
                moveTo(bytes.length > 8 * USUAL_BYTES ? new byte[USUAL_BYTES] : bytes);
            }
            return null;
        }
        start += length;
        return new Message(Arrays.copyOfRange(bytes, start - length, start));
    }

    private void moveTo(byte[] target) {
        System.arraycopy(bytes, start, target, 0, end - start);
        end -= start;
        start = 0;
        if (target != bytes) {
            bytes = target;
            view = HeapMessageWriter.littleEndian(bytes);
        }
    }
}
