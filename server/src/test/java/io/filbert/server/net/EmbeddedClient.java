package io.filbert.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.map.Maps;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import io.filbert.server.engine.Worker;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * One {@link ClientConnection} at a time, with a worker that runs on the test's thread. So the test decides where every
 * read ends, and knows when nothing more will happen.
 */
final class EmbeddedClient implements AutoCloseable {
    final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);

    /** Only there for its event loop, which outlives the connections. */
    private final EmbeddedChannel loop = new EmbeddedChannel();

    /** The control thread adds to these too, which an embedded loop would not bear. */
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private final ScheduledExecutorService executor = new ScheduledThreadPoolExecutor(0) {
        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
            return loop.eventLoop().schedule(task, delay, unit);
        }
    };

    private final Worker worker = new Worker(member.engine(), new LoopScheduler(executor), () -> 0);
    private final ReadBuffer readBuffer = new ReadBuffer(member.engine().budget());
    private final ByteBuf read = Unpooled.directBuffer(ReadBuffer.BYTES, ReadBuffer.BYTES);
    private final ByteBuf written = Unpooled.buffer();
    private EmbeddedChannel channel;

    void connect() {
        written.clear();
        channel = new EmbeddedChannel(new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                written.writeBytes((ByteBuf) message);
                ((ByteBuf) message).release();
                promise.trySuccess();
            }
        });
        channel.pipeline()
                .addLast(new ClientConnection(
                        channel, worker, readBuffer, member.engine().budget()));
    }

    void connectAndAuthenticate() throws IOException {
        connect();
        send(Wire.encode(Wire.authentication(TestMember.CLUSTER, "test")));
        assertThat(takeReplies()).singleElement().returns((byte) 0, Reply::firstByte);
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void send(byte[] bytes) {
        for (int from = 0; from < bytes.length; from += ReadBuffer.BYTES) {
            sendOneRead(bytes, from, Math.min(bytes.length, from + ReadBuffer.BYTES));
        }
    }

    /** The bytes are wiped afterwards, as the next connection's read would do. */
    void sendOneRead(byte[] bytes, int from, int to) {
        if (isOpen()) {
            channel.pipeline()
                    .fireChannelRead(
                            read.clear().writeBytes(bytes, from, to - from).retain());
            read.setZero(0, to - from);
            runTasks();
        }
    }

    /** Fails unless all that was written is whole messages. */
    List<Reply> takeReplies() throws IOException {
        settle();
        byte[] bytes = new byte[written.readableBytes()];
        written.readBytes(bytes).clear();
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        List<Reply> replies = new ArrayList<>();
        while (in.available() > 0) {
            replies.add(Connection.read(in));
        }
        return replies;
    }

    /** Returns how many bytes the replies had. */
    int dropReplies() {
        settle();
        int bytes = written.readableBytes();
        written.clear();
        return bytes;
    }

    void disconnect() {
        channel.finishAndReleaseAll();
        settle();
        member.checkNoErrorLogged();
        assertThat(member.bufferBytes()).as("bytes in buffers").isZero();
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.finishAndReleaseAll();
        }
        read.release();
        member.close();
    }

    /** Also waits for the catalog, which answers in order: after a request that changes nothing, none is open. */
    private void settle() {
        do {
            runTasks();
            CompletableFuture<CatalogAnswer> answer = new CompletableFuture<>();
            member.cluster.request(new CatalogRequest.Remove(Maps.TYPE.named("none"), 0), answer::complete);
            answer.join();
        } while (!tasks.isEmpty());
    }

    private void runTasks() {
        while (!tasks.isEmpty() || loop.runScheduledPendingTasks() >= 0 || !tasks.isEmpty()) {
            for (Runnable task; (task = tasks.poll()) != null; ) {
                task.run();
            }
        }
        channel.runPendingTasks();
    }
}
