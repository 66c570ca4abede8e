package io.filbert.server.backup.format;

import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A part of one partition's stream of records. A stream is what one owner has made since a {@code RESTART}, and its chunks
 * are numbered from 0. A chunk without records only says which number comes next. The answer to {@link Order.Read} is:
 *
 * <pre>
 * | members: 4 | the member's clock: 8 | overflows: 4 | busy: 1 | a frame for each chunk |
 * chunk: | partition: 4 | stream: 8 | number: 4 | walked: 1 | records |
 * </pre>
 *
 * @param walked whether the partition's entries are all in the stream, so that only changes are still added
 */
public record Chunk(int partition, long stream, int number, boolean walked, ByteBuffer records) {
    private static final int HEADER_BYTES = 17;

    public static Chunk read(MessageReader in) {
        ByteBuffer frame = in.nextSlice().order(ByteOrder.LITTLE_ENDIAN);
        return new Chunk(frame.getInt(), frame.getLong(), frame.getInt(), frame.get() != 0, frame.slice());
    }

    /** What {@link #write} adds. */
    public int frameBytes() {
        return Frames.HEADER_BYTES + HEADER_BYTES + records.remaining();
    }

    public void write(MessageWriter out) {
        int at = out.frameOf(HEADER_BYTES + records.remaining());
        out.buffer()
                .putInt(at, partition)
                .putLong(at + 4, stream)
                .putInt(at + 12, number)
                .put(at + 16, (byte) (walked ? 1 : 0))
                .put(at + HEADER_BYTES, records, records.position(), records.remaining());
    }
}
