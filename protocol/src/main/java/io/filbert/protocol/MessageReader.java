package io.filbert.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor over one message that {@link MessageScanner} has found, read in place. Fixed-size parameters are
 * read by position and the others frame by frame. Whatever is missing or too short gives a {@link RequestException};
 * whatever is left over is ignored, since later versions of the protocol add to the end.
 */
public final class MessageReader {
    private static final ByteBuffer NOTHING = ByteBuffer.allocateDirect(0);

    private ByteBuffer buffer = NOTHING;
    private int start;
    private int end;
    private int fixedStart;
    private int fixedEnd;
    private int nextFrame;
    private int frameOffset;
    private int frameLength;

    /** Throws {@link FramingException} if there is not even a correlation id to send an error to. */
    public MessageReader wrapRequest(ByteBuffer source, int from, int to) {
        return wrap(source, from, to, Frames.REQUEST_HEADER_BYTES);
    }

    public MessageReader wrapResponse(ByteBuffer source, int from, int to) {
        return wrap(source, from, to, Frames.RESPONSE_HEADER_BYTES);
    }

    @SuppressWarnings("ReferenceEquality")
    private MessageReader wrap(ByteBuffer source, int from, int to, int headerBytes) {
        // Storing a reference costs a collector barrier, and the buffer is nearly always the same.
        if (buffer != source) {
            buffer = source;
        }
        start = from;
        end = to;
        fixedStart = from + headerBytes;
        fixedEnd = from + source.getInt(from);
        nextFrame = fixedEnd;
        if (fixedEnd < fixedStart) {
            throw new FramingException("a first frame of " + (fixedEnd - from) + " bytes");
        }
        return this;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public int start() {
        return start;
    }

    public int length() {
        return end - start;
    }

    public int type() {
        return buffer.getInt(start + Frames.TYPE_OFFSET);
    }

    /** Whether this response is an error. */
    public boolean isError() {
        return type() == 0;
    }

    public long correlationId() {
        return buffer.getLong(start + Frames.CORRELATION_ID_OFFSET);
    }

    public int partition() {
        return buffer.getInt(start + Frames.PARTITION_OFFSET);
    }

    /** Whether the fixed part has at least so many bytes. */
    public boolean hasFixed(int bytes) {
        return fixedStart + bytes <= fixedEnd;
    }

    public byte fixedByte(int position) {
        return buffer.get(fixed(position, 1));
    }

    public int fixedInt(int position) {
        return buffer.getInt(fixed(position, Integer.BYTES));
    }

    public long fixedLong(int position) {
        return buffer.getLong(fixed(position, Long.BYTES));
    }

    /** Changes the message in place, as does the next. */
    public void setFixedLong(int position, long value) {
        buffer.putLong(fixed(position, Long.BYTES), value);
    }

    public void setPartition(int partition) {
        buffer.putInt(start + Frames.PARTITION_OFFSET, partition);
    }

    public @Nullable UUID fixedUuid(int position) {
        int at = fixed(position, Frames.UUID_BYTES);
        return buffer.get(at) != 0 ? null : new UUID(buffer.getLong(at + 1), buffer.getLong(at + 1 + Long.BYTES));
    }

    /** Where the content of the frame that was read last begins. */
    public int frameOffset() {
        return frameOffset;
    }

    public int frameLength() {
        return frameLength;
    }

    /** Where the next frame begins; {@link #seek} returns there. */
    public int position() {
        return nextFrame;
    }

    public void seek(int position) {
        nextFrame = position;
    }

    /** Moves back to before the first frame after the fixed part. */
    public void rewind() {
        nextFrame = fixedEnd;
    }

    /** Moves to a frame that is neither null nor a marker. */
    public void nextBytes() {
        if ((next() & (Frames.NULL | Frames.BEGIN_STRUCTURE | Frames.END_STRUCTURE)) != 0) {
            throw RequestException.malformed("a parameter is null or out of place");
        }
    }

    /** Moves to a frame that holds a serialized key or value. */
    public void nextData() {
        nextBytes();
        if (frameLength < Data.HEADER_BYTES) {
            throw RequestException.malformed("serialized data of " + frameLength + " bytes");
        }
    }

    /** Moves to the next frame, and returns its content as a big-endian view. */
    public ByteBuffer nextSlice() {
        nextBytes();
        return buffer.slice(frameOffset, frameLength);
    }

    /** Moves into a list of serialized keys or values, and returns their number once it has checked them all. */
    public int beginDataList() {
        begin();
        int first = nextFrame;
        int count = 0;
        for (; !skipEnd(); count++) {
            nextData();
        }
        nextFrame = first;
        return count;
    }

    public String nextString(int maxBytes) {
        nextBytes();
        if (frameLength > maxBytes) {
            throw RequestException.malformed("a name of more than " + maxBytes + " bytes");
        }
        byte[] bytes = new byte[frameLength];
        buffer.get(frameOffset, bytes);
        return new String(bytes, UTF_8);
    }

    /** Reads the int with which the fixed part of a structure begins. */
    public int nextInt() {
        nextBytes();
        if (frameLength < Integer.BYTES) {
            throw RequestException.malformed("a structure is too short");
        }
        return buffer.getInt(frameOffset);
    }

    /** Whether there is another frame. Older clients leave the last parameters out. */
    public boolean hasNext() {
        return nextFrame < end;
    }

    /** Skips the next frame if it is null, and says whether it was. */
    public boolean skipNull() {
        return skipIf(Frames.NULL);
    }

    /** Moves into a list or a structure. */
    public void begin() {
        if (!skipIf(Frames.BEGIN_STRUCTURE)) {
            throw RequestException.malformed("a list is missing");
        }
    }

    /** Leaves the list or structure if it has no more items, and says whether it did. */
    public boolean skipEnd() {
        return skipIf(Frames.END_STRUCTURE);
    }

    /** Leaves the list or structure, passing over whatever else it has. */
    public void skipToEnd() {
        for (int depth = 1; depth > 0; ) {
            int flags = next();
            depth += (flags & Frames.BEGIN_STRUCTURE) != 0 ? 1 : (flags & Frames.END_STRUCTURE) != 0 ? -1 : 0;
        }
    }

    private boolean skipIf(int flag) {
        int before = nextFrame;
        boolean matches = (next() & flag) != 0;
        if (!matches) {
            nextFrame = before;
        }
        return matches;
    }

    private int next() {
        int at = nextFrame;
        if (at >= end) {
            throw RequestException.malformed("a parameter is missing");
        }
        int length = buffer.getInt(at);
        frameOffset = at + Frames.HEADER_BYTES;
        frameLength = length - Frames.HEADER_BYTES;
        nextFrame = at + length;
        return buffer.getShort(at + Frames.FLAGS_OFFSET);
    }

    private int fixed(int position, int bytes) {
        if (fixedStart + position + bytes > fixedEnd) {
            throw RequestException.malformed("the first frame is too short");
        }
        return fixedStart + position;
    }
}
