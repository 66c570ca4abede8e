package io.filbert.server.peer;

import io.filbert.cluster.port.PeerReader;
import io.filbert.failure.Fatal;
import io.filbert.server.security.Lobby;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a link. Messages are handed over where they lie in the read buffer, which is never kept; only one that a read
 * cuts in two is copied. Confined to the channel's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and closing cannot fail.
final class IncomingLink extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLinks.class);

    private final PeerLinks links;
    private final Channel channel;
    private final Future<?> helloDeadline;
    private final ByteBuf hello =
            Unpooled.wrappedBuffer(new byte[Hello.MAX_BYTES]).clear();
    private final ByteBuf cutLength =
            Unpooled.wrappedBuffer(new byte[Integer.BYTES]).clear();

    /** The message that is being gathered, with exactly its capacity. */
    private @Nullable ByteBuf cutMessage;

    /** Null until the handshake has been answered. */
    private @Nullable PeerReader reader;

    IncomingLink(PeerLinks links, Channel channel) {
        this.links = links;
        this.channel = channel;
        Runnable close = channel::close;
        helloDeadline = channel.eventLoop().schedule(close, links.timeoutMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        ByteBuf in = (ByteBuf) read;
        try {
            if (reader != null) {
                readMessages(in, reader);
            } else {
                readHello(in);
            }
        } finally {
            in.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (reader != null) {
            reader.endOfBatch();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        helloDeadline.cancel(false);
        if (cutMessage != null) {
            cutMessage.release();
            cutMessage = null;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Fatal.stopIfFatal(cause);
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn("Closing the link from {}", channel.remoteAddress(), cause);
        }
        channel.close();
    }

    private void readHello(ByteBuf in) {
        if (in.readableBytes() > hello.writableBytes()) {
            channel.close();
        } else if (in.isReadable() && hello.writeBytes(in).readableBytes() > hello.getUnsignedByte(0)) {
            Hello said = Hello.read(hello);
            if (said == null || !said.isValidFor(links.tokens)) {
                LOG.debug("Refusing a link from {}", channel.remoteAddress());
                channel.close();
                return;
            }
            Lobby.leave(channel);
            if (said.lane() == Watches.LANE) {
                helloDeadline.cancel(false);
                links.watches().admit(said, channel);
                return;
            }
            // The lane's last connection may still be read on another loop, and its messages must not come later.
            Channel previous = links.register(said, channel);
            if (previous == null) {
                answer(said);
            } else {
                previous.close().addListener(closed -> channel.eventLoop().execute(() -> answer(said)));
            }
        }
    }

    private void answer(Hello said) {
        if (channel.isActive()) {
            reader = links.newReader(said.from());
            helloDeadline.cancel(false);
            channel.writeAndFlush(Hello.writeId(channel.alloc().directBuffer(), said.to()), channel.voidPromise());
        }
    }

    private void readMessages(ByteBuf in, PeerReader target) {
        int previewedTo = 0;
        while (in.isReadable()) {
            if (cutMessage == null) {
                int length;
                if (!cutLength.isReadable() && in.readableBytes() >= Integer.BYTES) {
                    length = in.readInt();
                } else if (fill(cutLength, in)) {
                    length = cutLength.readInt();
                    cutLength.clear();
                } else {
                    return;
                }
                if (length < 0 || length > PeerLinks.MAX_MESSAGE_BYTES) {
                    throw new IllegalArgumentException("A message has the length " + length);
                }
                if (length <= in.readableBytes() && in.isDirect()) {
                    int start = in.readerIndex();
                    in.skipBytes(length);
                    if (start > previewedTo && in.isReadable()) {
                        previewedTo = preview(in, start, length, target);
                    }
                    target.onMessage(in.internalNioBuffer(start, length));
                    continue;
                }
                cutMessage = channel.alloc().directBuffer(length, length);
            }
            if (fill(cutMessage, in)) {
                ByteBuf whole = cutMessage;
                cutMessage = null;
                try {
                    target.onMessage(whole.internalNioBuffer(0, whole.readableBytes()));
                } finally {
                    whole.release();
                }
            }
        }
    }

    /** Previews a whole message and those that follow it in the buffer. Returns where the last of them ends. */
    private static int preview(ByteBuf in, int firstStart, int firstLength, PeerReader target) {
        int limit = in.writerIndex();
        ByteBuffer bytes = in.nioBuffer(0, limit).order(ByteOrder.LITTLE_ENDIAN);
        int end = firstStart + firstLength;
        target.preview(bytes, firstStart, end);
        for (int count = 1; count < PeerReader.MAX_PREVIEWS && limit - end >= Integer.BYTES; count++) {
            int start = end + Integer.BYTES;
            int length = Integer.reverseBytes(bytes.getInt(end));
            if (length < 0 || length > limit - start) {
                break;
            }
            end = start + length;
            target.preview(bytes, start, end);
        }
        target.endOfPreviews();
        return end;
    }

    /** Returns whether the target is full. */
    private static boolean fill(ByteBuf target, ByteBuf in) {
        return !target.writeBytes(in, Math.min(target.writableBytes(), in.readableBytes()))
                .isWritable();
    }
}
