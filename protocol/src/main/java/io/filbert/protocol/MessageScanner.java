package io.filbert.protocol;

import java.nio.ByteBuffer;

/**
 * Finds where messages end in a stream. It remembers how far it got in an incomplete message, so a message that arrives
 * in many reads is still scanned once. The message may be copied elsewhere between calls.
 */
public final class MessageScanner {
    public static final int INCOMPLETE = -1;

    private int scannedBytes;
    private int neededBytes;
    private boolean sawFinalFrame;

    /**
     * Returns the length of the message that begins at {@code start}, or {@link #INCOMPLETE}.
     *
     * @throws FramingException if a frame length is impossible, or the message longer than {@code maxBytes}
     */
    public int scan(ByteBuffer buffer, int start, int end, int maxBytes) {
        int available = end - start;
        int at = scannedBytes;
        while (available - at >= Frames.HEADER_BYTES) {
            int length = buffer.getInt(start + at);
            if (length < Frames.HEADER_BYTES) {
                throw new FramingException("a frame of " + length + " bytes");
            }
            if (length > maxBytes - at) {
                throw new FramingException("a message of more than " + maxBytes + " bytes");
            }
            boolean isFinal = (buffer.getShort(start + at + Frames.FLAGS_OFFSET) & Frames.FINAL) != 0;
            if (length > available - at) {
                return incomplete(at, at + length, isFinal);
            }
            at += length;
            if (isFinal) {
                scannedBytes = 0;
                return at;
            }
        }
        return incomplete(at, at + Frames.HEADER_BYTES, false);
    }

    /** After {@link #INCOMPLETE}: the message has at least this many bytes. */
    public int neededBytes() {
        return neededBytes;
    }

    /** After {@link #INCOMPLETE}: whether {@link #neededBytes} is the whole message. */
    public boolean knowsLength() {
        return sawFinalFrame;
    }

    private int incomplete(int scanned, int needed, boolean isFinal) {
        scannedBytes = scanned;
        neededBytes = needed;
        sawFinalFrame = isFinal;
        return INCOMPLETE;
    }
}
