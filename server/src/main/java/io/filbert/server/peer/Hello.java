package io.filbert.server.peer;

import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import io.netty.buffer.ByteBuf;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The handshake of a link. A link carries messages one way, from the member that dialled. All is big-endian. The
 * handshake is the same at every wire level, since only members of one view have tokens for each other.
 *
 * <pre>
 * dialler:   "FPL" | length (1) | this record
 * acceptor:  its node id (16), or it closes the connection
 * dialler:   length (4) | message | length (4) | message ...
 * </pre>
 *
 * @param term the dialler's, if the connection is a {@link Watch}; else 0
 */
record Hello(int lane, UUID from, UUID to, UUID token, long term) {
    static final int MAX_BYTES = 256;
    static final int ANSWER_BYTES = 16;

    /** Takes the length and the record. Returns null if they are malformed, or if more follows. */
    static @Nullable Hello read(ByteBuf in) {
        try {
            return in.readUnsignedByte() == in.readableBytes() ? Decoder.decode(Hello.class, in.nioBuffer()) : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    void write(ByteBuf out) {
        byte[] bytes = Encoder.encode(Hello.class, this);
        out.writeByte(bytes.length).writeBytes(bytes);
    }

    boolean isValidFor(LinkTokens tokens) {
        UUID expected = tokens.issuedTo(from);
        // Without a branch, so that the time taken says nothing about the token.
        long wrongBits = (expected.getMostSignificantBits() ^ token.getMostSignificantBits())
                | (expected.getLeastSignificantBits() ^ token.getLeastSignificantBits());
        return wrongBits == 0
                && lane >= 0
                && (lane < PeerLinks.MAX_LANES || lane == Watches.LANE)
                && to.equals(tokens.self());
    }

    static UUID readId(ByteBuf in) {
        return new UUID(in.readLong(), in.readLong());
    }

    static ByteBuf writeId(ByteBuf out, UUID id) {
        return out.writeLong(id.getMostSignificantBits()).writeLong(id.getLeastSignificantBits());
    }
}
