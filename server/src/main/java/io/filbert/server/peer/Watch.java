package io.filbert.server.peer;

import io.filbert.cluster.table.ClusterMember;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollChannelOption;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketAddress;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This member's idle connection to one other; see {@link Watches}. A proxy can close in order too, so the other is taken
 * for dead only if its port then takes no connection. Confined to the watches' event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timers are never cancelled, and closing cannot fail.
final class Watch implements Dial.Owner {
    private static final int FIRST_WAIT_MILLIS = 10;
    private static final int LAST_WAIT_MILLIS = 640;

    /** Keeps the connection in the tables of firewalls, and ends it if the other machine has gone. */
    private static final int KEEPALIVE_SECONDS = 60;

    private final Watches watches;
    private final ClusterMember to;
    private final long term;
    private @Nullable Dial dial;
    private int redialMillis = FIRST_WAIT_MILLIS;
    private volatile boolean retired;
    private volatile boolean ended;

    Watch(Watches watches, ClusterMember to, long term) {
        this.watches = watches;
        this.to = to;
        this.term = term;
    }

    Watch start() {
        onLoop(this::dial);
        return this;
    }

    /** Keeps the connection, if there is one, but makes no other. For any thread. */
    void retire() {
        retired = true;
    }

    /** For any thread. */
    void end() {
        ended = true;
        onLoop(this::hangUp);
    }

    @Override
    public void onLoop(Runnable task) {
        try {
            watches.loop.execute(task);
        } catch (RejectedExecutionException workersEnded) {
            ended = true;
        }
    }

    @Override
    public void onConnected(Channel channel) {
        redialMillis = FIRST_WAIT_MILLIS;
        channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        channel.config().setOption(EpollChannelOption.TCP_KEEPIDLE, KEEPALIVE_SECONDS);
        // A time-out for stuck bytes would end the watch at the first probe that is lost.
        channel.config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, 0);
        channel.pipeline().replace(Dial.class, null, new Listener(channel.remoteAddress()));
    }

    @Override
    public void reset(String reason) {
        hangUp();
        after(redialMillis, this::dial);
        redialMillis = Math.min(2 * redialMillis, LAST_WAIT_MILLIS);
    }

    private void dial() {
        if (!ended && !retired) {
            dial = new Dial(watches.links, this, watches.loop, to, Watches.LANE, term);
            dial.start();
        }
    }

    private void hangUp() {
        if (dial != null) {
            dial.end();
            dial = null;
        }
    }

    /** A dying process closes its sockets one by one, so the port gets a little time. */
    private void lookAtPort(SocketAddress address, int waitMillis) {
        ChannelFuture probe = watches.links
                .bootstrap(watches.loop)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(address);
        probe.addListener(done -> {
            probe.channel().close();
            if (done.cause() instanceof ConnectException || done.cause() instanceof NoRouteToHostException) {
                watches.onDeath(to.node());
            } else if (waitMillis > LAST_WAIT_MILLIS) {
                reset("the port is still open");
            } else {
                after(waitMillis, () -> lookAtPort(address, 2 * waitMillis));
            }
        });
    }

    private void after(int millis, Runnable task) {
        if (!ended) {
            watches.loop.schedule(task, millis, TimeUnit.MILLISECONDS);
        }
    }

    /** Waits for the first thing that happens on the connection. */
    private final class Listener extends SimpleChannelInboundHandler<ByteBuf> {
        private final SocketAddress address;
        private boolean decided;

        Listener(SocketAddress address) {
            this.address = address;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
            if (in.isReadable() && isFirst()) {
                if (in.readByte() == Watches.GOODBYE) {
                    hangUp();
                    watches.onDeath(to.node());
                } else {
                    reset("what answers is not a member");
                }
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (isFirst()) {
                reset(cause.toString());
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (isFirst()) {
                lookAtPort(address, FIRST_WAIT_MILLIS);
            }
        }

        private boolean isFirst() {
            boolean first = !decided && !ended;
            decided = true;
            return first;
        }
    }
}
