package io.filbert.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Appends messages to a little-endian buffer that a subclass provides. A message is begun, gets its fixed-size
 * parameters, then its other frames, and is ended. The {@code put} methods add to whichever frame was begun last.
 */
public abstract class MessageWriter {
    protected ByteBuffer buffer;
    protected int position;

    private int frameStart;

    protected MessageWriter(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** Replaces {@link #buffer} by one with the same content and room for so many more bytes. */
    protected abstract void grow(int moreBytes);

    /** The buffer as it is now; it can change whenever something is added. */
    public final ByteBuffer buffer() {
        return buffer;
    }

    public final int position() {
        return position;
    }

    /** Forgets whatever was written after a position at which no message was open. */
    public final void rewind(int earlierPosition) {
        position = earlierPosition;
    }

    public final MessageWriter beginRequest(MessageType type, long correlationId, int partition) {
        int at = beginMessage(Frames.REQUEST_HEADER_BYTES, 0, type.id(), correlationId);
        buffer.putInt(at + Frames.PARTITION_OFFSET, partition);
        return this;
    }

    /** The response tells the client to expect no acknowledgements from backups: the member has waited for those. */
    public final MessageWriter beginResponse(MessageType request, long correlationId) {
        return beginResponse(request.id() + 1, correlationId);
    }

    /** {@code event} counts from 0 among the events of the request that registered the listener. */
    public final MessageWriter beginEvent(MessageType request, int event, long correlationId, int partition) {
        int at = beginMessage(Frames.REQUEST_HEADER_BYTES, Frames.EVENT, request.id() + 2 + event, correlationId);
        buffer.putInt(at + Frames.PARTITION_OFFSET, partition);
        return this;
    }

    /** Writes a whole error message. */
    public final void error(long correlationId, RequestException error) {
        beginResponse(0, correlationId).begin();
        for (Throwable each = error; each instanceof RequestException link; each = each.getCause()) {
            begin().frame().putInt(link.code().code).string(link.className()).string(link.text());
            // An empty stack trace, then the end of the error.
            begin().end().end();
        }
        end().endMessage();
    }

    public final void endMessage() {
        int at = frameStart + Frames.FLAGS_OFFSET;
        buffer.putShort(at, (short) (buffer.getShort(at) | Frames.FINAL));
    }

    /** Adds a frame and returns the position of its content, which the caller fills in. */
    public final int frameOf(int bytes) {
        return addFrame(bytes, 0);
    }

    /** Adds an empty frame for the {@code put} methods to fill. */
    public final MessageWriter frame() {
        addFrame(0, 0);
        return this;
    }

    public final MessageWriter nullFrame() {
        addFrame(0, Frames.NULL);
        return this;
    }

    /** Begins a list or a structure. */
    public final MessageWriter begin() {
        addFrame(0, Frames.BEGIN_STRUCTURE);
        return this;
    }

    /** Ends a list or a structure. */
    public final MessageWriter end() {
        addFrame(0, Frames.END_STRUCTURE);
        return this;
    }

    public final MessageWriter string(String text) {
        return bytes(text.getBytes(UTF_8));
    }

    public final MessageWriter bytes(byte[] bytes) {
        int at = frameOf(bytes.length);
        buffer.put(at, bytes);
        return this;
    }

    public final MessageWriter bytes(ByteBuffer source, int offset, int length) {
        int at = frameOf(length);
        buffer.put(at, source, offset, length);
        return this;
    }

    /** Adds bytes that are frames already. */
    public final void append(ByteBuffer source, int offset, int length) {
        int at = claim(length);
        buffer.put(at, source, offset, length);
    }

    public final MessageWriter putBoolean(boolean value) {
        return putByte(value ? 1 : 0);
    }

    public final MessageWriter putByte(int value) {
        int at = extendFrame(1);
        buffer.put(at, (byte) value);
        return this;
    }

    public final MessageWriter putInt(int value) {
        int at = extendFrame(Integer.BYTES);
        buffer.putInt(at, value);
        return this;
    }

    public final MessageWriter putLong(long value) {
        int at = extendFrame(Long.BYTES);
        buffer.putLong(at, value);
        return this;
    }

    public final MessageWriter putUuid(@Nullable UUID uuid) {
        return uuid == null
                ? putBoolean(true).putLong(0).putLong(0)
                : putBoolean(false).putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
    }

    private MessageWriter beginResponse(int type, long correlationId) {
        int at = beginMessage(Frames.RESPONSE_HEADER_BYTES, 0, type, correlationId);
        buffer.put(at + Frames.PARTITION_OFFSET, (byte) 0);
        return this;
    }

    private int beginMessage(int headerBytes, int flags, int type, long correlationId) {
        addFrame(headerBytes - Frames.HEADER_BYTES, Frames.UNFRAGMENTED | flags);
        buffer.putInt(frameStart + Frames.TYPE_OFFSET, type);
        buffer.putLong(frameStart + Frames.CORRELATION_ID_OFFSET, correlationId);
        return frameStart;
    }

    private int addFrame(int contentBytes, int flags) {
        frameStart = claim(Frames.HEADER_BYTES + contentBytes);
        buffer.putInt(frameStart, Frames.HEADER_BYTES + contentBytes);
        buffer.putShort(frameStart + Frames.FLAGS_OFFSET, (short) flags);
        return frameStart + Frames.HEADER_BYTES;
    }

    private int extendFrame(int bytes) {
        int at = claim(bytes);
        buffer.putInt(frameStart, position - frameStart);
        return at;
    }

    private int claim(int bytes) {
        if (bytes > buffer.limit() - position) {
            grow(bytes);
        }
        int at = position;
        position += bytes;
        return at;
    }
}
