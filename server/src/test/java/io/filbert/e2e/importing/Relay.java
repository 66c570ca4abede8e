package io.filbert.e2e.importing;

import io.filbert.e2e.harness.MemberProcess;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between a command and a member, and loses entry events or the connection, or delays a request. */
public final class Relay implements AutoCloseable {
    private static final int ENTRY_EVENT = MessageType.MAP_ADD_ENTRY_LISTENER.id() + 2;

    final AtomicInteger droppedEvents = new AtomicInteger();

    /** An import lists the objects once for each pass. */
    final AtomicInteger listings = new AtomicInteger();

    volatile boolean dropsEvents;

    /** The connection ends in the place of the next reply to this type. */
    public volatile MessageType cutsAtReplyTo;

    /** The next request of this type is held up for three seconds. */
    public volatile MessageType delaysRequestsOf;

    private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    private interface Work {
        void run() throws IOException;
    }

    public Relay(MemberProcess member) throws IOException {
        inBackground(() -> {
            while (!server.isClosed()) {
                Socket client = server.accept();
                Socket upstream = new Socket(InetAddress.getLoopbackAddress(), member.port());
                client.setTcpNoDelay(true);
                upstream.setTcpNoDelay(true);
                sockets.addAll(List.of(client, upstream));
                inBackground(() -> {
                    try (upstream) {
                        passRequests(client, upstream);
                    }
                });
                inBackground(() -> {
                    try (client) {
                        passMessages(upstream, client);
                    }
                });
            }
        });
    }

    public String address() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        cut();
    }

    private void passRequests(Socket from, Socket to) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(from.getInputStream()));
        to.getOutputStream().write(in.readNBytes("CP2".length()));
        while (true) {
            byte[] message = readMessage(in);
            MessageType late = delaysRequestsOf;
            if (late != null && littleEndian(message).getInt(Frames.TYPE_OFFSET) == late.id()) {
                delaysRequestsOf = null;
                new CompletableFuture<>()
                        .completeOnTimeout(null, 3, TimeUnit.SECONDS)
                        .join();
            }
            to.getOutputStream().write(message);
        }
    }

    private void passMessages(Socket from, Socket to) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(from.getInputStream()));
        while (true) {
            byte[] message = readMessage(in);
            int type = littleEndian(message).getInt(Frames.TYPE_OFFSET);
            MessageType fatal = cutsAtReplyTo;
            if (fatal != null && type == fatal.id() + 1) {
                cutsAtReplyTo = null;
                return;
            }
            if (type == MessageType.CLIENT_GET_DISTRIBUTED_OBJECTS.id() + 1) {
                listings.incrementAndGet();
            }
            if (dropsEvents && type == ENTRY_EVENT) {
                droppedEvents.incrementAndGet();
            } else {
                to.getOutputStream().write(message);
            }
        }
    }

    private static byte[] readMessage(DataInputStream in) throws IOException {
        var message = new ByteArrayOutputStream();
        byte[] header = new byte[Frames.HEADER_BYTES];
        do {
            in.readFully(header);
            message.write(header);
            message.write(in.readNBytes(littleEndian(header).getInt(0) - header.length));
        } while ((littleEndian(header).getShort(Frames.FLAGS_OFFSET) & Frames.FINAL) == 0);
        return message.toByteArray();
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // That is how each of them ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
