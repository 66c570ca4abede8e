package io.filbert.server.net;

import io.filbert.server.buffer.BufferBudget;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** The listening socket, shared by clients, other members and HTTP. It accepts nobody until it is opened. */
public final class Port implements AutoCloseable {
    private final Channel listener;
    private final Greeter greeter;

    private Port(Channel listener, Greeter greeter) {
        this.listener = listener;
        this.greeter = greeter;
    }

    public static Port bind(InetAddress host, int port, Workers workers, BufferBudget budget) throws IOException {
        Greeter greeter = new Greeter(workers, budget);
        ChannelFuture bound = new ServerBootstrap()
                .group(workers.group())
                .channel(workers.serverChannelClass())
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.ALLOCATOR, budget.allocator())
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOCATOR, budget.allocator())
                .childHandler(greeter)
                .bind(host, port)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return new Port(bound.channel(), greeter);
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    /** Starts accepting. The two set up the pipeline of a connection that turns out to be HTTP, or another member's. */
    public void open(Consumer<Channel> http, Consumer<Channel> peer) {
        greeter.http = http;
        greeter.peer = peer;
        listener.config().setAutoRead(true);
    }

    @Override
    public void close() {
        listener.close().awaitUninterruptibly();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    private static final class Greeter extends ChannelInitializer<Channel> {
        private final Workers workers;
        private final BufferBudget budget;
        private volatile Consumer<Channel> http = Channel::close;
        private volatile Consumer<Channel> peer = Channel::close;

        Greeter(Workers workers, BufferBudget budget) {
            this.workers = workers;
            this.budget = budget;
        }

        @Override
        protected void initChannel(Channel channel) {
            Workers.Seat seat = workers.seatOf(channel.eventLoop());
            ReadBuffer.Chooser chooser = seat.readBuffer().new Chooser();
            channel.config().setRecvByteBufAllocator(chooser);
            Runnable asClient = () ->
                    channel.pipeline().addLast(new ClientConnection(channel, seat.worker(), chooser.share(), budget));
            Runnable asPeer = () -> {
                chooser.share();
                peer.accept(channel);
            };
            channel.pipeline().addLast(new Sniffer(channel, asClient, asPeer, () -> http.accept(channel)));
        }
    }
}
