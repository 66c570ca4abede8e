package io.filbert.server.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.server.http.HttpService;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tells the protocols that share the port apart by a connection's first three bytes, then leaves the pipeline. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
final class Sniffer extends ByteToMessageDecoder {
    private static final int PREAMBLE_BYTES = 3;
    private static final String CLIENT = "CP2";

    private final Consumer<Channel> client;
    private final Consumer<Channel> http;
    private final Future<?> deadline;

    Sniffer(Channel channel, Consumer<Channel> client, Consumer<Channel> http) {
        this.client = client;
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
        if (in.toString(at, PREAMBLE_BYTES, US_ASCII).equals(CLIENT)) {
            in.skipBytes(PREAMBLE_BYTES);
            client.accept(context.channel());
        } else if (HttpService.startsRequest(in.getByte(at), in.getByte(at + 1), in.getByte(at + 2))) {
            http.accept(context.channel());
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
