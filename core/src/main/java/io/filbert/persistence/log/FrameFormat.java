package io.filbert.persistence.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The layout of a frame. An instance serves one thread.
 *
 * <pre>
 * | header's CRC32C: 4 | payload's CRC32C: 4 | payload bytes: 4 | gap: 4 | synced: 8 | payload | up to 7 zeros |
 * </pre>
 *
 * The header's checksum covers the directory's salt, the frame's address and the rest of the header. So the frames that a
 * recycled segment still holds are invalid there, and a reader can search for the next frame after damage. The gap is the
 * distance from the end of the frame before, which chains the frames: a lost one cannot pass for padding. {@code synced}
 * is the address up to which the log was synced when the frame was written.
 */
final class FrameFormat {
    static final int HEADER_BYTES = 24;
    static final int ALIGNMENT = 8;

    private static final int PAYLOAD_CHECKSUM = 4;
    private static final int PAYLOAD_BYTES = 8;
    private static final int GAP = 12;
    private static final int SYNCED = 16;

    private final long salt;
    private final CRC32C crc = new CRC32C();
    private final ByteBuffer checked = ByteBuffer.allocate(36).order(ByteOrder.LITTLE_ENDIAN);

    FrameFormat(long salt) {
        this.salt = salt;
    }

    static int frameBytes(int payloadBytes) {
        return (HEADER_BYTES + payloadBytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    static int payloadBytes(ByteBuffer in, int at) {
        return in.getInt(at + PAYLOAD_BYTES);
    }

    static int gap(ByteBuffer in, int at) {
        return in.getInt(at + GAP);
    }

    static long synced(ByteBuffer in, int at) {
        return in.getLong(at + SYNCED);
    }

    /** Leaves the payload's buffers as they are. */
    void writeHeader(ByteBuffer out, long address, int gap, long synced, ByteBuffer[] payload) {
        int payloadBytes = 0;
        crc.reset();
        for (ByteBuffer part : payload) {
            int position = part.position();
            payloadBytes += part.remaining();
            crc.update(part);
            part.position(position);
        }
        out.clear().putInt(PAYLOAD_CHECKSUM, (int) crc.getValue()).putInt(PAYLOAD_BYTES, payloadBytes);
        out.putInt(GAP, gap).putLong(SYNCED, synced).putInt(0, headerChecksum(out, 0, address));
    }

    /** The cheap tests come first, since a search tries each place in a segment. */
    boolean isHeader(ByteBuffer in, int at, long address) {
        long synced = synced(in, at);
        return synced > 0
                && gap(in, at) >= 0
                && synced <= address - gap(in, at)
                && payloadBytes(in, at) >= 0
                && payloadBytes(in, at) <= Log.MAX_FRAME_BYTES
                && in.getInt(at) == headerChecksum(in, at, address);
    }

    boolean hasWholePayload(ByteBuffer in, int at) {
        crc.reset();
        crc.update(in.slice(at + HEADER_BYTES, payloadBytes(in, at)));
        return in.getInt(at + PAYLOAD_CHECKSUM) == (int) crc.getValue();
    }

    private int headerChecksum(ByteBuffer in, int at, long address) {
        checked.clear().putLong(salt).putLong(address).putInt(in.getInt(at + PAYLOAD_CHECKSUM));
        checked.putLong(in.getLong(at + PAYLOAD_BYTES)).putLong(synced(in, at));
        crc.reset();
        crc.update(checked.array());
        return (int) crc.getValue();
    }
}
