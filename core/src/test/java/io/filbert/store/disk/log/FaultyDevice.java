package io.filbert.store.disk.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** A device in an array, which fails or damages its bytes when a test says so. It insists on what direct I/O does. */
public final class FaultyDevice implements Device {
    public BooleanSupplier readFails = () -> false;
    public BooleanSupplier writeFails = () -> false;

    /** The write reports success and changes nothing. */
    public BooleanSupplier writeIsLost = () -> false;

    public long reads;
    public int length;

    private byte[] bytes = new byte[0];

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        checkAligned(position, target);
        reads++;
        if (readFails.getAsBoolean() || position + target.remaining() > length) {
            throw new IOException("Input/output error");
        }
        target.put(bytes, (int) position, target.remaining());
    }

    @Override
    public void write(long position, ByteBuffer source) throws IOException {
        checkAligned(position, source);
        length = Math.max(length, (int) position + source.remaining());
        if (length > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * length);
        }
        boolean fails = writeFails.getAsBoolean();
        if (!writeIsLost.getAsBoolean()) {
            source.get(bytes, (int) position, fails ? source.remaining() / 2 : source.remaining());
        }
        if (fails) {
            throw new IOException("No space left on device");
        }
    }

    @Override
    public void truncate(long newLength) {
        length = (int) Math.min(length, newLength);
    }

    public void flipBit(int position) {
        bytes[position] ^= 1;
    }

    private static void checkAligned(long position, ByteBuffer buffer) {
        if (position % PAGE_BYTES != 0
                || buffer.remaining() % PAGE_BYTES != 0
                || buffer.alignmentOffset(buffer.position(), PAGE_BYTES) != 0) {
            throw new AssertionError("not aligned");
        }
    }
}
