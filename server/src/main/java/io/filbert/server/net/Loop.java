package io.filbert.server.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** An event loop whose connections another thread can cut, even while the loop is stuck. */
final class Loop extends SingleThreadIoEventLoop {
    private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private volatile boolean cutOff;

    Loop(IoEventLoopGroup group, Executor executor, IoHandlerFactory handlers) {
        super(group, executor, handlers);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Neither the listener nor closing can fail.
    public ChannelFuture register(ChannelPromise promise) {
        Channel channel = promise.channel();
        channels.add(channel);
        // The listeners run on the loop, which the channel has only once it is registered.
        promise.addListener(registered -> {
            if (cutOff || !registered.isSuccess()) {
                channels.remove(channel);
                channel.unsafe().closeForcibly();
            } else {
                channel.closeFuture().addListener(closed -> channels.remove(channel));
            }
        });
        return super.register(promise);
    }

    /** Once this returns, no byte leaves any socket of this loop. */
    void cutOff() {
        cutOff = true;
        channels.forEach(Loop::shutDown);
    }

    /** Netty's own calls would wait for the loop. The descriptor stays open, since the loop may be using its number. */
    private static void shutDown(Channel channel) {
        try {
            if (channel instanceof UnixChannel unix && unix.fd() instanceof io.netty.channel.unix.Socket socket) {
                socket.shutdown();
            } else if (channel.unsafe() instanceof AbstractNioChannel.NioUnsafe nio
                    && nio.ch() instanceof java.nio.channels.SocketChannel socket) {
                socket.shutdownOutput().shutdownInput();
            }
        } catch (IOException | IllegalStateException notConnected) {
            // It has nothing to send to.
        }
    }
}
