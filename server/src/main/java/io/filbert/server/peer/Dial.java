package io.filbert.server.peer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.failure.Fatal;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a member: gets a token, resolves the host, connects, shakes hands, and then tells its owner when it
 * breaks. Confined to the owner's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and closing cannot fail.
final class Dial extends SimpleChannelInboundHandler<ByteBuf> {
    private static final int FIRST_TOKEN_WAIT_MILLIS = 2;
    private static final int LAST_TOKEN_WAIT_MILLIS = 512;

    interface Owner {
        void onLoop(Runnable task);

        void onConnected(Channel channel);

        void reset(String reason);
    }

    private final PeerLinks links;
    private final Owner owner;
    private final EventLoop loop;
    private final ClusterMember to;
    private final int lane;
    private final long term;
    private final ByteBuf answer =
            Unpooled.wrappedBuffer(new byte[Hello.ANSWER_BYTES]).clear();
    private @Nullable Channel channel;
    private @Nullable Future<?> deadline;
    private boolean ended;

    Dial(PeerLinks links, Owner owner, EventLoop loop, ClusterMember to, int lane, long term) {
        this.links = links;
        this.owner = owner;
        this.loop = loop;
        this.to = to;
        this.lane = lane;
        this.term = term;
    }

    void start() {
        deadline = loop.schedule(() -> fail("no answer"), links.timeoutMillis, TimeUnit.MILLISECONDS);
        awaitToken(FIRST_TOKEN_WAIT_MILLIS);
    }

    /** Closes the connection without telling the owner. */
    void end() {
        ended = true;
        cancelDeadline();
        if (channel != null) {
            channel.close();
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
        if (in.readableBytes() > answer.writableBytes()) {
            fail("what answers is not a member");
        } else if (!ended && in.isReadable() && !answer.writeBytes(in).isWritable()) {
            if (Hello.readId(answer).equals(to.node())) {
                cancelDeadline();
                owner.onConnected(context.channel());
            } else {
                fail("another process answers");
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail("the connection was closed");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Fatal.stopIfFatal(cause);
        fail(cause.toString());
    }

    private void awaitToken(int waitMillis) {
        if (ended) {
            return;
        }
        UUID token = links.tokens.issuedBy(to.node());
        if (token != null) {
            links.offWorkers(() -> {
                InetSocketAddress address = new InetSocketAddress(to.host(), to.port());
                owner.onLoop(() -> connect(address, token));
            });
        } else if (waitMillis > LAST_TOKEN_WAIT_MILLIS) {
            fail("it gave no token");
        } else {
            links.offWorkers(() -> links.tokens.request(to.node()));
            loop.schedule(() -> awaitToken(2 * waitMillis), waitMillis, TimeUnit.MILLISECONDS);
        }
    }

    private void connect(InetSocketAddress address, UUID token) {
        if (address.isUnresolved()) {
            fail("its host has no address");
        }
        if (ended) {
            return;
        }
        Bootstrap bootstrap = links.bootstrap(loop).handler(this);
        ChannelFuture connected = bootstrap.connect(address);
        Channel opened = connected.channel();
        channel = opened;
        connected.addListener(done -> {
            if (!done.isSuccess()) {
                owner.onLoop(() -> fail(done.cause().toString()));
                return;
            }
            if (links.tls != null) {
                opened.pipeline().addFirst(links.tls.dialler(to.host(), to.port()));
            }
            LinkTokens tokens = links.tokens;
            ByteBuf out = opened.alloc().directBuffer();
            out.writeCharSequence(PeerLinks.PREAMBLE, US_ASCII);
            new Hello(lane, tokens.self(), to.node(), token, term).write(out);
            opened.writeAndFlush(out);
        });
    }

    private void fail(String reason) {
        if (!ended) {
            owner.reset(reason);
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
