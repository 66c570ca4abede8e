package io.filbert.bench.queue;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.TypeId;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * One connection that sends requests in batches, since the official client has no asynchronous calls on collections. Every
 * request has to succeed: an error, a false or a null fails the run.
 */
final class Pipeline implements AutoCloseable {
    private static final int READ_MILLIS = 120_000;

    private final Socket socket;
    private final DataInputStream in;
    private final HeapMessageWriter out = new HeapMessageWriter();
    private long lastId;
    private int unsent;

    Pipeline(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(READ_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 64 << 10));
        socket.getOutputStream().write("CP2".getBytes(US_ASCII));
        request(MessageType.CLIENT_AUTHENTICATION, Frames.NO_PARTITION)
                .putUuid(UUID.randomUUID())
                .putByte(1)
                .string("dev")
                .nullFrame()
                .nullFrame()
                .string("JVM")
                .string("5.0")
                .string("bench")
                .begin()
                .end();
        flush(false);
    }

    /** A serialized long. */
    static byte[] number(long number) {
        return ByteBuffer.allocate(16)
                .putInt(0)
                .putInt(TypeId.LONG)
                .putLong(number)
                .array();
    }

    /** A serialized array of bytes. */
    static byte[] bytes(int length) {
        return ByteBuffer.allocate(12 + length)
                .putInt(0)
                .putInt(TypeId.BYTE_ARRAY)
                .putInt(length)
                .array();
    }

    /** Begins the batch's next request, to which the caller adds the parameters. */
    MessageWriter request(MessageType type, int partition) {
        if (unsent++ > 0) {
            out.endMessage();
        }
        return out.beginRequest(type, ++lastId, partition);
    }

    /** Sends the batch, waits for its replies and returns their number. */
    int flush() throws IOException {
        return flush(true);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private int flush(boolean checks) throws IOException {
        int count = unsent;
        out.endMessage();
        socket.getOutputStream().write(out.array(), 0, out.position());
        out.rewind(0);
        for (; unsent > 0; unsent--) {
            if (!readReply() && checks) {
                throw new IOException("a call has failed, or found nothing");
            }
        }
        return count;
    }

    private boolean readReply() throws IOException {
        boolean succeeded = true;
        for (int flags = 0, frames = 0; (flags & Frames.FINAL) == 0; frames++) {
            int length = Integer.reverseBytes(in.readInt());
            flags = Short.reverseBytes(in.readShort());
            byte[] content = in.readNBytes(length - Frames.HEADER_BYTES);
            boolean isError = frames == 0 && ByteBuffer.wrap(content).getInt() == 0;
            boolean isFalse =
                    frames == 0 && length == Frames.RESPONSE_HEADER_BYTES + 1 && content[content.length - 1] == 0;
            succeeded &= !isError && !isFalse && (flags & Frames.NULL) == 0;
        }
        return succeeded;
    }
}
