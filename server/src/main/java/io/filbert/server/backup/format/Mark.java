package io.filbert.server.backup.format;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Where a cut lies in one partition's stream. It is a frame: {@code | partition: 4 | stream: 8 | chunks: 4 | entries: 8 |}.
 *
 * @param chunks the number of those before the cut
 */
public record Mark(int partition, long stream, int chunks, long entries) {
    public static Mark read(MessageReader in) {
        ByteBuffer frame = in.nextSlice().order(ByteOrder.LITTLE_ENDIAN);
        return new Mark(frame.getInt(), frame.getLong(), frame.getInt(), frame.getLong());
    }

    public void write(MessageWriter out) {
        out.frame().putInt(partition).putLong(stream).putInt(chunks).putLong(entries);
    }
}
