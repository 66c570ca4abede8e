package io.filbert.server.engine.executor;

import io.filbert.protocol.MessageReader;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A request as it is forwarded to another member, big-endian.
 *
 * <pre>
 * | has a client: 1 | client id: 16 | the message as the client sent it |
 * </pre>
 */
public final class Envelope {
    public static final int HEADER_BYTES = 17;

    private Envelope() {}

    public static @Nullable UUID client(ByteBuffer envelope) {
        int at = envelope.position();
        return envelope.get(at) == 0 ? null : new UUID(envelope.getLong(at + 1), envelope.getLong(at + 1 + Long.BYTES));
    }

    public static byte[] wrap(MessageReader message, @Nullable UUID client) {
        byte[] bytes = new byte[HEADER_BYTES + message.length()];
        if (client != null) {
            ByteBuffer.wrap(bytes)
                    .put((byte) 1)
                    .putLong(client.getMostSignificantBits())
                    .putLong(client.getLeastSignificantBits());
        }
        message.buffer().get(message.start(), bytes, HEADER_BYTES, message.length());
        return bytes;
    }
}
