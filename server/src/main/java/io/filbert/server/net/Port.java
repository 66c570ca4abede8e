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

/** The listening socket, shared by clients and HTTP. It accepts nobody until it is {@link #open opened}. */
public final class Port implements AutoCloseable {
    private final Channel listener;

    private Port(Channel listener) {
        this.listener = listener;
    }

    /**
     * Binds one port.
     *
     * @param http sets up the pipeline of a connection that has turned out to speak HTTP
     */
    public static Port bind(InetAddress host, int port, Workers workers, BufferBudget budget, Consumer<Channel> http)
            throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(workers.group())
                .channel(workers.serverChannelClass())
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.ALLOCATOR, budget.allocator())
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOCATOR, budget.allocator())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        Workers.Seat seat = workers.seatOf(channel.eventLoop());
                        ReadBuffer.Chooser chooser = seat.readBuffer().new Chooser();
                        channel.config().setRecvByteBufAllocator(chooser);
                        Consumer<Channel> client = accepted -> accepted.pipeline()
                                .addLast(new ClientConnection(accepted, seat.worker(), chooser.share(), budget));
                        channel.pipeline().addLast(new Sniffer(channel, client, http));
                    }
                })
                .bind(host, port)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return new Port(bound.channel());
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    public void open() {
        listener.config().setAutoRead(true);
    }

    @Override
    public void close() {
        listener.close().awaitUninterruptibly();
    }
}
