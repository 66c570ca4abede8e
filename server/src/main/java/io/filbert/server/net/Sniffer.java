package io.filbert.server.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.server.http.HttpService;
import io.filbert.server.peer.PeerLinks;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Tells the protocols that share the port apart by a connection's first three bytes, then leaves the pipeline. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
final class Sniffer extends ByteToMessageDecoder {
    private static final int PREAMBLE_BYTES = 3;
    private static final String CLIENT = "CP2";

    private final Runnable client;
    private final Runnable peer;
    private final Runnable http;
    private final Future<?> deadline;

    Sniffer(Channel channel, Runnable client, Runnable peer, Runnable http) {
        this.client = client;
        this.peer = peer;
        this.http = http;
        Runnable close = channel::close;
        deadline = channel.eventLoop().schedule(close, ClientConnection.MAX_SECONDS_TO_AUTHENTICATE, TimeUnit.SECONDS);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (in.readableBytes() < PREAMBLE_BYTES) {
            return;
        }
        int at = in.readerIndex();
        String preamble = in.toString(at, PREAMBLE_BYTES, US_ASCII);
        if (preamble.equals(CLIENT)) {
            in.skipBytes(PREAMBLE_BYTES);
            client.run();
        } else if (preamble.equals(PeerLinks.PREAMBLE)) {
            in.skipBytes(PREAMBLE_BYTES);
            peer.run();
        } else if (HttpService.startsRequest(in.getByte(at), in.getByte(at + 1), in.getByte(at + 2))) {
            http.run();
        } else {
            in.skipBytes(in.readableBytes());
            context.close();
            return;
        }
        context.pipeline().remove(this);
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext context) {
        deadline.cancel(false);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
