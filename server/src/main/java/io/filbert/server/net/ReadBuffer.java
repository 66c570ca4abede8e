package io.filbert.server.net;

import io.filbert.server.buffer.BufferBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;

/** The one buffer into which a worker reads from all its clients, so that it stays in the cache. */
final class ReadBuffer {
    static final int BYTES = 256 << 10;

    private static final int PRIVATE_BYTES = 4 << 10;
    private static final int TLS_BYTES = 32 << 10;
    private static final int READS_PER_TURN = 4;

    private final BufferBudget budget;
    private final ByteBuf memory;
    private final ByteBuffer view;

    ReadBuffer(BufferBudget budget) {
        this.budget = budget;
        memory = budget.allocator().directBuffer(BYTES, BYTES);
        view = BufferBudget.viewOf(memory);
    }

    /** The bytes of a buffer that was read, at the same positions. */
    @SuppressWarnings("ReferenceEquality")
    ByteBuffer viewOf(ByteBuf read) {
        return read == memory ? view : BufferBudget.viewOf(read);
    }

    void release() {
        memory.release();
    }

    /** Chooses where one channel reads to: small buffers of its own, until its handler promises to keep none. */
    final class Chooser extends DefaultMaxMessagesRecvByteBufAllocator {
        private boolean shared;
        private int privateBytes = PRIVATE_BYTES;

        Chooser() {
            super(READS_PER_TURN);
        }

        /** For TLS, whose handler keeps the part of a record that it has. */
        void keepPrivate() {
            privateBytes = TLS_BYTES;
        }

        ReadBuffer share() {
            shared = privateBytes != TLS_BYTES;
            return ReadBuffer.this;
        }

        @Override
        @SuppressWarnings("deprecation") // Netty's interface still returns this type.
        public Handle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator allocator) {
                    // What a connection has read cannot be pushed back, so it reads little while there is no room.
                    return shared && !budget.isExhausted()
                            ? memory.clear().retain()
                            : allocator.directBuffer(privateBytes);
                }

                @Override
                public int guess() {
                    return shared ? BYTES : privateBytes;
                }
            };
        }
    }
}
