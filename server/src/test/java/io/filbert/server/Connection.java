package io.filbert.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An authenticated socket to a {@link TestMember}. One thread may send while another receives. */
public final class Connection implements AutoCloseable {
    private static final long PING_ID = -7;

    private final Socket socket = new Socket();
    private final DataInputStream in;

    Connection(InetSocketAddress address) throws IOException {
        this(address, Wire.authentication(TestMember.CLUSTER, "test"));
    }

    /** Without an authentication, it is not authenticated after all. */
    Connection(InetSocketAddress address, List<Frame> authentication) throws IOException {
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(30_000);
        // Fixed sizes, so that the kernel hides little of what either side does not read.
        socket.setSendBufferSize(128 << 10);
        socket.setReceiveBufferSize(128 << 10);
        socket.connect(address);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        socket.getOutputStream().write(Wire.preamble());
        if (authentication != null) {
            assertThat(call(authentication).firstByte()).isZero();
        }
    }

    public static Reply read(DataInputStream in) throws IOException {
        List<Frame> frames = new ArrayList<>();
        int flags;
        do {
            byte[] content = new byte[Integer.reverseBytes(in.readInt()) - Wire.HEADER_BYTES];
            flags = Short.toUnsignedInt(Short.reverseBytes(in.readShort()));
            in.readFully(content);
            frames.add(Frame.of(flags, content));
        } while ((flags & Wire.FINAL) == 0);
        return new Reply(frames);
    }

    public void send(List<Frame> request) throws IOException {
        sendAll(List.of(request));
    }

    public void sendAll(List<List<Frame>> requests) throws IOException {
        socket.getOutputStream().write(Calls.encode(requests));
    }

    public Reply receive() throws IOException {
        return read(in);
    }

    /** The next reply, which must be to this request. */
    public Reply receive(long correlationId) throws IOException {
        Reply reply = receive();
        assertThat(reply.correlationId())
                .as("the request that is answered next")
                .isEqualTo(correlationId);
        return reply;
    }

    /** The next replies by correlation id, for those that may come in any order. */
    public Map<Integer, Reply> receiveAll(int count) throws IOException {
        Map<Integer, Reply> replies = new HashMap<>();
        for (int i = 0; i < count; i++) {
            Reply reply = receive();
            replies.put((int) reply.correlationId(), reply);
        }
        assertThat(replies.keySet()).as("the requests that are answered").hasSize(count);
        return replies;
    }

    public Reply call(List<Frame> request) throws IOException {
        send(request);
        return receive(request.get(0).content().getLong(Integer.BYTES));
    }

    /** Checks that a ping is answered, and nothing before it. */
    public void checkOnlyPingIsAnswered() throws IOException {
        call(Wire.ping(PING_ID)).requireSuccess();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
